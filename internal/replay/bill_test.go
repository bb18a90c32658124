package replay

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/policy"
)

// billed adds one record of a reply that wrote to the cache for an hour.
func billed(c *testbed.Conversation, id, model string, read, written, output int, blocks ...testbed.Args) *testbed.Conversation {
	return c.Record("assistant", testbed.Args{"message": testbed.Args{"id": id, "model": model, "content": blocks, "usage": testbed.Args{
		"cache_read_input_tokens": read, "cache_creation_input_tokens": written, "output_tokens": output,
		"cache_creation": testbed.Args{"ephemeral_1h_input_tokens": written},
	}}})
}

func attach(c *testbed.Conversation, attachment testbed.Args) *testbed.Conversation {
	return c.Record("attachment", testbed.Args{"attachment": attachment})
}

func near(got, want float64) bool { return math.Abs(got-want) < 1 }

func TestTheBillChargesEachCallOnce(t *testing.T) {
	start := func() *testbed.Conversation {
		return billed(new(testbed.Conversation).Prompt("Go"), "a", "claude-opus-4-8", 0, 90_000, 1)
	}
	cut := start() // a copy that ends before the last record of its reply
	whole := billed(billed(start(), "a", "claude-opus-4-8", 0, 90_000, 400), "b", "claude-opus-5-5", 90_000, 20_000, 100)
	fork := billed(start(), "c", "claude-fable-5-1", 90_000, 0, 0)
	const a, b, c = 2*90_000 + 5*400, 0.05*90_000 + 2*20_000 + 5*100, 0.025 * 90_000
	r := rerun(t, policy.Default(), cut, whole, fork)
	if above := r.Bill.Above[1]; r.ModelledCost != a+b+c || r.Bill.Calls != 3 || above.Calls != 1 || !near(above.Share*(a+b+c), b) {
		t.Errorf("cost %d, want %v: %+v", r.ModelledCost, a+b+c, r.Bill)
	}
	for _, charges := range [][]Charge{r.Bill.ByPrice, r.Bill.ByContent} {
		var sum float64
		for _, charge := range charges {
			sum += charge.Share
		}
		if !near(sum*1e6, 1e6) {
			t.Errorf("the shares sum to %v: %+v", sum, charges)
		}
	}
	p := policy.Default()
	p.Prices.CacheWriteHour = 1
	if got := rerun(t, p, whole).ModelledCost; got != a+b-110_000 {
		t.Errorf("at the policy's price: %d", got)
	}
}

func TestTheBillTellsThinkingAndCacheMissesApart(t *testing.T) {
	c := billed(new(testbed.Conversation), "a", "", 0, 10_000, 1000, testbed.Args{"type": "thinking", "thinking": ""})
	billed(c, "b", "", 0, 11_000, 200, testbed.Args{"type": "text", "text": "Done"})
	r := rerun(t, policy.Default(), c)
	for kind, want := range (mix{setup: 2.1 * 10_000, thinking: (5 + 2) * 1000, misses: 1.9 * 10_000, prose: 5 * 200}) {
		if got := r.Bill.ByContent[kind]; !near(got.Share*float64(r.ModelledCost), want) {
			t.Errorf("%+v of %d, want %v", got, r.ModelledCost, want)
		}
	}
}

// long starts at 20,000 tokens, is told oldName, jumps to size and stays there for more calls, the last of which says last.
func long(size, calls int, last string) *testbed.Conversation {
	c := billed(new(testbed.Conversation), "first", "", 0, 20_000, 0).Prompt("oldName " + strings.Repeat(".", 28_000-8))
	billed(c, "told", "", 20_000, 10_000, 0)
	billed(c, "jump", "", 30_000, size-30_000, 0)
	for i := range calls - 1 {
		billed(c, fmt.Sprint(i), "", size, 0, 0)
	}
	return billed(c, "last", "", size, 0, 0, testbed.Args{"type": "text", "text": last})
}

func TestABudgetPaysForItsCompactions(t *testing.T) {
	const size, calls, compacted = 250_000, 100, 20_000 + 8000 + 7000 + 15_000
	turn := func(context, tokens float64) float64 { return 0.1*context + 5*150 + 2*tokens }
	want := func(turns, fetched float64) float64 {
		saved := calls*0.1*(size-compacted-1000*turns) - 5*8000 - 0.1*20_000 - 2*(compacted-20_000)
		for i := range int(turns) {
			saved -= turn(compacted+1000*float64(i), 1000)
		}
		if fetched > 0 {
			saved -= turn(compacted+1000*turns, fetched)
		}
		return saved
	}
	for last, ends := range map[string][3]float64{
		"a newName":   {want(18, 0), want(5, 0), want(0, 0)},
		"the oldName": {want(18, 10_000), want(5, 2000), want(0, 0)},
	} {
		r := rerun(t, policy.Default(), long(size, calls, last), long(size, calls, last)) // the second is a fork
		b, bill := *r.Budget, float64(r.ModelledCost)
		if b.Compactions != 1 || !near(b.Low*bill, ends[0]) || !near(b.Expected*bill, ends[1]) || !near(b.High*bill, ends[2]) {
			t.Errorf("%s: %+v of %v, want %v", last, b, bill, ends)
		}
	}
}

func TestABudgetSavesNothingPastARecordedCompaction(t *testing.T) {
	saved := func(c *testbed.Conversation) float64 {
		r := rerun(t, policy.Default(), c)
		return r.Budget.High * float64(r.ModelledCost)
	}
	after := billed(billed(long(250_000, 9, "").Compact(), "x", "", 20_000, 20_000, 0), "y", "", 40_000, 0, 0)
	if got, want := saved(after), saved(long(250_000, 9, "")); !near(got, want) {
		t.Errorf("saved %v, want %v", got, want)
	}
}

func TestTheReportRecommendsABudgetOrSaysThatNoneWouldHelp(t *testing.T) {
	for want, c := range map[string]*testbed.Conversation{
		"\n  spillway-hook install --budget 200k\n": long(250_000, 100, ""),
		"none saves 2.0%":                   long(250_000, 2, ""),
		"no conversation grew past 100,000": long(90_000, 100, ""),
	} {
		text := rerun(t, policy.Default(), c).Text()
		if !strings.HasPrefix(text, "The bill\n") || !strings.Contains(text, want) || !strings.Contains(text, "short conversations gain nothing") {
			t.Errorf("want %q in\n%s", want, text)
		}
	}
}

func TestUnusedListsOnlyWhatNoConversationUsed(t *testing.T) {
	c := &testbed.Conversation{Context: 10_000}
	attach(c, testbed.Args{"type": "skill_listing", "content": "- idle: " + strings.Repeat("x", 380) + "\n- a bullet: x\n- typed: x\n- called: x\n- kit:one: x\n- kit:two: x\n- box:one\n- mixed:skill: x"})
	attach(c, testbed.Args{"type": "agent_listing_delta", "addedTypes": []string{"Plan", "Explore", "general-purpose"}, "addedLines": []string{"- Plan: x", "- Explore: x", "- general-purpose: x"}})
	attach(c, testbed.Args{"type": "deferred_tools_delta", "addedNames": []string{"CronList", "mcp__my_db__query", "mcp__mute__get", "mcp__busy__get", "mcp__busy__put"}})
	attach(c, testbed.Args{"type": "mcp_instructions_delta", "addedNames": []string{"my.db"}, "addedBlocks": []string{"## my.db"}})
	attach(c.Say("One"), testbed.Args{"type": "prompt_snapshot", "tools": []testbed.Args{{"name": "Workflow"}, {"name": "Write"}}})
	c.Say("Two").Compact().Say("Three")
	other := new(testbed.Conversation).Prompt("<command-name>/typed</command-name>").Call("mcp__busy__get", nil, "", nil).Call("mcp__plugin_mixed_db__get", nil, "", nil)
	other.Call("Skill", testbed.Args{"skill": "called"}, "", nil).Call("Skill", testbed.Args{"skill": "two"}, "", nil).Call("Agent", testbed.Args{"subagent_type": "Explore"}, "", nil)

	r := rerun(t, policy.Default(), c, other)
	var got []string
	for _, u := range r.Unused {
		got = append(got, u.Setting)
	}
	want := `"skillOverrides": {"idle": "user-invocable-only"}
"permissions": {"deny": ["Workflow"]}
"deniedMcpServers": [{"serverName": "my.db"}]
"permissions": {"deny": ["mcp__mute"]}
"permissions": {"deny": ["Agent(Plan)"]}
"enabledPlugins": {"box@MARKETPLACE": false}`
	if strings.Join(got, "\n") != want {
		t.Fatalf("got\n%s", strings.Join(got, "\n"))
	}
	if u := r.Unused[0]; u.Tokens != 96 || !near(u.Share*float64(r.ModelledCost), 96*2*0.1) {
		t.Errorf("two calls before the compaction held %+v", u)
	}
}
