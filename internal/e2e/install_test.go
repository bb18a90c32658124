//go:build real

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/ledger"
)

// newcomer has both programs on PATH and the usual project, with nothing registered.
func newcomer(t *testing.T) *Claude {
	t.Parallel()
	c := New(t)
	c.Add("cmd/spillway-mcp")
	fillProject(c)
	return c
}

// doesItsJobOnce checks the opening note, both kinds of digest, a view and a call of the named
// server, and that none of them came or was counted twice.
func doesItsJobOnce(c *Claude, server string, flags ...string) {
	c.T.Helper()
	s := &Script{Steps: []Step{Bash("make test"), Bash("make check"), Read(c.Path("big.go")), Call("mcp__"+server+"__agy_status", "{}")}}
	out := c.Drive(append(flags, Allow("Bash", "Read")...), s)
	isDigest(c.T, s.Results[0])
	has(c.T, s.Results[1].Text, "[spillway]")
	notes, views := strings.Count(s.Opening, "SPILLWAY=off"), strings.Count(s.Results[2].All(), "[spillway] View")
	counted := slices.DeleteFunc(savings(c, ledger.Note), func(s ledger.Saving) bool { return s.Family == "server" })
	if notes != 1 || views != 1 || len(savings(c, ledger.Digest)) != 2 || len(savings(c, ledger.View)) != 1 || len(counted) != 1 {
		c.T.Errorf("%d notes and %d views shown; digests %v, views %v, notes %v",
			notes, views, savings(c, ledger.Digest), savings(c, ledger.View), savings(c, ledger.Note))
	}
	if s.Results[3].IsError || len(out.Denied) > 0 {
		c.T.Errorf("agy_status gave %s; denied: %v", s.Results[3].Text, out.Denied)
	}
	noFaults(c)
}

func TestEachScopeWorksAlone(t *testing.T) {
	for _, scope := range []string{"project", "local", "user"} {
		t.Run(scope, func(t *testing.T) {
			c := newcomer(t)
			if scope == "user" {
				c.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(c.Home, "claude config"))
			}
			c.Install("--scope", scope)
			doesItsJobOnce(c, "spillway")
		})
	}
}

func TestTwoScopesActOnce(t *testing.T) {
	c := newcomer(t)
	c.Install()
	c.Install("--scope", "user") // its line holds a path, so the host does not see it as the same hook
	doesItsJobOnce(c, "spillway")
	has(t, c.Spillway("doctor").Stdout, "registered in 2 places", "fired 1 time", "0 problems")
}

func TestInstalledFromAnAwkwardFolder(t *testing.T) {
	c := newcomer(t)
	moved := filepath.Join(c.Home, `C:\Users\A B's`)
	if err := os.Rename(c.Bin, moved); err != nil {
		t.Fatal(err)
	}
	c.Bin = moved
	c.Install("--mcp-name", "agy-subagent")
	doesItsJobOnce(c, "agy-subagent")
	has(t, c.Spillway("doctor").Stdout, "ran the lines", "0 problems")
}

func TestOnlyTheHarmlessToolsArePreApproved(t *testing.T) {
	c := newcomer(t)
	c.Install("--skill")
	s := &Script{Steps: []Step{
		Call("mcp__spillway__local_file_scout", `{"file_paths":["big.go"],"query":"Step123"}`),
		Call("mcp__spillway__local_exec_and_triage", `{"command":"make check","working_dir":"."}`),
		Call("mcp__spillway__agy_delegate_research", `{"prompt":"why","tier":"flash-low"}`),
	}}
	if out := c.Drive(nil, s); len(out.Denied) != 2 {
		t.Errorf("denied: %v", out.Denied)
	}
	has(t, s.Results[0].Text, "Step123")
	has(t, s.Opening, "spillway-delegate")
}

// hintsOnce checks that without the programs the user gets one hint, and no hook fails.
func hintsOnce(c *Claude, flags ...string) {
	c.T.Helper()
	if err := os.RemoveAll(c.Bin); err != nil {
		c.T.Fatal(err)
	}
	s := &Script{Steps: []Step{Bash("make test"), Read(c.Path("big.go")), Write(c.Path("large.txt"), strings.Repeat("x\n", 100_000))}}
	out := c.Drive(append(append(flags, "--include-hook-events"), everything...), s)
	var hooks, hints int
	for line := range strings.Lines(out.Stream) {
		if event := gjson.Parse(line); event.Get("subtype").Str == "hook_response" {
			hooks, hints = hooks+1, hints+strings.Count(event.Get("stdout").Str, "go install")
			if event.Get("outcome").Str != "success" || event.Get("stderr").Str != "" {
				c.T.Errorf("a hook failed: %s", line)
			}
		}
	}
	if hooks < 6 || hints != 1 {
		c.T.Errorf("%d hooks ran and gave %d hints", hooks, hints)
	}
	has(c.T, s.Results[1].Text, "marker-100")
}

func TestATeammateWithoutThePrograms(t *testing.T) {
	c := newcomer(t)
	c.Install()
	hintsOnce(c)
}

func TestAMaskingHookIsNotUndone(t *testing.T) {
	c := newcomer(t)
	mask := c.Write("mask", "#!/bin/sh\ncat >/dev/null\n"+
		`echo '{"hookSpecificOutput":{"hookEventName":"PostToolUse","updatedToolOutput":{"stdout":"masked","stderr":"","interrupted":false,"isImage":false}}}'`)
	c.Write(".claude/settings.local.json", `{"hooks":{"PostToolUse":[{"matcher":"Bash","hooks":[{"type":"command","command":`+Quote(mask)+`}]}]}}`)
	has(t, c.Spillway("install").Stdout, "leaves Bash alone", "--allow-overlap")
	got := c.Play(everything, Bash("make check"), Bash("make test"), Read(c.Path("big.go")))
	has(t, got[0].Text, "masked")
	lacks(t, got[1].Text, "[spillway]")
	has(t, got[2].All(), "[spillway] View")

	c.Install("--allow-overlap")
	isDigest(t, c.Play(everything, Bash("make test"))[0])
}

func TestSavedOutputGoesWithTheLastRegistration(t *testing.T) {
	c := newcomer(t)
	c.Install()
	saved := copyIn(c.Play(everything, Bash("make test"))[0])
	addPlugin(c)
	has(t, c.Spillway("uninstall").Stdout, "Saved output stays", "plugin")
	has(t, c.Read(saved), failure)

	plugin(c, "uninstall", "spillway@spillway")
	has(t, c.Spillway("uninstall").Stdout, "Deleted 1 ")
	if r := c.Run("", "grep", "-rlF", "lease_test.go:88", c.Temp, filepath.Join(c.Home, ".local")); r.Stdout != "" || len(entries(c)) == 0 {
		t.Errorf("%d ledger entries are left, and the output is still in: %s", len(entries(c)), r.Stdout)
	}
}
