package main

import (
	"os"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
)

func TestCommandLine(t *testing.T) {
	bed, program := testbed.New(t), testbed.Build(t, "cmd/spillway-mcp")
	bed.Write("sub/a.go", "package a\n\nfunc openFile() {}\n")
	const question = `{"file_paths": ["a.go"], "query": "openFile"}`
	for _, c := range []struct {
		args           []string
		status         int
		stdout, stderr string
	}{
		{[]string{"--help"}, 0, "spillway-mcp --cli local_file_scout '{", ""},
		{[]string{"--version"}, 0, "spillway-mcp ", ""},
		{[]string{"--cli", "local_file_scout", question, "--cwd", "sub"}, 0, "a.go:L3", ""},
		{[]string{"--cwd=sub", "--cli", "local_file_scout", "-"}, 0, "a.go:L3", ""},
		{[]string{"--cli", "agy_configure_workspace"}, 0, "toolchains: none found", ""},
		{[]string{"--cli", "local_file_scout", "{}"}, 1, "query", ""},
		{[]string{"--cli", "local_file_scout", "{oops"}, 1, "one JSON object", ""},
		{[]string{"--cli", "local_exec_and_triage", `{"command": "ping x"}`}, 1, "refused:", ""},
		{[]string{"--cli", "nope"}, 1, "choose from agy_configure_workspace", ""},
		{[]string{"--cli", "check_context_health"}, 1, "SPILLWAY_MCP_TOOLSETS=context", ""},
		{[]string{"--unlock"}, 0, "unlocked", ""},
		{[]string{"--restore", "edit-1"}, 1, "", "edit-1"},
		{[]string{"--restore", "--", "--edit"}, 1, "", "--edit"},
		{[]string{"completion", "bash"}, 0, "__start_spillway-mcp", ""},
		{[]string{"--cli"}, 2, "", "--cli takes a tool's name"},
		{[]string{"--cli", "agy_status", "--bootstrap"}, 2, "", "cannot be combined"},
		{[]string{"serve"}, 2, "", `unexpected argument "serve"`},
		{[]string{"--nope"}, 2, "", "--help"},
		{[]string{"--bootstrap", "--cwd", "none"}, 1, "", "is not a folder"},
	} {
		got := bed.Run(question, program, c.args...)
		if got.Status != c.status || !strings.Contains(got.Stdout, c.stdout) || !strings.Contains(got.Stderr, c.stderr) ||
			(got.Stdout == "") != (c.stdout == "") || (got.Stderr == "") != (c.stderr == "") {
			t.Errorf("%q: got %+v", c.args, got)
		}
	}
}

func TestBootstrapApprovesOnlyToolsThatRead(t *testing.T) {
	bed := testbed.New(t)
	const config = "[extensions]\n\tworktreeConfig = true\n"
	bed.Write("sub/.git/config", config)
	got := bed.Run("", testbed.Build(t, "cmd/spillway-mcp"), "--bootstrap", "--cwd", "sub")
	if got.Status != 0 {
		t.Fatalf("got %+v", got)
	}
	_, docsErr := os.Stat(bed.Path("sub/CLAUDE.md"))
	approvals := bed.Read("sub/.claude/settings.local.json")
	switch {
	case !strings.Contains(bed.Read("sub/.mcp.json"), `"agy-subagent"`):
		t.Error("the server is not registered under the Node server's key")
	case !strings.Contains(approvals, "mcp__agy-subagent__local_file_scout") || strings.Contains(approvals, "local_exec_and_triage"):
		t.Errorf("approved %s", approvals)
	case docsErr == nil || bed.Read("sub/.git/config") != config:
		t.Error("the project's own files were changed")
	}
}
