//go:build real

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
)

func withLocalModel(t *testing.T, url string) *Claude {
	c := New(t)
	c.Setenv("SPILLWAY_LOCAL_ENABLED", "true")
	c.Setenv("SPILLWAY_LOCAL_BASE_URL", url)
	c.Setenv("SPILLWAY_LOCAL_DEADLINE", "20s")
	return c
}

func TestClaudeCallsTheDraftAndCodeTools(t *testing.T) {
	t.Parallel()
	const wrong, right = "def add(a, b)\n  a - b\nend\n", "def add(a, b)\n  a + b\nend\n"
	model := gputest.StartFake(t, gputest.Script{Reply: gputest.Texts(wrong, right, "QUESTION: Round up or down?")})
	c := withLocalModel(t, model.URL)
	c.Write("Makefile", "all:\n\t@echo built\ntest:\n\tgrep -q 'a + b' add.rb\n")
	c.Spillway("config", "set", "mcp.toolsets", "code")
	server := `{"mcpServers":{"spillway":{"command":` + Quote(c.Add("cmd/spillway-mcp")) + `}}}`
	results := c.Play(append([]string{"--mcp-config", c.Write("server.json", server)}, Allow("mcp__spillway")...),
		Call("mcp__spillway__local_draft_leaf_code", `{"target_file":"add.rb","spec":"Add.","reference_files":[],"contract":{"required_symbols":["add"]}}`),
		Call("mcp__spillway__code_fix", `{"target_file":"add.rb","test_command":"make test"}`),
		Call("mcp__spillway__code_contract_check", `{"file_paths":["add.rb"],"contract":"{\"required_symbols\":[\"sub\"]}"}`),
		Call("mcp__spillway__code_schema", `{"file_paths":["add.rb"]}`),
		Call("mcp__spillway__code_build", `{}`),
		Call("mcp__spillway__local_draft_leaf_code", `{"target_file":"half.rb","spec":"Halve."}`),
	)
	has(t, results[0].Text, "Created add.rb: 3 lines", "contract")
	lacks(t, results[0].Text, "a - b")
	has(t, results[1].Text, "Updated add.rb", "make test")
	has(t, results[2].Text, "required symbol sub is missing")
	has(t, results[3].Text, "1\tdef add(a, b)")
	has(t, results[4].Text, "Exit code 0", "built")
	has(t, results[5].Text, "decision_required: true", "Round up or down?")
	if _, err := os.Stat(c.Path("half.rb")); err == nil || c.Read("add.rb") != right {
		t.Errorf("half.rb: %v; add.rb:\n%s", err, c.Read("add.rb"))
	}
}

func TestRealModelServersJoinInAFailingCommand(t *testing.T) {
	t.Parallel()
	gputest.EachReal(t, func(t *testing.T, server *gputest.Real) {
		c := withLocalModel(t, server.URL)
		fillProject(c)
		c.Write("fail.txt", gputest.QuietLog())
		c.Install("--no-mcp")
		result := c.Play(Allow("Bash"), Bash("make test"))[0]
		has(t, result.Text, "no owner")
		answered := false
		for _, e := range entries(c) {
			answered = answered || e.GPU != nil && e.GPU.Caller == ledger.GPUByHook && e.GPU.Outcome == ledger.GPUAnswered
		}
		if !answered || !strings.Contains(result.Extra, "[spillway]") {
			t.Errorf("answered = %v, and the model got:\n%s", answered, clip(result.All()))
		}
	})
}

func TestTheWriteGuardBindsDrafts(t *testing.T) {
	t.Parallel()
	model := gputest.StartFake(t, gputest.Script{Models: []gputest.FakeModel{{Name: gputest.FakeName, Context: 131072}}, Reply: gputest.Texts("package big\n\nfunc Small() {}\n")})
	c := withLocalModel(t, model.URL)
	c.Add("cmd/spillway-mcp")
	c.Install()
	big := c.Write("big.go", bigSource())
	redraft := Call("mcp__spillway__local_draft_leaf_code", `{"target_file":"big.go","spec":"Replace the whole file."}`)
	helper := &Script{Prompt: "Help with the draft", Steps: []Step{Read(big), redraft}}
	main := &Script{Steps: []Step{Agent(helper), Read(big), redraft, Read(big), redraft}}
	c.Drive(Allow("mcp__spillway", "Agent"), main, helper)
	has(t, helper.Results[1].Text, "seen only part of big.go")
	has(t, main.Results[2].Text, "seen only part of big.go")
	has(t, main.Results[4].Text, "Updated big.go", "To undo: spillway-mcp --restore")

	c.Write("big.go", bigSource())
	cleared := &Script{Prompt: "Start again", Steps: []Step{Read(big), redraft}}
	c.Converse(Allow("mcp__spillway"), &Script{Prompt: "Say nothing"}, &Script{Prompt: "/clear"}, cleared)
	has(t, cleared.Results[1].Text, "seen only part of big.go")
}
