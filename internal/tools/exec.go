package tools

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/runner"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/shell"
	"github.com/spillway-hook/spillway/internal/triage"
)

// frameChars is the room that a digest leaves in a result for the status, notices and footer.
const frameChars = 700

// escapes matches a terminal's control sequences.
var escapes = regexp.MustCompile("\x1b(?:\\[[0-?]*[ -/]*[@-~]|\\][^\a\x1b\n]*(?:\a|\x1b\\\\)|[()][0-9A-B])")

type execArgs struct {
	Command    string `json:"command" required:"true" max:"8000" doc:"One command, such as go test ./... or npm run lint. Quotes and * work; operators, redirects and variables do not."`
	WorkingDir string `json:"working_dir" doc:"The folder in which it runs. Default: the workspace's root."`
	TimeoutMs  int    `json:"timeout_ms" min:"500" max:"600000" default:"120000" doc:"When to kill it and all that it started."`
}

func execTool() tool {
	return define(spec{
		name: "local_exec_and_triage", title: "Run tests, a build or a linter",
		description: "Run one allow-listed test, build or lint command (or git status, diff, log) with no shell. Returns the exit code " +
			"and up to 40 lines whole; longer output becomes a digest of its own failure and summary lines, with the path of the full log.",
		destructive: true, openWorld: true,
	}, runExec)
}

func runExec(ctx context.Context, c *call, args execArgs) (string, error) {
	dir, err := c.workspace.Dir(args.WorkingDir)
	if err != nil {
		return "", fmt.Errorf("%w: working_dir: %w", runner.ErrRefused, err)
	}
	command, err := c.runner().Allow(dir, args.Command)
	if err != nil {
		return "", err
	}
	timeout := time.Duration(args.TimeoutMs) * time.Millisecond
	result, err := c.runner().Run(ctx, command, runner.Options{Timeout: timeout})
	if err != nil {
		return "", err
	}
	if command.Configured {
		c.notice("Ran %s, which agy_configure_workspace chose.", c.workspace.Name(command.Program))
	}
	text, shortened := c.shorten(command, result, false, func(o triage.Options) triage.Result {
		if result.Cancelled || result.TimedOut {
			return digestOf(ctx, result.Output, o) // the cause is known, and the caller is waiting
		}
		return consult(ctx, c, c.policy.Cloud.TriageTier, func(picker excerpt.Picker) (triage.Result, bool) {
			o.Picker = picker
			digest := digestOf(ctx, result.Output, o)
			return digest, digest.Recognised || result.Status == 0
		})
	})
	if shortened {
		c.recordSaving(command, result, len(text))
	}
	return outcome(result, timeout) + "\n" + text, nil
}

func outcome(result runner.Result, timeout time.Duration) string {
	line := fmt.Sprintf("Exit code %d", result.Status)
	switch {
	case result.TimedOut:
		line += fmt.Sprintf(": timed out after %s, and its processes were killed", timeout)
	case result.Cancelled:
		line += ": cancelled, and its processes were killed"
	default:
		line += fmt.Sprintf(" after %.1fs", result.Elapsed.Seconds())
	}
	if result.Confined {
		line += " (sandboxed: no network, and only the workspace, temp and build caches writable)"
	}
	if len(result.Output) == 0 {
		line += "; no output"
	}
	return line
}

func (c *call) runner() runner.Runner {
	return runner.Runner{Workspace: c.workspace, Policy: c.policy.MCP, Environ: c.Environ}
}

// digest returns short output whole, and otherwise the lines that the rules choose.
func (c *call) digest(ctx context.Context, command runner.Command, result runner.Result) string {
	text, _ := c.shorten(command, result, false, func(o triage.Options) triage.Result { return digestOf(ctx, result.Output, o) })
	return text
}

// draftDigest is digest for output that goes into a draft's prompts. If those may reach the cloud it
// is redacted in full first, since a cut can part a secret from the label that gives it away.
func (c *call) draftDigest(ctx context.Context, command runner.Command, result runner.Result) string {
	text, _ := c.shorten(command, result, c.governor().MaySpill(), func(o triage.Options) triage.Result { return digestOf(ctx, result.Output, o) })
	return text
}

// shorten decides whether output needs a digest, and if so saves it and has choose make one.
func (c *call) shorten(command runner.Command, result runner.Result, outbound bool, choose func(triage.Options) triage.Result) (text string, shortened bool) {
	limits := c.policy.Bash
	limits.MaxChars = min(limits.MaxChars, c.policy.MCP.MaxResultChars-frameChars)
	o := triage.Options{Command: command.Line, Status: result.Status, Policy: limits, Limits: c.workspace.Host.Limits, Force: true, Outbound: outbound}
	spared := o.Spared(bytes.NewReader(result.Output), int64(len(result.Output)))
	lines := bytes.Count(bytes.TrimSuffix(result.Output, []byte("\n")), []byte("\n")) + 1
	if lines <= limits.MinLines && len(result.Output) <= c.policy.MCP.MaxResultChars-frameChars {
		return readable(result.Output, spared...), false
	}
	if result.Dropped > 0 {
		c.notice("%s bytes from the middle of the output were not kept.", excerpt.Count(result.Dropped))
	}
	savedAt, err := c.save(bytes.NewReader(result.Output))
	if err != nil {
		c.notice("The full output could not be saved: %v", err)
	}
	if command.Data {
		return leadingLines(result.Output, lines, limits.MaxChars, savedAt, spared), false
	}
	o.SavedAt = savedAt
	digest := choose(o)
	if digest.Text == "" {
		return leadingLines(result.Output, lines, limits.MaxChars, savedAt, spared), false
	}
	return digest.Text, true
}

func digestOf(ctx context.Context, output []byte, o triage.Options) triage.Result {
	// Memory cannot fail to be read, and a cancelled call still returns what was printed.
	if o.Picker == nil {
		ctx = context.WithoutCancel(ctx)
	}
	digest, _ := triage.Digest(ctx, bytes.NewReader(output), int64(len(output)), o)
	return digest
}

// leadingLines shortens output in which any line may be the answer, such as a diff.
func leadingLines(output []byte, lines, limit int, savedAt string, spared []excerpt.Span) string {
	const slack = 4096 // so that a secret is whole when it is redacted
	text := readable(output[:min(len(output), limit+slack)], spared...)
	if len(output) <= limit {
		return text
	}
	text = excerpt.Prefix(text, limit-len(savedAt))
	text = text[:strings.LastIndexByte(text, '\n')+1]
	shown := strings.Count(text, "\n")
	header := fmt.Sprintf("%s The first %s of %s lines.", excerpt.Header, excerpt.Count(shown), excerpt.Count(lines))
	if savedAt != "" {
		header += " Full output: " + savedAt
	}
	if shown < lines {
		text += excerpt.Gap(excerpt.Span{First: shown + 1, Last: lines})
	}
	return header + "\n" + text
}

// readable gives output as a terminal would have left it, less its secrets. None is guessed at in the
// spared lines.
func readable(output []byte, spared ...excerpt.Span) string {
	var text strings.Builder
	for line := range strings.Lines(escapes.ReplaceAllString(string(output), "")) {
		line = strings.TrimRight(line, "\r\n")
		text.WriteString(line[strings.LastIndexByte(line, '\r')+1:] + "\n")
	}
	return secrets.RedactLog(text.String(), spared)
}

// recordSaving counts a digest against what Bash would have shown of the same output.
func (c *call) recordSaving(command runner.Command, result runner.Result, shown int) {
	size := int64(len(result.Output)) + result.Dropped
	err := ledger.In(c.stateDir).Append(ledger.Entry{
		Time: c.Now(), Project: c.workspace.Project, Session: c.session,
		Saving: &ledger.Saving{
			Kind: ledger.Digest, Family: shell.Classify(command.Line).Family,
			Source: size, Host: c.workspace.Host.Limits.BashShown(size, result.Status != 0), Shown: shown,
		},
	})
	if err != nil {
		fmt.Fprintf(c.Log, "spillway-mcp: the ledger: %v\n", err)
	}
}
