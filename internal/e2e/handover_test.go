//go:build real

package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	window = 100_000 // the least that the host accepts; it compacts about 33,000 tokens below

	firstPrompt = "Port the lease store, and keep the wire format."
	midTurn     = "Leave the vendor folder alone."
	answer      = "Use sqlite, in WAL mode"
	failing     = "ls no-such-folder"
	skillRule   = "NEVER reorder the migrations."
	recordStart = "Exact record of the conversation"
)

// compacting returns a user whose Claude Code compacts early, and who answers the model's question.
func compacting(t *testing.T) *Claude {
	c := New(t)
	c.Metered = true
	reply := c.Write(filepath.Join(c.Home, "answer.json"), `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow",`+
		`"updatedInput":{`+question+`,"answers":{"Which store?":"`+answer+`"}}}}`)
	c.Write(filepath.Join(c.Home, ".claude", "settings.json"), fmt.Sprintf(`{"autoCompactWindow":%d,"hooks":{"PreToolUse":`+
		`[{"matcher":"AskUserQuestion","hooks":[{"type":"command","command":%s}]}]}}`, window, Quote("cat "+reply)))
	return c
}

const question = `"questions":[{"question":"Which store?","header":"Store","multiSelect":false,` +
	`"options":[{"label":"a","description":"a"},{"label":"b","description":"b"}]}]`

// filling is n commands of 7,000 tokens each, whose output Spillway leaves alone.
func filling(n int) (steps []Step) {
	for i := range n {
		steps = append(steps, Bash(fmt.Sprintf("seq %d %d", 100_000+i*4000, 103_999+i*4000)))
	}
	return steps
}

func holdsOnce(t *testing.T, request string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if n := strings.Count(request, text); n != 1 {
			t.Errorf("%q is in the request %d times:\n%s", text, n, request[max(0, strings.Index(request, recordStart)):])
		}
	}
}

func TestTheRecordOutlivesCompactions(t *testing.T) {
	t.Parallel()
	c := compacting(t)
	c.Install()
	c.Write(".claude/skills/port/SKILL.md", "---\nname: port\ndescription: Port a store\n---\n"+skillRule+"\n"+
		strings.Repeat("Work through the tables in turn.\n", 900)+"You MUST keep the last table.\n")
	kept := []string{recordStart, firstPrompt, midTurn, answer, failing, skillRule, "You MUST keep the last table."}
	flags := append([]string{"--permission-prompt-tool", "stdio"}, Allow("Bash(seq:*)", "Bash(sleep:*)", "Skill")...)

	long := &Script{Prompt: firstPrompt, Steps: append([]Step{
		Call("Skill", `{"skill":"port"}`), Call("AskUserQuestion", "{"+question+"}"),
		Bash("seq -f 'the lease lasts %g seconds' 41 41"), Bash(failing),
		Then(func([]Result) Step { c.Type(midTurn); return Bash("sleep 1") }),
	}, filling(17)...)}
	session := c.Converse(flags, long).Session
	if long.Summaries < 3 || slices.Max(long.Sizes) > window-33_000 {
		t.Fatalf("%d compactions, with requests of %v tokens", long.Summaries, long.Sizes)
	}
	holdsOnce(t, long.Last, kept...)
	if strings.Contains(long.Last, "41 seconds") {
		t.Error("the record quotes a command's output")
	}

	resume := []string{"--resume", session}
	resumed := &Script{}
	c.Drive(resume, resumed)
	holdsOnce(t, resumed.Last, kept...)

	past := func(s *Script) string { return regexp.MustCompile(`/\S+/spillway/\w+\.log`).FindString(s.Last) }
	after, cleared := &Script{Prompt: "How long is a lease?"}, &Script{Prompt: "Something new."}
	after.Steps = []Step{
		Then(func([]Result) Step { return Bash("grep 'lease lasts' " + past(after)) }),
		Then(func([]Result) Step { return Read(past(after), `"offset":1`, `"limit":5`) }),
	}
	out := c.Converse(resume, &Script{Prompt: "/compact"}, after, &Script{Prompt: "/clear"}, cleared)
	holdsOnce(t, after.Last, append(kept, resumed.Prompt)...)
	has(t, after.Results[0].Text, "41 seconds")
	has(t, after.Results[1].Text, firstPrompt)
	if len(out.Denied) > 0 || past(after) == past(long) {
		t.Errorf("denied %v; the past is %s", out.Denied, past(after))
	}
	for _, text := range kept {
		if strings.Contains(cleared.Last, text) || cleared.Last == "" {
			t.Errorf("%q outlived /clear", text)
		}
	}
}

func TestASubagentGetsItsOwnRecord(t *testing.T) {
	t.Parallel()
	c := compacting(t)
	c.Install()
	sub := &Script{Prompt: "Count the leases.", Steps: filling(9)}
	c.Drive(Allow("Bash"), &Script{Prompt: firstPrompt, Steps: []Step{Agent(sub)}}, sub)
	if c.Version == Pinned { // older ones do not say which agent compacted
		holdsOnce(t, sub.Last, recordStart, "[brief L2] "+sub.Prompt)
	}
	if sub.Summaries == 0 || strings.Contains(sub.Last, firstPrompt) {
		t.Errorf("after %d compactions: %s", sub.Summaries, sub.Last)
	}
}

func TestALongRecordArrivesWholeAndInOrder(t *testing.T) {
	for name, register := range map[string]func(*Claude){
		"settings":            func(c *Claude) { c.Install() },
		"settings and plugin": func(c *Claude) { c.Install("--scope", "user"); addPlugin(c) },
	} {
		t.Run(name, func(t *testing.T) {
			c := compacting(t)
			register(c)
			var turns []*Script
			var said []string
			for i := range 9 {
				said = append(said, fmt.Sprintf("Wish %d:%s", i, strings.Repeat(" keep it", 220)))
				turns = append(turns, &Script{Prompt: said[i]})
			}
			last := &Script{Prompt: "Go on."}
			c.Converse(nil, append(turns, &Script{Prompt: "/compact"}, last)...)
			holdsOnce(t, last.Last, append(said, recordStart, "Part 2")...)
			if strings.Index(last.Last, said[0]) > strings.Index(last.Last, said[8]) {
				t.Error("the second part came first")
			}
		})
	}
}
