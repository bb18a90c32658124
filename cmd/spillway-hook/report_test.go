package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/policy"
)

func TestReportCommands(t *testing.T) {
	bed := testbed.New(t)
	for _, e := range []ledger.Entry{
		{Time: time.Now(), Project: bed.Project, Session: "new", Saving: &ledger.Saving{Kind: ledger.View, Host: 30_000, Shown: 9000}},
		{Time: time.Now().AddDate(0, 0, -9), Project: "/web", Session: "old", Fetch: &ledger.Fetch{Kind: ledger.View, Chars: 25_000}},
	} {
		if err := ledger.In(policy.StateDir(bed.Getenv)).Append(e); err != nil {
			t.Fatal(err)
		}
	}
	old := bed.File("old", (&testbed.Conversation{Cwd: bed.Project}).Prompt("Long ago"))
	if err := os.Chtimes(old, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	bed.File("new", (&testbed.Conversation{Cwd: bed.Project}).Prompt("First").Bash("make", "built\nit").Prompt("Second"))
	bed.Write("notes.txt", "not a transcript\n")

	for _, c := range []struct{ line, stdin, out, err string }{
		{line: "stats", out: "-4,000"},
		{line: "stats --json --days 2", out: `"net_chars": 21000`},
		{line: "stats --project . --json", out: `"net_chars": 21000`},
		{line: "stats --html", out: "<!doctype html>"},
		{line: "stats --html page.html"},
		{line: "stats page.html", err: "unexpected argument"},
		{line: "stats --html --json", err: "choose one"},
		{line: "stats --days -1", err: "positive"},
		{line: "statusline", stdin: `{"session_id": "old", "model": {}}`, out: "spillway -25k chars net\n"},
		{line: "statusline", stdin: "not JSON", out: " today\n"},
		{line: "health", out: "2 turns"},
		{line: "health --json ol", out: `"turns": 1`},
		{line: "health notes.txt", err: "is this a Claude Code transcript?"},
		{line: "health gone", err: `the newest are "new", "old"`},
		{line: "health .", err: "not a regular file"},
		{line: "transcript " + old, out: "## 1 user\n> Long ago\n"},
		{line: "transcript --last 1", out: "## 4 user\n> Second\n"},
		{line: "transcript --timeline --role user,tool --search it", out: "- 3 result `built it`\n"},
		{line: "transcript --step 3", out: "```\nbuilt\nit\n```\n"},
		{line: "transcript --step 99", err: "no step matches"},
		{line: "transcript --role robot", err: "use user, assistant, tool or system"},
		{line: "replay", out: "2 transcripts: 1 tool result, 8 characters"},
		{line: "replay --json", out: `"tool_result_chars": 8,`},
		{line: "replay --json --budget 250k", out: "\"budget\": {\n    \"tokens\": 250000,\n    \"cost_share_low\": 0,"},
		{line: "replay --budget lots", err: "such as 200000 or 200k"},
		{line: "replay --budget 200", err: "cannot compact below about 67,000"},
		{line: "replay gone", err: "give a transcript or a folder"},
		{line: "replay .", err: "no transcripts"},
		{line: "replay notes.txt", err: "is this a Claude Code transcript?"},
	} {
		got := bed.Hook(c.stdin, strings.Fields(c.line)...)
		if !strings.Contains(got.Stdout, c.out) || !strings.Contains(got.Stderr, c.err) || (got.Status == 0) != (c.err == "") || c.err == "" && got.Stderr != "" {
			t.Errorf("%s: %+v", c.line, got)
		}
	}
	if page := bed.Read("page.html"); !strings.Contains(page, "-4k") {
		t.Errorf("the page is %s", page)
	}
	bed.Setenv("CLAUDE_CODE_SESSION_ID", "old")
	if got := bed.Hook("", "transcript"); !strings.Contains(got.Stdout, "Long ago") {
		t.Errorf("run from a conversation: %+v", got)
	}
}

func TestReplayWithNoPastConversations(t *testing.T) {
	bed := testbed.New(t)
	for range 2 { // with no folder, then with a conversation in which nothing was said
		if got := bed.Hook("", "replay"); got.Status != 0 || !strings.Contains(got.Stdout, "no past conversations") {
			t.Errorf("got %+v", got)
		}
		if got := bed.Hook("", "replay", "--json"); got.Status != 0 || !strings.Contains(got.Stdout, `"shortened": [],`) {
			t.Errorf("got %+v", got)
		}
		bed.File("empty", (&testbed.Conversation{Cwd: bed.Project}).Line(`{"type":"mode"}`))
	}
}

func TestProgressBarShowsOnlyInALongRun(t *testing.T) {
	var out strings.Builder
	var clock time.Time
	bar := progressBar{out: &out, now: func() time.Time { return clock }}
	bar.draw(1e6, 9e6)
	if bar.erase(); out.Len() > 0 {
		t.Errorf("a short run drew %q", &out)
	}
	clock = clock.Add(time.Second)
	bar.draw(3e6, 9e6)
	bar.draw(4e6, 9e6)
	bar.erase()
	line := "Replaying [##########                    ]  33% of 9 MB"
	if want := fmt.Sprintf("\r%s\r%*s\r", line, len(line), ""); out.String() != want {
		t.Errorf("got %q", &out)
	}
}
