package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/excerpt/triage"
	"github.com/spillway-hook/spillway/internal/local/draft"
	"github.com/spillway-hook/spillway/internal/local/runner"
)

const schemaTimeout = 2 * time.Minute

type contractCheckArgs struct {
	FilePaths []string    `json:"file_paths" required:"true" min:"1" max:"200" doc:"The files to check. What is required may be in any of them."`
	Contract  contractArg `json:"contract" required:"true"`
	Cwd       string      `json:"cwd" doc:"The folder that paths start from. Default: the workspace's root."`
}

type buildArgs struct {
	Command   string `json:"command" max:"8000" doc:"An allow-listed build command. Default: the one that the project's files call for."`
	Cwd       string `json:"cwd" doc:"The folder to build, or one below it. Default: the workspace's root."`
	TimeoutMs int    `json:"timeout_ms" min:"500" max:"600000" default:"300000" doc:"When to kill it and all that it started."`
}

type codeSchemaArgs struct {
	FilePaths []string `json:"file_paths" max:"200" doc:"Source files."`
	Command   string   `json:"command" max:"8000" doc:"Instead of files: an allow-listed program, which is run with --schema."`
	Cwd       string   `json:"cwd" doc:"The folder that paths start from. Default: the workspace's root."`
}

type fixArgs struct {
	TargetFile string `json:"target_file" required:"true" doc:"The existing file to repair."`
	Spec       string `json:"spec" doc:"What is wrong, if the checker, the contract and the test do not show it."`
	gateArgs
}

func codeTools() []tool {
	return []tool{
		define(spec{
			name: "code_contract_check", title: "Check files against a contract",
			description: "Check that source files have the symbols and fields that a contract requires and none that it forbids. Uses no model.",
			readOnly:    true, idempotent: true,
		}, runContractCheck),
		define(spec{
			name: "code_build", title: "Build the project",
			description: "Run the project's build (Go, Cargo, npm and its kin, tsc, Maven, Gradle, dotnet, Swift, CMake or make) " +
				"and return its exit code and only the diagnostics.",
			destructive: true, openWorld: true,
		}, runBuild),
		define(spec{
			name: "code_schema", title: "List public types and signatures",
			description: "Show the public types and signatures of source files with their line numbers and no bodies, " +
				"or what an allow-listed program prints for --schema.",
			destructive: true, openWorld: true,
		}, runCodeSchema),
		define(spec{
			name: "code_fix", title: "Repair one file on the local model",
			description: "Have the local model repair one existing file until it passes the language's checker, the contract and test_command. " +
				"You get a receipt, not the code. On decision_required: true the file is unchanged.",
			destructive: true, openWorld: true,
		}, runFix),
	}
}

func (c *call) textFiles(cwd string, names []string) (dir string, files []draft.File, err error) {
	if dir, err = c.workspace.Dir(cwd); err != nil {
		return "", nil, fmt.Errorf("cwd: %w", err)
	}
	for _, name := range names {
		file, err := c.textFile(dir, name)
		if err != nil {
			return "", nil, fmt.Errorf("file_paths: %w", err)
		}
		files = append(files, file)
	}
	return dir, files, nil
}

func runContractCheck(_ context.Context, c *call, args contractCheckArgs) (string, error) {
	dir, files, err := c.textFiles(args.Cwd, args.FilePaths)
	if err != nil {
		return "", err
	}
	contract, err := c.contract(dir, args.Contract)
	if err != nil {
		return "", err
	}
	if contract.Len() == 0 {
		return "", errors.New("the contract asks nothing; list some required or forbidden symbols, fields or patterns")
	}
	for _, f := range files {
		if outline.File(f.Name, []byte(f.Text)).Language == "" {
			c.notice("The language of %s is not known, so its comments and strings were matched too.", f.Name)
		}
	}
	if breaches := contract.Check(files...); len(breaches) > 0 {
		return "The contract is broken:\n" + strings.Join(breaches, "\n"), nil
	}
	return "The contract holds.", nil
}

func runBuild(ctx context.Context, c *call, args buildArgs) (string, error) {
	dir, err := c.workspace.Dir(args.Cwd)
	if err != nil {
		return "", fmt.Errorf("cwd: %w", err)
	}
	var command runner.Command
	if args.Command == "" {
		command, err = c.runner().Build(dir)
	} else {
		command, err = c.runner().Allow(dir, args.Command)
	}
	if err != nil {
		return "", err
	}
	timeout := time.Duration(args.TimeoutMs) * time.Millisecond
	result, err := c.runner().Run(ctx, command, runner.Options{Timeout: timeout})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s (in %s)\n%s\n%s", command.Line, c.workspace.Name(command.Dir), outcome(result, timeout), c.digest(ctx, command, result)), nil
}

func runCodeSchema(ctx context.Context, c *call, args codeSchemaArgs) (string, error) {
	if (args.Command == "") == (len(args.FilePaths) == 0) {
		return "", errors.New("give either file_paths or command")
	}
	dir, files, err := c.textFiles(args.Cwd, args.FilePaths)
	if err != nil {
		return "", err
	}
	if args.Command != "" {
		return c.printedSchema(ctx, dir, args.Command)
	}
	var text strings.Builder
	for _, f := range files {
		spans, ok := outline.Surface(f.Name, []byte(f.Text))
		switch {
		case !ok:
			fmt.Fprintf(&text, "%s %s has no outline, as its language is not known or it does not parse; use Read.\n", excerpt.Header, f.Name)
		case len(spans) == 0:
			fmt.Fprintf(&text, "%s %s declares nothing public.\n", excerpt.Header, f.Name)
		default:
			fmt.Fprintf(&text, "%s %s\n", excerpt.Header, f.Name)
		}
		lines := strings.Split(f.Text, "\n")
		for _, s := range spans {
			for n := s.First; n <= min(s.Last, len(lines)); n++ {
				fmt.Fprintf(&text, "%d\t%s\n", n, lines[n-1])
			}
		}
	}
	return text.String(), nil
}

func (c *call) printedSchema(ctx context.Context, dir, line string) (string, error) {
	command, err := c.runner().Allow(dir, strings.TrimSuffix(strings.TrimSpace(line), " --schema")+" --schema")
	if err != nil {
		return "", err
	}
	result, err := c.runner().Run(ctx, command, runner.Options{Timeout: schemaTimeout})
	if err != nil {
		return "", err
	}
	if result.Status != 0 {
		return outcome(result, schemaTimeout) + "\n" + c.digest(ctx, command, result), errFailed
	}
	spared := triage.Options{Host: c.profile()}.Spared(bytes.NewReader(result.Output), int64(len(result.Output)))
	return readable(result.Output, spared...), nil
}

func runFix(ctx context.Context, c *call, args fixArgs) (string, error) {
	job, err := c.beginJob(ctx, args.TargetFile, args.Spec, args.gateArgs)
	if err != nil {
		return "", err
	}
	if _, existed := job.Original(); !existed {
		return "", fmt.Errorf("%s does not exist; create it first", args.TargetFile)
	}
	verdict, err := job.Diagnose(ctx)
	if err != nil {
		return c.finishJob(job, draft.Outcome{}, err)
	}
	if verdict.Failure == nil && strings.TrimSpace(args.Spec) == "" {
		return "Nothing to fix; " + job.Untouched() + " If something is still wrong, say what in spec.\n" + verdict.String(), nil
	}
	outcome, err := job.Run(ctx, c.localModel, c.policy.MCP.MaxRepairs)
	return c.finishJob(job, outcome, err)
}
