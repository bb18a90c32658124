//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/e2e"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/policy"
)

// A trial prepares one process to time, and returns a check of what it did.
type trial func(s *fakeHost) (cmd *exec.Cmd, worked func() bool)

// answers is the trial of one event, whose reply must hold want or, if that is empty, be empty.
func answers(want string, event func(*fakeHost) string) trial {
	return func(s *fakeHost) (*exec.Cmd, func() bool) {
		var reply bytes.Buffer
		cmd := s.Command(s.hook)
		cmd.Stdin, cmd.Stdout = strings.NewReader(event(s)), &reply
		return cmd, func() bool { return strings.Contains(reply.String(), want) && (want != "" || reply.Len() == 0) }
	}
}

// throughShell runs a trial by the line that install registers, as the host does.
func throughShell(t trial) trial {
	return func(s *fakeHost) (*exec.Cmd, func() bool) {
		direct, worked := t(s)
		cmd := s.Command("/bin/sh", "-c", gjson.Get(s.Read(".claude/settings.json"), "hooks.PreToolUse.0.hooks.0.command").Str)
		cmd.Stdin, cmd.Stdout = direct.Stdin, direct.Stdout
		return cmd, worked
	}
}

// BenchmarkHook times whole hook processes. Each figure is the median time over that of an empty Go
// program run in turn with it: for a new user, one with a million ledger entries and 10,000 saved
// copies, and one whose policy file sets every key. No model server is running.
func BenchmarkHook(b *testing.B) {
	log := testLog(1000)[:50<<10] + "\nFAIL\n"
	before := answers("", func(s *fakeHost) string { return s.bash("cd sub && git status --short")("PreToolUse", "") })
	trials := []struct {
		name string
		trial
	}{
		{"alone/before-Bash", before},
		{"alone/after-Bash", answers("", func(s *fakeHost) string {
			return s.bash("go test ./...")("PostToolUse", printed(testLog(10)))
		})},
		{"alone/before-Read", answers("", func(s *fakeHost) string { return s.file("Read", s.Path("small.go"))("PreToolUse", "") })},
		{"alone/after-Read", answers("", func(s *fakeHost) string {
			return s.file("Read", s.Path("small.go"))("PostToolUse", `,"tool_response":{"file":{"content":`+e2e.Quote(largeSource()[:8000])+`}}`)
		})},
		{"alone/with-its-shell", throughShell(before)},
		{"digest/success", answers("node-b", func(s *fakeHost) string {
			return s.bash(fmt.Sprintf("go test -v ./p%d || true", s.uses.Load()))("PostToolUse", printed(log))
		})},
		{"digest/failure", func(s *fakeHost) (*exec.Cmd, func() bool) {
			event := s.bash("go test -v")
			s.send(event("PreToolUse", ""))
			cmd, capture := s.trap("go test -v", log)
			return cmd, func() bool {
				digest := s.Read(capture)
				s.send(event("PostToolUseFailure", `,"error":`+e2e.Quote("Exit code 1\n"+digest)))
				return strings.HasPrefix(digest, "[spillway]")
			}
		}},
	}
	users := map[string]*fakeHost{"new": speedHost(b), "heavy": speedHost(b), "policy": speedHost(b)}
	users["policy"].Write(policy.UserFile(users["policy"].Getenv), users["policy"].Read(filepath.Join(testbed.Root(), "spillway.toml.example")))
	loadUp(users["heavy"])
	empty := users["new"].EmptyProgram()
	for _, t := range trials {
		b.Run(t.name, func(b *testing.B) {
			times := map[string][]time.Duration{}
			for b.Loop() {
				for name, s := range users {
					base := s.Command(empty)
					base.Stdin, base.Stdout = strings.NewReader(""), new(bytes.Buffer)
					times["empty"] = append(times["empty"], timed(b, base))
					cmd, worked := t.trial(s)
					if times[name] = append(times[name], timed(b, cmd)); !worked() {
						b.Fatal("the hook did not do what is being timed")
					}
				}
			}
			for name := range users {
				b.ReportMetric(median(times[name])/median(times["empty"]), name+"/empty")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func speedHost(b *testing.B) *fakeHost {
	s := newFakeHost(b)
	s.Setenv("PATH", filepath.Dir(s.hook)+":"+s.Getenv("PATH"))
	s.Setenv("CLAUDE_PROJECT_DIR", s.Project)
	s.Setenv("SPILLWAY_LOCAL_ENABLED", "")
	s.Setenv("SPILLWAY_LOCAL_BASE_URL", "http://"+gputest.FreeAddress(b))
	s.Write("small.go", largeSource()[:8000])
	s.run("", "install", "--no-mcp")
	s.preamble()
	return s
}

func loadUp(s *fakeHost) {
	now := time.Now().UTC()
	entry := `{"v":1,"time":"` + now.Format(time.RFC3339) + `","saving":{"kind":"digest","source":50000,"host":10000,"shown":400}}` + "\n"
	s.Write(filepath.Join(policy.StateDir(s.Getenv), "ledger", now.Format(time.DateOnly)+".jsonl"), strings.Repeat(entry, 1_000_000))
	for i := range 10_000 {
		s.Write(filepath.Join(environ.TempRoot(s.Getenv), environ.ProjectSlug(s.Project), "s", "spillway", fmt.Sprintf("%08x.log", i)), "output")
	}
	syscall.Sync()
}

func timed(b *testing.B, cmd *exec.Cmd) time.Duration {
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatal(err)
	}
	return time.Since(start)
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2])
}
