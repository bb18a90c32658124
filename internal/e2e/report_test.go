//go:build real

package e2e

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// playReportedWork has a view, a failing and a passing digest, and a result that is left alone.
func playReportedWork(c *Claude) (Outcome, []Result) {
	var source strings.Builder
	for i := range 50 {
		fmt.Fprintf(&source, "def step_%d(n):\n%s    return n\n\n", i, strings.Repeat("    n += n * 2  # keep the total growing\n", 15))
	}
	c.Write("Makefile", "build:\n\t@seq -f 'Compiling unit%g.c' 500\ntest:\n\t@seq -f 'ok %g - adds up' 400; echo 'not ok 401 - renews'; exit 1\n")
	s := &Script{Prompt: "Fix the sum in step_20", Steps: []Step{
		Read(c.Write("steps.py", source.String())), Bash("make test"), Bash("make build"), Bash("seq 100"),
	}}
	return c.Drive(Allow("Bash"), s), s.Results
}

func TestReplayForetellsWhatTheHooksDo(t *testing.T) {
	t.Parallel()
	before, after := New(t), New(t)
	after.Install("--no-mcp")
	_, plain := playReportedWork(before)
	_, shortened := playReportedWork(after)
	var received, removed float64
	for i, r := range plain {
		received += float64(utf8.RuneCountInString(r.Text))
		removed += float64(utf8.RuneCountInString(r.All()) - utf8.RuneCountInString(shortened[i].All()))
	}

	replay, stats := gjson.Parse(before.Spillway("replay", "--json").Stdout), gjson.Parse(after.Spillway("stats", "--json").Stdout)
	if got := replay.Get("shortened.#.results").Raw; got != "[2,1]" || stats.Get("total.results").Int() != 3 {
		t.Fatalf("want two digests and a view:\n%s\n%s", replay, stats)
	}
	note := replay.Get("note_chars").Float()
	for name, pair := range map[string][2]float64{
		"replay's total":   {replay.Get("tool_result_chars").Float(), received},
		"replay's saving":  {replay.Get("saved_chars_best").Float(), removed - note},
		"the net in stats": {stats.Get("total.net_chars").Float(), removed - note},
	} {
		t.Logf("%s: %.0f, and the model saw %.0f", name, pair[0], pair[1])
		if math.Abs(pair[0]/pair[1]-1) > 0.02 {
			t.Errorf("%s is more than 2%% out", name)
		}
	}
}

func TestTheSettingsThatReplayNamesRemoveWhatIsUnused(t *testing.T) {
	t.Parallel()
	c := New(t)
	c.Write(".claude/skills/idle/SKILL.md", "---\nname: idle\ndescription: Never called\n---\n")
	c.Write(".claude/agents/spare.md", "---\nname: spare\ndescription: Never called\n---\n")
	c.Write("kit/.claude-plugin/plugin.json", `{"name":"kit"}`)
	c.Write("kit/skills/one/SKILL.md", "---\nname: one\ndescription: Never called\n---\n")
	servers := c.Write("servers.json", `{"mcpServers":{"my.server":{"command":`+Quote(c.Add("cmd/spillway-mcp"))+`}}}`)
	unused := func(settings string) gjson.Result {
		flags := []string{"--plugin-dir", c.Path("kit"), "--settings", settings, "--mcp-config", servers}
		session := c.Drive(flags, &Script{Steps: []Step{Bash("sleep 1"), Bash("true")}}).Session
		paths, _ := filepath.Glob(filepath.Join(c.Home, ".claude", "projects", "*", session+".jsonl"))
		return gjson.Get(c.Spillway(append([]string{"replay", "--json"}, paths...)...).Stdout, "unused")
	}
	before, settings := unused("{}"), []string{}
	for _, name := range []string{"idle", "kit", "my_server"} {
		settings = append(settings, strings.Replace(before.Get(`#(name=="`+name+`").setting`).Str, "MARKETPLACE", "inline", 1))
	}
	for _, denied := range []string{"spare", "Workflow"} {
		after := unused("{" + strings.Join(append(settings, before.Get(`#(name=="`+denied+`").setting`).Str), ",") + "}")
		for _, name := range []string{"idle", "kit", "my_server", denied} {
			if query := `#(name=="` + name + `")`; !before.Get(query).Exists() || after.Get(query).Exists() || len(after.Array()) == 0 {
				t.Errorf("%s: before, %s; after, %s", name, before.Get("#.name"), after.Get("#.name"))
			}
		}
	}
}

func TestTheContextToolsReadTheLiveConversation(t *testing.T) {
	t.Parallel()
	c := New(t)
	c.Add("cmd/spillway-mcp")
	c.Install()
	if r := c.Spillway("config", "set", "mcp.toolsets", "context"); r.Status != 0 {
		t.Fatal(r.Stderr)
	}
	earlier, _ := playReportedWork(c)
	tool := func(name, input string) Step { return Call("mcp__spillway__"+name, input) }
	id := `"conversationId":` + Quote(earlier.Session)
	s := &Script{Prompt: "/mcp__spillway__context_shield", Steps: []Step{
		tool("read_transcript", "{"+id+"}"),
		tool("query_transcript", "{"+id+`,"query":"NOT OK","roles":["tool"]}`),
		tool("check_context_health", "{"+id+"}"),
		tool("get_installation_status", "{}"),
		tool("sync_installation", `{"checkOnly":true}`),
		Bash("sleep 1; spillway-hook health"), // the host writes its transcript a moment late
		tool("query_transcript", `{"conversationId":"current","query":"read slices","roles":["user","system"]}`),
	}}
	c.Drive(append(Allow("Bash", "mcp__spillway"), "--mcp-config", c.Path(".mcp.json")), s)
	for i, want := range []string{
		"> Fix the sum in step_20", "not ok 401 - renews", "1 turn, 5 model calls", "0 problems", "nothing in the registration",
		"mcp__spillway__read_transcript", "Read slices. Find the place",
	} {
		has(t, s.Results[i].Text, want)
	}
}
