package tools

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/triage"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/local/runner"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/txt"
)

// frameChars is the room that a digest leaves in a result for the status, notices and footer.
const frameChars = 700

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
	text, digest := c.shorten(command, result, false, func(o triage.Options) triage.Result {
		if result.Cancelled || result.TimedOut {
			return digestOf(ctx, result.Output, o) // the cause is known, and the caller is waiting
		}
		return consult(ctx, c, c.policy.Cloud.TriageTier, func(picker excerpt.Picker) (triage.Result, bool) {
			o.Picker = picker
			digest := digestOf(ctx, result.Output, o)
			return digest, digest.Recognised || result.Status == 0
		})
	})
	if digest.Size > 0 {
		digest.Size += result.Dropped
		c.record(hooks.Saving(digest, c.profile().Cut(result.Status)))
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
func (c *call) shorten(command runner.Command, result runner.Result, outbound bool, choose func(triage.Options) triage.Result) (string, host.Digest) {
	limits := c.policy.Bash
	limits.MaxChars = min(limits.MaxChars, c.policy.MCP.MaxResultChars-frameChars)
	o := triage.Options{Command: command.Line, Status: result.Status, Policy: limits, Host: c.profile(), Force: true, Outbound: outbound}
	o.MaxBytes = c.policy.MCP.MaxResultChars - frameChars
	spared := o.Spared(bytes.NewReader(result.Output), int64(len(result.Output)))
	lines := bytes.Count(bytes.TrimSuffix(result.Output, []byte("\n")), []byte("\n")) + 1
	if lines <= limits.MinLines && len(result.Output) <= o.MaxBytes {
		return readable(result.Output, spared...), host.Digest{}
	}
	if result.Dropped > 0 {
		c.notice("%s bytes from the middle of the output were not kept.", txt.Count(result.Dropped))
	}
	c.pruneCopies()
	output := io.NewSectionReader(bytes.NewReader(result.Output), 0, int64(len(result.Output)))
	var text string
	_, digest, err := hooks.Shorten(hooks.Disk{Copies: c.copies}, output, result.Status, func(path string) (r triage.Result, _ error) {
		if o.SavedAt = path; !command.Data {
			r = choose(o)
		}
		text = cmp.Or(r.Text, leadingLines(result.Output, lines, limits.MaxChars, path, spared))
		r.Text = text
		return r, nil
	})
	if err != nil { // unlike a hook, the tool has no original to fall back on
		c.notice("The full output could not be saved: %v", err)
		text = strings.Replace(text, " Full output: "+o.SavedAt, "", 1)
	}
	if digest.Family == "" {
		return text, host.Digest{}
	}
	return text, digest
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
	text = txt.Prefix(text, limit-len(savedAt))
	text = text[:strings.LastIndexByte(text, '\n')+1]
	shown := strings.Count(text, "\n")
	header := fmt.Sprintf("%s The first %s of %s lines.", excerpt.Header, txt.Count(shown), txt.Count(lines))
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
	for line := range bytes.Lines(txt.Decode(output)) {
		text.WriteString(triage.Clean(strings.TrimSuffix(string(line), "\n")) + "\n")
	}
	return secrets.RedactLog(text.String(), spared)
}

// profile is what the calling host would have shown.
func (c *call) profile() host.Profile {
	if c.host.Profile != nil {
		return c.host.Profile()
	}
	return c.workspace.Host.Profile()
}

func (c *call) record(saving ledger.Saving) {
	err := ledger.In(c.policy.StateDir).Append(ledger.Entry{Time: c.Now(), Host: c.host.Name, Project: c.workspace.Project, Session: c.session, Saving: &saving})
	if err != nil {
		fmt.Fprintf(c.Log, "spillway-mcp: the ledger: %v\n", err)
	}
}
