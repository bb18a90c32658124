//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/spillway-hook/spillway/internal/e2e"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/policy"
)

// longTalk needs both parts of a record.
func longTalk(s *fakeHost) *testbed.Conversation {
	c := &testbed.Conversation{Cwd: s.Project, Context: 150_000}
	for i := range 8 {
		c.Prompt(fmt.Sprintf("wish %d:%s", i, strings.Repeat(" keep it", 200))).Say("done")
	}
	c.Call("Agent", testbed.Args{"description": "Find the leak"}, "launched", testbed.Args{"isAsync": true, "agentId": "a1"})
	c.Prompt("<task-notification><task-id>a1</task-id>the pool leaks</task-notification>")
	return c.Call("Bash", testbed.Args{"command": "env"}, "KEY=***", testbed.Args{"stdout": "KEY=hunter2"})
}

// compact starts so many hooks at once, and returns all that they tell the model and the user.
func (s *fakeHost) compact(transcript string, hooks int) (notes, notices string) {
	event := `{"session_id":"s","hook_event_name":"SessionStart","source":"compact","cwd":` + e2e.Quote(s.Project) + `,"transcript_path":` + e2e.Quote(transcript) + `}`
	replies := make([]testbed.Result, hooks)
	var all sync.WaitGroup
	for i := range replies {
		all.Go(func() { replies[i] = s.run(event) })
	}
	all.Wait()
	for _, r := range replies {
		note := gjson.Get(r.Stdout, "hookSpecificOutput.additionalContext").Str
		if r.Status != 0 || r.Stderr != "" || len([]rune(note)) > 9500 {
			s.T.Errorf("%+v", r)
		}
		notes, notices = notes+note, notices+gjson.Get(r.Stdout, "systemMessage").Str
	}
	return notes, notices
}

func TestEachPartOfARecordIsDeliveredOnce(t *testing.T) {
	s := newFakeHost(t)
	s.run("", "install", "--no-mcp")
	talk := longTalk(s)
	for round := 1; round <= 2; round++ {
		notes, notices := s.compact(s.File("s", talk), 4)
		for i := range 8 {
			if n := strings.Count(notes, fmt.Sprintf("wish %d:%s", i, strings.Repeat(" keep it", 200))); n != 1 || notices != "" {
				t.Fatalf("wish %d came %d times; %s", i, n, notices)
			}
		}
		past := s.Read(savedCopy(notes))
		if !strings.Contains(past, "KEY=***") || strings.Contains(past, "hunter2") || !strings.Contains(past, "the pool leaks") ||
			!strings.Contains(notes, "] Find the leak") || strings.Contains(notes, "KEY=") || strings.Contains(notes, "pool") {
			t.Errorf("record:\n%s\npast:\n%s", notes, past)
		}
		copies, _ := os.ReadDir(filepath.Dir(savedCopy(notes)))
		ledger := s.Read(filepath.Join(policy.StateDir(s.Getenv), "ledger", time.Now().UTC().Format(time.DateOnly)+".jsonl"))
		if len(copies) != round || strings.Count(ledger, `"compaction":{"tokens":150000,"record":1`) != round {
			t.Errorf("%d copies, and the ledger has\n%s", len(copies), ledger)
		}
		talk.Compact()
	}
}

func TestOneEntryGetsAShorterRecordAndANotice(t *testing.T) {
	s := newFakeHost(t)
	s.Setenv("PATH", filepath.Dir(s.hook)+":"+s.Getenv("PATH"))
	s.run("", "install", "--no-mcp")
	old, _ := sjson.Delete(s.Read(".claude/settings.json"), "hooks.SessionStart.1")
	s.Write(".claude/settings.json", old)
	talk := longTalk(s)
	notes, notices := s.compact(s.File("s", talk), 1)
	if strings.Count(notes, "] wish ") != 8 || !strings.Contains(notices, "doctor --fix") {
		t.Errorf("%s\n%s", notices, notes)
	}
	if _, notices = s.compact(s.File("s", talk.Compact()), 1); notices != "" {
		t.Errorf("again: %s", notices)
	}
	s.doctorSays("half the room")
	s.run("", "doctor", "--fix")
	if notes, _ = s.compact(s.File("s", talk.Compact()), 2); !strings.Contains(notes, "Part 2") {
		t.Errorf("after doctor --fix: %s", notes)
	}
}

func TestCompactionGoesOnWithoutARecord(t *testing.T) {
	for name, transcript := range map[string]func(*fakeHost) string{
		"missing": func(s *fakeHost) string { return s.Path("none.jsonl") },
		"unknown": func(s *fakeHost) string { return s.Write("a.jsonl", "not\nJSON\n") },
		"huge": func(s *fakeHost) string {
			path := s.File("s", longTalk(s))
			if err := os.Truncate(path, 1<<30); err != nil {
				t.Fatal(err)
			}
			return path
		},
		"turned off": func(s *fakeHost) string {
			s.Setenv("SPILLWAY_HOOKS_HANDOVER", "false")
			return s.File("s", longTalk(s))
		},
	} {
		s := newFakeHost(t)
		if notes, _ := s.compact(transcript(s), 2); !strings.HasPrefix(notes, "[spillway] Long logs") || strings.Contains(notes, "\n") {
			t.Errorf("%s: %.300s", name, notes)
		}
	}
}

func TestHandoverPrintsTheRecord(t *testing.T) {
	s := newFakeHost(t)
	if r := s.run("", "handover", s.File("s", longTalk(s))); strings.Count(r.Stdout, "] wish ") != 8 || !strings.Contains(s.Read(savedCopy(r.Stdout)), "KEY=***") {
		t.Errorf("%+v", r)
	}
	if r := s.run("", "handover", s.Write("notes.txt", "some notes\n")); r.Status != 1 || !strings.Contains(r.Stderr, "is this a Claude Code transcript?") {
		t.Errorf("%+v", r)
	}
}
