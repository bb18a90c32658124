//go:build unix

package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/e2e"
	"github.com/spillway-hook/spillway/internal/host/claude"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/policy"
)

func TestBadPayloadsChangeNothing(t *testing.T) {
	s := newFakeHost(t)
	whole := s.bash("go test")("PostToolUse", printed(testLog(200)))
	for _, payload := range []string{
		"", "\n", "null", "[]", "\x00\xff", whole[:len(whole)/2], strings.Repeat("[", 5<<20), `{"a":` + strings.Repeat("[", 20<<20),
		`{"hook_event_name":"Tomorrow"}`, `{"hook_event_name":"PreToolUse","tool_name":"Read","tool_input":7}`,
		`{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":null,"tool_response":"text"}`,
		s.bash(strings.Repeat("$(", 300_000))("PreToolUse", ""),
		s.bash("go test")("PostToolUse", printed(strings.Repeat("x\n", claude.MaxEventBytes/2))),
	} {
		if reply := s.send(payload); reply.Exists() {
			t.Errorf("%.60q: %.200s", payload, reply.Raw)
		}
	}
	s.doctorSays("not a whole JSON object")
	s.doctorSays("over 32 MB")
}

func TestAReadOfSomethingThatIsNotAFileIsLeftAlone(t *testing.T) {
	s := newFakeHost(t)
	fifo, sparse := s.Path("pipe.go"), s.Write("sparse.go", largeSource())
	if err := errors.Join(syscall.Mkfifo(fifo, 0o600), os.Symlink("/dev/zero", s.Path("zero.go")), os.Truncate(sparse, 8<<30)); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{fifo, s.Path("zero.go"), "/dev/stdin", sparse, s.Project, s.Path("missing.go")} {
		if reply := s.send(s.file("Read", path)("PreToolUse", "")); reply.Exists() {
			t.Errorf("%s: %s", path, reply.Raw)
		}
	}
}

// leavesAllAlone checks that with nowhere to save a copy or a mark, nothing is shortened.
func (s *fakeHost) leavesAllAlone() {
	s.T.Helper()
	if digest := s.digest(testLog(500)); digest != "" {
		s.T.Errorf("a digest with no copy: %s", digest)
	}
	if reply := s.send(s.file("Read", s.Write("big.go", largeSource()))("PreToolUse", "")); reply.Exists() {
		s.T.Errorf("a limited Read with no guard: %s", reply.Raw)
	}
	s.send(s.bash("make")("PreToolUse", ""))
}

func (s *fakeHost) stillDigests() {
	s.T.Helper()
	log := testLog(500)
	if digest := s.digest(log); !strings.Contains(digest, plantedFailure) || s.Read(savedCopy(digest)) != log {
		s.T.Errorf("digest: %q", digest)
	}
}

func TestATempFolderSwappedForASymlink(t *testing.T) {
	s, elsewhere := newFakeHost(t), t.TempDir()
	if err := os.Symlink(elsewhere, environ.TempRoot(s.Getenv)); err != nil {
		t.Fatal(err)
	}
	s.leavesAllAlone()
	if written, _ := os.ReadDir(elsewhere); len(written) > 0 {
		t.Errorf("it wrote through the link: %v", written)
	}
	s.doctorSays("symbolic link")
}

func TestWithNoHome(t *testing.T) {
	s := newFakeHost(t)
	s.Setenv("HOME", "")
	s.stillDigests()
	s.doctorSays("HOME")
}

func TestMountsThatRefuseWrites(t *testing.T) {
	mounted := func(t *testing.T, mounts func(*fakeHost) []string) *fakeHost {
		s := newFakeHost(t)
		s.under = append([]string{testbed.Need(t, "bwrap"), "--dev-bind", "/", "/"}, mounts(s)...)
		return s
	}
	t.Run("read-only home", func(t *testing.T) {
		s := mounted(t, func(s *fakeHost) []string { return []string{"--ro-bind", s.Home, s.Home} })
		s.stillDigests()
		s.doctorSays("read-only")
	})
	t.Run("full disk", func(t *testing.T) {
		s := mounted(t, func(s *fakeHost) []string {
			return []string{"--size", "4096", "--tmpfs", s.Temp, "sh", "-c",
				`head -c 4096 /dev/zero >"$TMPDIR/full"; exec "$@"`, "sh"}
		})
		s.leavesAllAlone()
		s.doctorSays("disk is full")
	})
	t.Run("full disk in the trap", func(t *testing.T) {
		s := mounted(t, func(s *fakeHost) []string {
			return []string{"--size", "4096", "--tmpfs", filepath.Join(environ.TempRoot(s.Getenv), environ.ProjectSlug(s.Project))}
		})
		s.send(s.bash("make test")("PreToolUse", ""))
		cmd, capture := s.trap("make test", testLog(500))
		if err := cmd.Run(); err != nil || s.Read(capture) != testLog(500) {
			t.Errorf("the output was changed (%v)", err)
		}
		s.doctorSays("no space left")
	})
	t.Run("someone else's temp folder", func(t *testing.T) {
		theirs := "/usr"
		if os.Getuid() == 0 {
			if theirs = t.TempDir(); os.Chown(theirs, 1, 1) != nil {
				t.Fatal("cannot give a folder away")
			}
		}
		s := mounted(t, func(s *fakeHost) []string { return []string{"--bind", theirs, environ.TempRoot(s.Getenv)} })
		s.leavesAllAlone()
		s.doctorSays("belongs to another user")
	})
}

func TestKillingTheTrapLosesNothing(t *testing.T) {
	s, log := newFakeHost(t), testLog(20_000)
	// failed returns all that the model is told once the trap has run for so long.
	failed := func(life time.Duration, meddle func(capture string)) (told string, took time.Duration) {
		event := s.bash("make test")
		s.send(event("PreToolUse", ""))
		cmd, capture := s.trap("make test", log)
		start := time.Now()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		killer := time.AfterFunc(life, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait()
		took = time.Since(start)
		killer.Stop()
		meddle(capture)
		told = s.Read(capture)
		return told + s.send(event("PostToolUseFailure", `,"error":`+e2e.Quote("Exit code 1\n"+told[:min(len(told), 10_000)]))).Get("additionalContext").Str, took
	}
	survives := func(told string) {
		t.Helper()
		if !strings.HasPrefix(told, log) && (savedCopy(told) == "" || s.Read(savedCopy(told)) != log) {
			t.Errorf("the output is lost: %.300q", told)
		}
	}
	// The worst moment is between emptying the capture file and writing the digest.
	told, took := failed(time.Hour, func(capture string) { s.Write(capture, "") })
	survives(told)
	s.doctorSays("stopped before it wrote its digest")
	for i := range 20 {
		told, _ := failed(took*time.Duration(i)/16, func(string) {})
		survives(told)
	}
}

func TestTheTrapLeavesTheUsersOwnFileAlone(t *testing.T) {
	s := newFakeHost(t)
	s.preamble()
	s.send(s.bash("make test")("PreToolUse", ""))
	for _, name := range []string{"build.log", "a/b/c/tasks/x.output"} {
		own, err := os.OpenFile(s.Write(name, testLog(500)), os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			t.Fatal(err)
		}
		cmd, _ := s.trap("make test", "")
		cmd.Stdout = own
		if err := errors.Join(cmd.Run(), own.Close()); err != nil || s.Read(name) != testLog(500) {
			t.Errorf("%s was changed (%v)", name, err)
		}
	}
}

func TestThePreambleInEachShell(t *testing.T) {
	for _, name := range []string{"bash", "zsh"} {
		t.Run(name, func(t *testing.T) {
			s, shell := newFakeHost(t), testbed.Need(t, name)
			odd := s.Path(`it's a \ "$folder"/spillway-hook`)
			s.Run("", "sh", "-c", `mkdir -p "${2%/*}" && cp "$1" "$2"`, "sh", s.hook, odd)
			s.hook = odd
			s.Write(filepath.Join(s.Home, "env.sh"), "export OTHER=kept")
			s.preamble()
			preamble := s.preamble()
			if strings.Count(preamble, "\n") != 2 {
				t.Errorf("the env file must have the other line and one of ours:\n%s", preamble)
			}
			s.Write("test.sh", "#!/bin/sh\ncat <<'END'\n"+testLog(500)+"END\nexit 7\n")
			command := `set -eu; [ "$OTHER" = kept ]; ./test.sh`
			s.send(s.bash(command)("PreToolUse", ""))
			cmd, capture := s.Command(shell, "-c", script(preamble+preamble, command)), s.capture("")
			cmd.Stdout, cmd.Stderr = capture, capture
			_ = cmd.Run()
			got := s.Read(capture.Name())
			if cmd.ProcessState.ExitCode() != 7 || strings.Count(got, "[spillway]") != 1 || !strings.Contains(got, plantedFailure) {
				t.Errorf("%v: %.600s", cmd.ProcessState, got)
			}
		})
	}
}

func TestFiftyHooksAtOnce(t *testing.T) {
	s := newFakeHost(t)
	var all sync.WaitGroup
	for i := range 25 {
		all.Go(func() {
			log := testLog(200 + i)
			if got, _ := os.ReadFile(savedCopy(s.digest(log))); string(got) != log {
				t.Errorf("copy %d is not its output", i)
			}
		})
		path := s.Write(fmt.Sprintf("f%d.go", i), largeSource())
		all.Go(func() { s.send(s.file("Read", path)("PreToolUse", "")) })
	}
	all.Wait()
	for i := range 25 {
		if s.send(s.file("Write", s.Path(fmt.Sprintf("f%d.go", i)))("PreToolUse", "")).Get("permissionDecision").Str != "deny" {
			t.Errorf("the mark on file %d was lost", i)
		}
	}
	entries := 0
	if err := ledger.In(policy.StateDir(s.Getenv)).Scan(time.Time{}, func(ledger.Entry) { entries++ }); err != nil || entries != 25 {
		t.Errorf("%d entries, %v", entries, err)
	}
}

func TestAModelServerThatMisbehaves(t *testing.T) {
	invented := gputest.Raw(http.StatusOK, `{"message":{"content":"made/up.go:7: needle"},"done":true,"done_reason":"stop"}`)
	for name, fault := range map[string]http.HandlerFunc{"hangs": gputest.Hang, "never stops": gputest.Flood, "invents": invented} {
		t.Run(name, func(t *testing.T) {
			s := newFakeHost(t)
			log := gputest.QuietLog()
			_, want, _ := strings.Cut(s.digest(log), "\n")
			server := gputest.StartFake(t, gputest.Script{Reply: func(gputest.Chat) gputest.Answer { return gputest.Answer{Fault: fault} }})
			s.Setenv("SPILLWAY_LOCAL_ENABLED", "")
			s.Setenv("SPILLWAY_LOCAL_BASE_URL", server.URL)
			if _, got, _ := strings.Cut(s.digest(log), "\n"); got != want || len(server.Chats()) != 1 {
				t.Errorf("after %d requests:\n%s\nwant:\n%s", len(server.Chats()), got, want)
			}
			if name == "hangs" {
				s.doctorSays("deadline")
			}
		})
	}
}

func TestAnotherHostsEventLeavesNoTrace(t *testing.T) {
	const start = `"session_id":"theirs","hook_event_name":"SessionStart","source":"startup"`
	const tool = `"session_id":"theirs","hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":"go test"}`
	for name, payload := range map[string]string{
		"Copilot":            `{` + start + `,"timestamp":"2026-01-01T00:00:00Z"}`,
		"Copilot, cut short": `{"timestamp":"2026-01-01T00:00:00Z",` + tool + `,"tool_result":{"text`,
		"Codex":              `{` + start + `,"transcript_path":"/h/.codex/sessions/rollout-2026-theirs.jsonl"}`,
		"Codex, ephemeral":   `{` + start + `,"transcript_path":null}`,
		"Codex's tool":       `{` + tool + `,"turn_id":"t"` + printed(testLog(500)) + `}`,
		"Cursor":             `{` + start + `,"cursor_version":"2.4","transcript_path":"/h/.cursor/theirs.jsonl"}`,
		"Gemini":             `{` + start + `,"transcript_path":"/h/.gemini/tmp/p/chats/session-1.jsonl","timestamp":"2026-01-01T00:00:00Z"}`,
		"Gemini, too large":  `{"timestamp":"2026-01-01T00:00:00Z","tool_response":"` + strings.Repeat("x", claude.MaxEventBytes) + `"}`,
	} {
		s := newFakeHost(t)
		s.Setenv("CLAUDE_CODE_SESSION_ID", "outer")
		s.Setenv("CLAUDE_ENV_FILE", filepath.Join(s.Home, "env.sh"))
		r := s.run(payload)
		inHome, _ := os.ReadDir(s.Home)
		if inTemp, _ := os.ReadDir(s.Temp); r != (testbed.Result{}) || len(inHome)+len(inTemp) > 0 {
			t.Errorf("%s: %+v, and it wrote %v %v", name, r, inHome, inTemp)
		}
	}
}

func TestClaudeCodesOwnEventMayGainAnyField(t *testing.T) {
	s := newFakeHost(t)
	s.Setenv("CLAUDE_CODE_SESSION_ID", "s")
	if !s.send(`{"timestamp":1,"turn_id":"t","session_id":"s","hook_event_name":"SessionStart"}`).Exists() {
		t.Error("it was not served")
	}
}

func TestAnEventEndsWithStatusZero(t *testing.T) {
	const event = `{"session_id":"s","hook_event_name":"SessionStart"}`
	t.Run("nobody reads the reply", func(t *testing.T) {
		s := newFakeHost(t)
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		cmd := s.Command(s.hook)
		cmd.Stdin, cmd.Stdout = strings.NewReader(event), writer
		if err := errors.Join(reader.Close(), cmd.Run(), writer.Close()); err != nil {
			t.Error(err)
		}
	})
	t.Run("a panic while setting up", func(t *testing.T) {
		var stderr strings.Builder
		w := world{stdin: strings.NewReader(event), stderr: &stderr, getenv: func(string) string { panic("out of order") }}
		if serveEvent(w); !strings.Contains(stderr.String(), "out of order") {
			t.Error(stderr.String())
		}
	})
}
