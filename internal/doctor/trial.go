package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/hint"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	trialSession = "doctor"
	trialCommand = "go test -v ./..."
	trialFailure = "lease_test.go:88: the lease was lost"
)

// A trial plays Claude Code's part in a short made-up conversation with the registered lines.
type trial struct {
	scratch
	hooks []settings.Hook
	sh    string // runs the lines
	shell string // runs commands; "" where there is no exit trap
}

func (e subject) newTrial(s scratch, hooks []settings.Hook) (trial, error) {
	t := trial{scratch: s, hooks: hooks, sh: "/bin/sh"}
	t.env = append(t.env, "CLAUDE_ENV_FILE="+t.envFile(), "CLAUDE_CODE_SESSION_ID="+trialSession, "ZDOTDIR="+s.dir)
	if runtime.GOOS == "windows" {
		// The bash on PATH is often WSL's.
		besideGit := filepath.Join(filepath.Dir(e.find("git")), "..", "bin", "bash.exe")
		if t.sh = cmp.Or(e.find(e.Getenv("CLAUDE_CODE_GIT_BASH_PATH")), e.find(besideGit), e.find("sh")); t.sh == "" {
			return t, hint.New("the hook lines need Git Bash", "install Git for Windows, or set CLAUDE_CODE_GIT_BASH_PATH")
		}
		return t, nil
	}
	if shell := e.Getenv("SHELL"); filepath.Base(shell) == "zsh" || filepath.Base(shell) == "bash" {
		t.shell = e.find(shell)
	}
	t.shell = cmp.Or(t.shell, e.find("bash"), e.find("zsh"))
	return t, nil
}

func (t trial) envFile() string { return filepath.Join(t.dir, "env.sh") }

// run returns what worked, in words.
func (t trial) run(ctx context.Context) (string, error) {
	if err := expectExcerpt(t.send(ctx, "SessionStart", "", `{"source":"startup"}`)); err != nil {
		return "", fmt.Errorf("the SessionStart hook failed: %w", err)
	}
	done := []string{"the opening note"}
	for _, step := range []struct {
		name, tool string
		try        func(context.Context) error
	}{
		{"a digest", "Bash", t.tryDigest}, {"the exit trap", "Bash", t.tryTrap}, {"a view", "Read", t.tryView},
	} {
		if _, ok := t.hook("PostToolUse", step.tool); !ok || step.name == "the exit trap" && t.shell == "" {
			continue
		}
		if err := step.try(ctx); err != nil {
			return "", fmt.Errorf("trying %s: %w", step.name, err)
		}
		done = append(done, step.name)
	}
	return strings.Join(done, ", "), nil
}

func (t trial) hook(event, tool string) (settings.Hook, bool) {
	i := slices.IndexFunc(t.hooks, func(h settings.Hook) bool { return h.Event == event && h.Covers(tool) })
	if i < 0 {
		return settings.Hook{}, false
	}
	return t.hooks[i], true
}

// send runs the line registered for an event, and returns its reply's hookSpecificOutput.
func (t trial) send(ctx context.Context, event, tool, payload string) (gjson.Result, error) {
	for _, field := range [][2]string{
		{"hook_event_name", event}, {"tool_name", tool}, {"session_id", trialSession}, {"cwd", t.dir},
		{"transcript_path", filepath.Join(t.dir, "projects", "trial", trialSession+".jsonl")},
	} {
		payload, _ = sjson.Set(payload, field[0], field[1])
	}
	hook, _ := t.hook(event, tool)
	// The line hides the program's failure from the host, but that is what a trial has to see.
	cmd := t.command(t.sh, "-c", strings.TrimSuffix(hook.Command, " || true"))
	cmd.Stdin = strings.NewReader(payload)
	reply, err := output(ctx, cmd)
	if err == nil && reply != "" && !gjson.Valid(reply) {
		err = fmt.Errorf("it printed %q, which is not JSON", txt.OneLine(reply, 80))
	}
	return gjson.Get(reply, "hookSpecificOutput"), err
}

func expectExcerpt(reply gjson.Result, err error) error {
	if err == nil && !strings.Contains(reply.Raw, excerpt.Header) {
		return errors.New("it ran, but did not answer as Spillway does")
	}
	return err
}

func trialLog() string {
	var log strings.Builder
	for i := range 300 {
		if i == 150 {
			log.WriteString("=== RUN   TestRenew\n    " + trialFailure + "\n--- FAIL: TestRenew (0.00s)\n")
		}
		fmt.Fprintf(&log, "=== RUN   TestCase%d\n--- PASS: TestCase%[1]d (0.00s)\n", i)
	}
	return log.String() + "FAIL\nFAIL\texample.com/lease\t0.412s\nFAIL\n"
}

// use is a payload for one tool use. more is further members, each after a comma.
func use(id, input, more string) string {
	return `{"tool_use_id":"` + id + `","duration_ms":1,"tool_input":` + input + more + "}"
}

func (t trial) tryDigest(ctx context.Context) error {
	response := `,"tool_response":{"stdout":` + jsonfile.Quote(trialLog()) + `,"stderr":""}`
	return expectExcerpt(t.send(ctx, "PostToolUse", "Bash", use("digest", `{"command":"`+trialCommand+` || true"}`, response)))
}

// tryTrap runs a failing command as the host would: after the env file, and into a capture file.
func (t trial) tryTrap(ctx context.Context) error {
	input := `{"command":"` + trialCommand + `"}`
	if _, err := t.send(ctx, "PreToolUse", "Bash", use("trap", input, "")); err != nil {
		return err
	}
	const limit = 1 << 20
	preamble, err := disk.Read(t.envFile(), limit)
	if err != nil {
		return errors.New("the SessionStart hook did not set it")
	}
	tasks, err := disk.MakePrivate(environ.TempRoot(func(string) string { return t.dir }), "trial", trialSession, "tasks")
	if err != nil {
		return err
	}
	capture, err := os.OpenFile(filepath.Join(tasks, "trial.output"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer capture.Close()
	cmd := t.command(t.shell, "-c", string(preamble)+`go() { printf %s "$TRIAL_LOG"; return 1; }`+"\n: && eval '"+trialCommand+"' < /dev/null && pwd -P >| cwd")
	cmd.Env, cmd.Stdout, cmd.Stderr = append(slices.Clip(cmd.Env), "TRIAL_LOG="+trialLog()), capture, capture
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	status, _ := proc.Status(proc.Run(limited, cmd))
	shown, _ := disk.Read(capture.Name(), limit)
	if text := string(shown); status != 1 || !strings.HasPrefix(text, excerpt.Header) || !strings.Contains(text, trialFailure) {
		return fmt.Errorf("%s ended with status %d and no digest", t.shell, status)
	}
	_, err = t.send(ctx, "PostToolUseFailure", "Bash", use("trap", input, `,"error":`+jsonfile.Quote("Exit code 1\n"+string(shown))))
	return err
}

func (t trial) tryView(ctx context.Context) error {
	var source strings.Builder
	source.WriteString("package lease\n")
	for i := range 40 {
		fmt.Fprintf(&source, "\nfunc Step%d(total int) int {\n%s\treturn total\n}\n", i, strings.Repeat("\ttotal = total*31 + 1_000_003\n", 40))
	}
	path := filepath.Join(t.dir, "lease.go")
	if err := os.WriteFile(path, []byte(source.String()), 0o600); err != nil {
		return err
	}
	reply, err := t.send(ctx, "PreToolUse", "Read", use("view", `{"file_path":`+jsonfile.Quote(path)+"}", ""))
	if err := expectExcerpt(reply, err); err != nil {
		return err
	}
	response := `,"tool_response":{"type":"text","file":{"content":"package lease","numLines":1,"startLine":1}}`
	return expectExcerpt(t.send(ctx, "PostToolUse", "Read", use("view", cmp.Or(reply.Get("updatedInput").Raw, "{}"), response)))
}
