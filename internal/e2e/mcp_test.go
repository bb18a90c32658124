//go:build real

package e2e

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/policy"
)

const toolPrefix = "mcp__spillway__"

// withServer is a user who has installed the hooks and the server, and who has no agy.
func withServer(t *testing.T) *Claude {
	t.Helper()
	t.Parallel()
	c := New(t)
	c.Add("cmd/spillway-mcp")
	c.Setenv("AGY_BIN_PATH", filepath.Join(c.Home, "no-agy"))
	fillProject(c)
	c.Install()
	return c
}

func scoutFor(query, path string) Step {
	return Call(toolPrefix+"local_file_scout", `{"file_paths":[`+Quote(path)+`],"query":`+Quote(query)+`}`)
}

func execOf(command string) Step {
	return Call(toolPrefix+"local_exec_and_triage", `{"command":`+Quote(command)+`}`)
}

func TestClaudeCodeCallsTheLocalTools(t *testing.T) {
	c := withServer(t)
	addGoModule(c)
	script := &Script{Steps: []Step{
		scoutFor("TestRenewKeepsOwner", "lease/lease_test.go"),
		Call(toolPrefix+"local_exec_and_triage", `{"command":"go test -v ./...","working_dir":"lease"}`),
		Then(func(r []Result) Step { return Read(copyIn(r[1]), `"offset":101`, `"limit":1`) }),
		Call(toolPrefix+"agy_configure_workspace", `{"env_overrides":{"MODE":"hunter2"}}`),
		Call(toolPrefix+"agy_status", `{}`),
		execOf("make test > out.txt"),
	}}
	c.Drive(Allow(toolPrefix+"local_exec_and_triage", toolPrefix+"agy_configure_workspace"), script)
	r := script.Results
	has(t, script.Opening, "ZERO-TRUST MEMORY")
	has(t, r[0].Text, "lease/lease_test.go:L1005", "[AGY GOVERNOR TELEMETRY]")
	has(t, r[1].Text, "Exit code 1", `owner = "", want "node-b"`, "Full output: ")
	has(t, r[2].Text, "TestCase0050")
	has(t, r[3].Text, "make (Makefile;", "variables: MODE")
	has(t, r[4].Text, "local.enabled is false", "variables: MODE")
	lacks(t, r[3].Text+r[4].Text, "hunter2")
	has(t, r[5].Text, "refused: ")
	if failed := slices.IndexFunc(r, func(r Result) bool { return r.IsError }); failed != 5 {
		t.Errorf("the first error is step %d", failed)
	}
}

func TestTheToolsRefuseWhatClaudeCodeRefuses(t *testing.T) {
	c := withServer(t)
	c.Write("private/a.txt", "needleName = HIDDEN\n")
	c.Write(filepath.Join(c.Home, ".claude", "settings.json"), `{"permissions":{"deny":["Read(./private/**)","Bash(make test:*)"]}}`)
	results := c.Play(Allow("Bash", "Read", toolPrefix+"local_exec_and_triage"),
		Read(c.Path("private/a.txt")), scoutFor("needleName", "private/a.txt"), Bash("make test"), execOf("make test"))
	for i, r := range results {
		if lacks(t, r.All(), "HIDDEN", "node-b"); !r.IsError {
			t.Errorf("step %d was allowed: %s", i, r.Text)
		}
	}
}

func TestTheToolsFollowTheAgentToAWorktree(t *testing.T) {
	c := withServer(t)
	c.Write("sub/a.go", "package a\n\nfunc whichTree() { committed() }\n")
	addGit(c)
	c.Write("sub/a.go", "package a\n\nfunc whichTree() { onlyInMain() }\n")
	ask := scoutFor("whichTree", "sub/a.go")
	r := c.Play(Allow("Bash", "EnterWorktree", toolPrefix+"local_exec_and_triage"),
		Bash("cd sub"), ask, Bash("cd .."), Call("EnterWorktree", `{"name":"side"}`), ask, execOf("git status"), scoutFor("whichTree", c.Path("sub/a.go")))
	tree := c.Path(".claude/worktrees/side")
	has(t, r[1].Text, "onlyInMain", "workspace: "+c.Project+" ")
	has(t, r[4].Text, "committed", "workspace: "+tree+" ")
	has(t, r[5].Text, "side", "nothing to commit")
	has(t, r[6].Text, "outside the workspace")
}

func TestAnIsolatedSubagentHasItsOwnWorkspace(t *testing.T) {
	c := withServer(t)
	addGit(c)
	ask := scoutFor("package", "big.go")
	sub := &Script{Prompt: "Look in a worktree", Steps: []Step{ask}}
	main := &Script{Steps: []Step{Agent(sub, `"isolation":"worktree"`), ask}}
	c.Drive(Allow("Agent"), main, sub)
	if got := sub.Results[0].Text; !strings.Contains(got, "workspace: "+c.Path(".claude/worktrees")+"/") {
		t.Errorf("the subagent got %s", got)
	}
	has(t, main.Results[1].Text, "workspace: "+c.Project+" ")
}

func TestWithTheSandboxOnARealBuildRunsConfined(t *testing.T) {
	c := withServer(t)
	addGoModule(c)
	c.Write("Makefile", "check:\n\t@touch $$HOME/escaped\n")
	c.Write(filepath.Join(c.Home, ".claude", "settings.json"), `{"sandbox":{"enabled":true,"enableWeakerNestedSandbox":true}}`)
	r := c.Play(Allow(toolPrefix+"local_exec_and_triage"), execOf("make check"),
		Call(toolPrefix+"local_exec_and_triage", `{"command":"go test ./...","working_dir":"lease"}`))
	has(t, r[0].Text, "(sandboxed", "Read-only file system")
	has(t, r[1].Text, "(sandboxed", `owner = "", want "node-b"`)
}

func TestADefaultInstallAddsLittleAndCountsIt(t *testing.T) {
	t.Parallel()
	c := New(t)
	c.Add("cmd/spillway-mcp")
	c.Setenv("AGY_BIN_PATH", filepath.Join(c.Home, "no-agy"))
	c.Setenv("SPILLWAY_LOCAL_ENABLED", "true")
	c.Setenv("SPILLWAY_LOCAL_BASE_URL", "http://"+gputest.FreeAddress(t))
	if c.Version != Pinned {
		c.Setenv("ENABLE_TOOL_SEARCH", "true") // 2.1.283 otherwise sends every schema to a scripted model
	}
	before, after := &Script{Prompt: "Say done"}, &Script{Prompt: "Say done"}
	c.Drive(nil, before)
	c.Install()
	session := c.Drive(nil, after).Session
	has(t, after.Opening, toolPrefix+"agy_delegate_edit", "ZERO-TRUST MEMORY", "[spillway]")
	added := utf8.RuneCountInString(after.Opening) - utf8.RuneCountInString(before.Opening)
	if t.Logf("%d characters added", added); added > 1100 || !slices.Equal(before.Tools, after.Tools) {
		t.Errorf("added %d characters, with the schemas of %v", added, after.Tools)
	}

	c.Drive([]string{"--resume", session}, &Script{})
	c.Run("", c.Program(), "mcp", "list")
	var counted []int
	err := ledger.In(policy.StateDir(c.Getenv)).Scan(time.Time{}, func(e ledger.Entry) {
		if e.Saving != nil && e.Saving.Family == "server" {
			counted = append(counted, e.Saving.Shown)
		}
	})
	note := regexp.MustCompile(`SessionStart hook .*\n\n`).FindString(after.Opening)
	if want := []int{added - utf8.RuneCountInString(note)}; err != nil || !slices.Equal(counted, want) {
		t.Errorf("the server counted %v, want %v (%v)", counted, want, err)
	}
}
