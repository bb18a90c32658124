//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/e2e"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/testbed"
)

// A fakeHost plays Claude Code's part around the built program, for faults that the real one cannot
// be made to meet on cue.
type fakeHost struct {
	*testbed.Bed
	hook  string
	under []string // a program that the hook is run through
	uses  atomic.Int64
}

const plantedFailure = `lease_test.go:88: owner = "", want "node-b"`

func newFakeHost(t testing.TB) *fakeHost {
	return &fakeHost{Bed: testbed.New(t), hook: testbed.Build(t, "cmd/spillway-hook")}
}

// testLog is the output of so many tests, of which one in the middle fails.
func testLog(tests int) string {
	var log strings.Builder
	for i := range tests {
		if i == tests/2 {
			log.WriteString("=== RUN   TestRenew\n    " + plantedFailure + "\n--- FAIL: TestRenew (0.00s)\n")
		}
		fmt.Fprintf(&log, "=== RUN   TestCase%04d\n--- PASS: TestCase%04d (0.0%ds)\n", i, i, i%10)
	}
	return log.String() + "FAIL\nFAIL\texample.com/lease\t0.412s\n"
}

func largeSource() string {
	return "package big\n" + strings.Repeat("\nfunc step(n int) int {\n\tn *= 2\n\tn++\n\treturn n\n}\n", 500)
}

// call returns a maker of the events of one tool use. Further fields are JSON, each after a comma.
func (s *fakeHost) call(tool, input string) func(event, fields string) string {
	use := s.uses.Add(1)
	return func(event, fields string) string {
		return fmt.Sprintf(`{"session_id":"s","cwd":%s,"hook_event_name":%q,"tool_name":%q,"tool_use_id":"u%d","tool_input":%s%s}`,
			e2e.Quote(s.Project), event, tool, use, input, fields)
	}
}

func (s *fakeHost) bash(command string) func(event, fields string) string {
	return s.call("Bash", `{"command":`+e2e.Quote(command)+`}`)
}

func (s *fakeHost) file(tool, path string) func(event, fields string) string {
	return s.call(tool, `{"file_path":`+e2e.Quote(path)+`}`)
}

func printed(stdout string) string { return `,"tool_response":{"stdout":` + e2e.Quote(stdout) + `}` }

func (s *fakeHost) run(stdin string, args ...string) testbed.Result {
	line := slices.Concat(s.under, []string{s.hook}, args)
	return s.Run(stdin, line[0], line[1:]...)
}

// send gives the hook an event and returns the part of its reply that the host acts on.
func (s *fakeHost) send(event string) gjson.Result {
	s.T.Helper()
	r := s.run(event)
	if r.Status != 0 || r.Stdout != "" && !gjson.Valid(r.Stdout) {
		s.T.Errorf("%.300s: status %d\n%.500s\n%.500s", event, r.Status, r.Stdout, r.Stderr)
	}
	return gjson.Get(r.Stdout, "hookSpecificOutput")
}

// digest returns what replaces the output of a successful test run, or "".
func (s *fakeHost) digest(log string) string {
	s.T.Helper()
	return s.send(s.bash("go test -v ./... || true")("PostToolUse", printed(log))).Get("updatedToolOutput.stdout").Str
}

// preamble starts a conversation and returns what the hook wrote to the env file.
func (s *fakeHost) preamble() string {
	s.Setenv("CLAUDE_ENV_FILE", filepath.Join(s.Home, "env.sh"))
	s.Setenv("CLAUDE_CODE_SESSION_ID", "s")
	s.send(`{"session_id":"s","hook_event_name":"SessionStart","source":"startup","cwd":` + e2e.Quote(s.Project) + `}`)
	return s.Read(s.Getenv("CLAUDE_ENV_FILE"))
}

// capture makes a file like the one in which the host collects a command's output.
func (s *fakeHost) capture(content string) *os.File {
	s.T.Helper()
	path := filepath.Join(environ.TempRoot(s.Getenv), "p", "s", "tasks", "b"+strconv.FormatInt(s.uses.Add(1), 10)+".output")
	f, err := os.OpenFile(s.Write(path, content), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		s.T.Fatal(err)
	}
	s.T.Cleanup(func() { _ = f.Close() })
	return f
}

func script(preamble, command string) string {
	return preamble + ": && eval '" + strings.ReplaceAll(command, "'", `'"'"'`) + "' < /dev/null && pwd -P >| /dev/null"
}

// trap prepares the call that the shell makes once a command has failed with this output.
func (s *fakeHost) trap(command, output string) (cmd *exec.Cmd, capture string) {
	line := slices.Concat(s.under, []string{s.hook, "trap", "1"})
	cmd, f := s.Command(line[0], line[1:]...), s.capture(output)
	cmd.Stdin, cmd.Stdout = strings.NewReader(script("", command)), f
	return cmd, f.Name()
}

func savedCopy(text string) string {
	return regexp.MustCompile(`/\S+/spillway/\w+\.log`).FindString(text)
}

func (s *fakeHost) doctorSays(cause string) {
	s.T.Helper()
	if r := s.run("", "doctor"); !strings.Contains(r.Stdout, cause) {
		s.T.Errorf("doctor does not say %q:\n%s%s", cause, r.Stdout, r.Stderr)
	}
}
