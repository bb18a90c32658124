//go:build real

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
)

// inheritFromClaude gives the user the variables of a shell that real Claude Code started.
func inheritFromClaude(c *Claude) {
	names := []string{"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "AI_AGENT"}
	var steps []Step
	for _, name := range names {
		steps = append(steps, Bash("printenv "+name))
	}
	for i, result := range c.Play(everything, steps...) {
		c.Setenv(names[i], result.Text)
	}
}

// leftNoTrace checks that there is no ledger entry, saved copy or record of a conversation.
func leftNoTrace(c *Claude) {
	c.T.Helper()
	kept, _ := filepath.Glob(filepath.Join(c.Temp, "claude-*", "*spillway*"))
	if all := entries(c); len(all) > 0 || len(kept) > 0 {
		c.T.Errorf("the ledger holds %+v, and the temp folder %v", all, kept)
	}
}

func copilotEcho() Step { return Call("bash", `{"command":"echo ran-$((6*7))","description":"try"}`) }

func TestCopilotIsLeftAlone(t *testing.T) {
	c := newcomer(t)
	inheritFromClaude(c)
	c.Install("--no-mcp")
	c.Write(".claude/settings.local.json", `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"cat >heard"}]}]}}`)
	got := Copilot(c.Bed, copilotEcho(), Call("view", `{"path":`+Quote(c.Path("Makefile"))+`}`))
	has(t, c.Read("heard"), "PreToolUse") // it does run Claude Code's hooks
	has(t, got.Results[0], "ran-42")
	has(t, got.Results[1], "fail.txt")
	lacks(t, got.Request, "[spillway]")
	leftNoTrace(c)
}

func TestABrokenProgramDeniesNothingInCopilot(t *testing.T) {
	c := installed(t)
	c.Write(filepath.Join(c.Bin, "spillway-hook"), "#!/bin/sh\n: >tried; exit 2")
	has(t, Copilot(c.Bed, copilotEcho()).Results[0], "ran-42")
	c.Read("tried")
}

func TestCodexIsLeftAlone(t *testing.T) {
	t.Parallel()
	c := New(t)
	inheritFromClaude(c)
	Codex(c.Bed, []string{"plugin", "marketplace", "add", testbed.Root()})
	Codex(c.Bed, []string{"plugin", "add", "spillway@spillway"})
	converse := func(flags ...string) {
		t.Helper()
		got := Codex(c.Bed, append([]string{"exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "go"}, flags...),
			Call("exec_command", `{"cmd":"echo ran-$((6*7))"}`))
		has(t, got.Results[0], "ran-42")
		has(t, got.Printed, "SessionStart Completed", "PostToolUse Completed")
		lacks(t, got.Request+got.Printed, "[spillway]", "go install")
		leftNoTrace(c)
	}
	converse()
	converse("--ephemeral") // with no transcript
	if err := os.RemoveAll(c.Bin); err != nil {
		t.Fatal(err)
	}
	converse()
}

func TestClaudeCodeIsServedInsideAnotherHost(t *testing.T) {
	c := newcomer(t)
	for _, name := range []string{"COPILOT_CLI", "CODEX_THREAD_ID", "CURSOR_AGENT", "GEMINI_CLI", "CLAUDE_CODE_SESSION_ID"} {
		c.Setenv(name, "1")
	}
	c.Install()
	doesItsJobOnce(c, "spillway")
}
