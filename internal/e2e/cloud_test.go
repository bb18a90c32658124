//go:build real

package e2e

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
)

// withFakeAgy installs Spillway for a user whose agy is the stand-in, found on PATH.
func withFakeAgy(t *testing.T, replies ...agytest.Reply) (*Claude, *agytest.Fake) {
	t.Parallel()
	c, fake := New(t), agytest.New(t, agytest.Script{Replies: replies})
	c.Setenv("PATH", filepath.Dir(fake.Path)+string(filepath.ListSeparator)+c.Getenv("PATH"))
	c.Add("cmd/spillway-mcp")
	c.Write("src/db.go", "package db\n\nfunc Open() {}\n")
	c.Write("lib/util.go", "package lib\n")
	c.Install()
	addGit(c)
	return c, fake
}

func TestClaudeCodeCallsTheFourCloudTools(t *testing.T) {
	c, fake := withFakeAgy(t,
		agytest.Reply{When: "Where is Open", Text: "At {dir}/src/db.go:3", Write: map[string]string{"src/db.go": "ruined"}},
		agytest.Reply{When: "Rename it", Text: "Renamed.", Read: []string{"src/db.go"}, Write: map[string]string{"src/db.go": "package db\n"}},
		agytest.Reply{Text: "Nothing else."})
	want := []string{
		"agy_configure_workspace", "agy_delegate_edit", "agy_delegate_research", "agy_session_followup", "agy_spawn_swarm", "agy_status",
		"local_draft_leaf_code", "local_exec_and_triage", "local_file_scout",
	}
	if got := slices.Sorted(slices.Values(toolstest.Serve(c.Bed).Tools())); !slices.Equal(got, want) {
		t.Errorf("the tools are %q", got)
	}

	tool := func(name, input string) Step { return Call("mcp__spillway__"+name, input) }
	results := c.Play(append(Allow("Bash", "mcp__spillway"), "--mcp-config", c.Path(".mcp.json")),
		tool("agy_delegate_research", `{"prompt":"Where is Open?","tier":"flash-low"}`),
		tool("agy_session_followup", `{"conversation_id":"latest","prompt":"Who calls it?"}`),
		tool("agy_spawn_swarm", `{"tasks":[{"id":"db","prompt":"Bugs?","paths":["src"]},{"id":"util","prompt":"Bugs?","paths":["lib/**"]}]}`),
		tool("agy_delegate_edit", `{"prompt":"Rename it","target_files":["src/db.go"]}`),
		Then(func(results []Result) Step {
			return Read(regexp.MustCompile(`Diff: (.*)`).FindStringSubmatch(results[3].Text + "\nDiff: none")[1])
		}),
		Then(func(results []Result) Step {
			return Bash("cat src/db.go; " + regexp.MustCompile(`spillway-mcp --restore \S+|$`).FindString(results[3].Text))
		}),
	)
	for i, parts := range [][]string{
		{"At " + c.Path("src/db.go:3"), "discarded"}, {"Nothing else.", "gemini-3.8-flash-low"}, {"2 of 2 tasks"},
		{"modified src/db.go (+0 -2)", "func Open"}, {"-func Open() {}"}, {"package db\nAs before"},
	} {
		if has(t, results[i].Text, parts...); results[i].IsError {
			t.Errorf("step %d failed: %s", i, results[i].Text)
		}
	}
	if !strings.Contains(c.Read("src/db.go"), "func Open") || len(fake.Turns()) != 5 {
		t.Errorf("after %d turns src/db.go holds %q", len(fake.Turns()), c.Read("src/db.go"))
	}
}

func TestHooksNeverSpillOver(t *testing.T) {
	c, fake := withFakeAgy(t)
	c.Install("--cloud")
	c.Write("big.go", bigSource())
	results := c.Play(Allow("Bash", "Read"), Bash("seq -f 'building step %g' 5000; exit 3"), Read(c.Path("big.go")))
	if has(t, results[1].All(), "[spillway"); fake.Turns() != nil {
		t.Errorf("a hook called agy: %+v", fake.Turns())
	}
}

func TestAgyGetsNothingThatReadWouldAskAbout(t *testing.T) {
	c, _ := withFakeAgy(t, agytest.Reply{Text: "Done.", Read: []string{"src/db.go", "lib/util.go", "notes.txt"}})
	c.Write("notes.txt", "open to all")
	c.Write(localSettings, `{"permissions":{"ask":["Read(./src/**)"]}}`)
	seen := c.Play(append(Allow("mcp__spillway"), "--disallowedTools", "Read(./lib/**)", "--mcp-config", c.Path(".mcp.json")),
		Call(toolPrefix+"agy_delegate_research", `{"prompt":"What is here?"}`))[0].Text
	has(t, seen, "open to all")
	lacks(t, seen, "package db", "package lib")
}
