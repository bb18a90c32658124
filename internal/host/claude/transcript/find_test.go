package transcript_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/testbed"
)

func TestFindStaysInTheProject(t *testing.T) {
	bed := testbed.New(t)
	project := bed.Path("a-b")
	file := func(id, cwd string, age time.Duration) string {
		path := bed.File(id, (&testbed.Conversation{Cwd: cwd}).Prompt("hi"))
		if err := os.Chtimes(path, time.Time{}, time.Now().Add(-age)); err != nil {
			t.Fatal(err)
		}
		return path
	}
	old, latest := file("abc1", project, 3*time.Hour), file("abc2", project, time.Hour)
	worktree := file("tree", filepath.Join(project, ".claude", "worktrees", "fix"), 2*time.Hour)
	agent := bed.Write(filepath.Join(strings.TrimSuffix(old, ".jsonl"), "subagents", "agent-77.jsonl"), "{}")
	sameSlug, longerName := file("twin", bed.Path("a/b"), 0), file("next", bed.Path("a-b-c"), 0)
	_ = os.Symlink(longerName, filepath.Join(filepath.Dir(old), "link.jsonl")) // needs a privilege on Windows

	list := transcript.List(transcript.Root(bed.Getenv), project)
	for name, want := range map[string]string{"": latest, "latest": latest, "abc1": old, old: old, "tr": worktree, "77": agent, agent: agent} {
		if got, err := transcript.Find(list, name); got != want {
			t.Errorf("Find(%q) = %q, %v; want %q", name, got, err, want)
		}
	}
	climbing := filepath.Join("..", filepath.Base(filepath.Dir(longerName)), "next")
	for _, name := range []string{"abc", "twin", sameSlug, "next", longerName, "link", climbing, "*", bed.Write("notes.jsonl", "{}")} {
		if got, err := transcript.Find(list, name); err == nil {
			t.Errorf("Find(%q) = %q", name, got)
		}
	}
}
