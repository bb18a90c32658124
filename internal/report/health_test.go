package report

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/txt"
)

func check(t *testing.T, c *testbed.Conversation) Health {
	t.Helper()
	h, err := Check(c.Reader())
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestHealthFollowsTheContext(t *testing.T) {
	c := &testbed.Conversation{Context: 20_000}
	verdict := func(want string) Health {
		t.Helper()
		h := check(t, c)
		if h.Verdict != want || (len(h.Advice) == 0) != (want == Healthy) {
			t.Errorf("want %s:\n%s", want, h.Text())
		}
		return h
	}
	c.Prompt("Fix it").Bash("make", "Exit code 2").Prompt("<task-notification>done").Line("not JSON")
	verdict(Healthy)

	c.Agent, c.Context = "helper", 190_000
	c.Prompt("A brief").Bash("cat big", strings.Repeat("x", 90_000))
	c.Agent, c.Context = "", 30_000
	verdict(Healthy)

	c.Bash("git diff", strings.Repeat("é", 25_000))
	if h := verdict(Watch); h.Heaviest[0] != (Result{10, "Bash", "git diff", 25_000, true}) {
		t.Errorf("got %+v", h.Heaviest)
	}
	c.Context = 170_000
	c.Say("Still going")
	verdict(Critical)

	c.Compact().Prompt(strings.Repeat("word ", 420))
	wantAll(t, verdict(Healthy).Text(), "about 1,000 tokens, estimated", "git diff (compacted away)")
	c.Context = 15_000
	c.Say("Done")
	wantAll(t, verdict(Healthy).Text(), "2 turns, 4 model calls, 1 compaction", "15,000 tokens at the last call, 170,000 at most",
		"25,011 characters from 2 calls, 1 error", "No polling loops")
}

func TestHealthFindsPolling(t *testing.T) {
	edit := testbed.Args{"file_path": "a.go"}
	for name, c := range map[string]struct {
		round func(c *testbed.Conversation, i int)
		loop  bool
	}{
		"a task's output": {func(c *testbed.Conversation, i int) { c.Read("/tmp/tasks/b1.output", fmt.Sprint(i)) }, true},
		"longer sleeps": {func(c *testbed.Conversation, i int) {
			c.Bash(fmt.Sprint("sleep ", 5*i, " && gh run view"), fmt.Sprint(i))
		}, true},
		"the same answer": {func(c *testbed.Conversation, i int) { c.Bash("gh pr checks", "pending").Bash("date", fmt.Sprint(i)) }, true},
		"new answers":     {func(c *testbed.Conversation, i int) { c.Bash("make", fmt.Sprint(i)) }, false},
		"edit and test":   {func(c *testbed.Conversation, _ int) { c.Call("Edit", edit, "ok", nil).Bash("make", "ok") }, false},
		"asked each time": {func(c *testbed.Conversation, _ int) { c.Prompt("Now?").Bash("gh pr checks", "pending") }, false},
		"paging": {func(c *testbed.Conversation, i int) {
			c.Call("Read", testbed.Args{"file_path": "b1.output", "offset": i}, "ok", nil)
		}, false},
	} {
		talk := new(testbed.Conversation).Prompt("Go")
		for i := range 4 {
			c.round(talk, i)
		}
		h := check(t, talk)
		if found := len(h.Loops) == 1 && h.Loops[0].Calls == 4 && h.Verdict == Watch; found != c.loop || !c.loop && len(h.Loops) > 0 {
			t.Errorf("%s:\n%s", name, h.Text())
		}
	}
}

func TestHealthKeepsTextAsText(t *testing.T) {
	c := new(testbed.Conversation).Record("system", testbed.Args{"sessionId": hostile})
	for range 3 {
		c.Call(hostile, testbed.Args{"command": hostile}, "same", nil).Record("system", testbed.Args{"sessionId": hostile})
	}
	if got := check(t, c).Text(); strings.ContainsFunc(got, txt.Controls) || strings.Contains(got, "\n\"'") {
		t.Errorf("got %q", got)
	}
	if _, err := Check(strings.NewReader("{}\n")); !errors.Is(err, transcript.ErrNoSteps) {
		t.Errorf("got %v", err)
	}
}

func TestHealthJudgesByTheWindow(t *testing.T) {
	for _, c := range []struct {
		model   string
		tokens  int
		verdict string
	}{
		{"claude-opus-5-6", 170_000, Healthy}, {"claude-opus-5-6", 500_000, Watch}, {"claude-opus-5-6", 800_000, Critical},
		{"claude-haiku-4-5", 170_000, Critical}, {"claude-sonnet-4-20250514", 170_000, Critical}, {"claude-sonnet-4-5", 250_000, Healthy},
	} {
		message := testbed.Args{"model": c.model, "usage": testbed.Args{"input_tokens": c.tokens}}
		if h := check(t, new(testbed.Conversation).Record("assistant", testbed.Args{"message": message})); h.Verdict != c.verdict {
			t.Errorf("%+v:\n%s", c, h.Text())
		}
	}
}
