package claude

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/state/saved"
	"github.com/spillway-hook/spillway/policy"
)

// A session sends events to Serve, in a home of its own.
type session struct {
	*testing.T
	env   map[string]string
	now   time.Time
	state state.Store
}

func newSession(t *testing.T) *session {
	s := &session{T: t, now: time.Now(), env: map[string]string{"HOME": t.TempDir(), "TMPDIR": t.TempDir(), "CLAUDE_PROJECT_DIR": t.TempDir()}}
	s.state = state.Open(environ.TempRoot(s.getenv), "s").Store
	return s
}

func (s *session) getenv(name string) string { return s.env[name] }

// send returns the reply to an event with these fields.
func (s *session) send(fields string) gjson.Result {
	s.Helper()
	var out strings.Builder
	err := Serve(s.Context(), hooks.Process{
		Stdin: strings.NewReader(`{"session_id":"s",` + fields + `}`), Stdout: &out, Getenv: s.getenv,
		Now: func() time.Time { return s.now }, Greeting: func(policy.Loaded) string { return "" },
	})
	if err != nil || out.Len() > 0 && !gjson.Valid(out.String()) {
		s.Fatalf("%v: %s", err, &out)
	}
	return gjson.Parse(out.String())
}

func (s *session) beforeBash(input string) {
	s.Helper()
	s.send(`"hook_event_name":"PreToolUse","tool_name":"Bash","tool_use_id":"u","tool_input":` + input)
}

func (s *session) hasTicket(command string) bool {
	_, ok := findTicket(s.state, command, s.now)
	return ok
}

func TestTheTrapNeedsAFreshTicket(t *testing.T) {
	s := newSession(t)
	if s.hasTicket("make test") {
		t.Error("a command that the user typed has a ticket")
	}
	if s.beforeBash(`{"command":"make test 2>nul"}`); !s.hasTicket("make test 2>/dev/null") {
		t.Error("the host's respelling loses the ticket")
	}
	if s.now = s.now.Add(2 * time.Hour); s.hasTicket("make test 2>nul") {
		t.Error("a stale ticket counts")
	}
	s.beforeBash(`{"command":"make"}`)
	if s.beforeBash(`{"command":"make","run_in_background":true}`); s.hasTicket("make") {
		t.Error("a background command can use the ticket of an interrupted one")
	}
}

func TestAStaleReceiptDoesNotSpeakForALaterRun(t *testing.T) {
	s := newSession(t)
	path, err := saved.Folder{Root: environ.TempRoot(s.getenv), Project: "p", Session: "s"}.NewPath()
	if err = errors.Join(err, leaveReceipt(s.state, "make", host.Digest{Copy: path})); err != nil {
		t.Fatal(err)
	}
	const failure = `"hook_event_name":"PostToolUseFailure","tool_name":"Bash","tool_input":{"command":"make"},"error":"Exit code 2`
	if reply := s.send(failure + `\nNo rule to make target"`); reply.Exists() {
		t.Error(reply)
	}
	if err := leaveReceipt(s.state, "make", host.Digest{Copy: path}); err != nil {
		t.Fatal(err)
	}
	if reply := s.send(failure + `"`); !strings.Contains(reply.Get("hookSpecificOutput.additionalContext").Str, path) {
		t.Errorf("output that the trap removed is not pointed to: %s", reply)
	}
}

func TestRepliesKeepUnknownFields(t *testing.T) {
	bash := event{name: postToolUse, tool: "Bash", response: gjson.Parse(`{"new":[1],"stdout":"x","persistedOutputPath":"p","persistedOutputSize":9}`)}
	read := event{name: preToolUse, tool: "Read", input: gjson.Parse(`{"file_path":"f","new":true}`)}
	gotBash, _ := bash.reply(host.Decision{Replace: new("<digest>")})
	gotRead, _ := read.reply(host.Decision{Limit: 7})
	nothing, _ := read.reply(host.Decision{})
	if gjson.GetBytes(gotBash, "hookSpecificOutput.updatedToolOutput").Raw != `{"new":[1],"stdout":"<digest>"}` ||
		string(gotRead) != `{"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":{"file_path":"f","new":true,"limit":7}}}`+"\n" || nothing != nil {
		t.Errorf("%s%s%s", gotBash, gotRead, nothing)
	}
}

// No event makes a hook allow a call or touch a command.
func FuzzEvent(f *testing.F) {
	f.Add(`"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"make | tail"}`)
	f.Add(`"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":"make"},"tool_response":{"stdout":"` + strings.Repeat(`ok  \tpkg\t0.1s\n`, 400) + `"}`)
	f.Add(`"hook_event_name":"PostToolUseFailure","tool_name":"Bash","error":"[spillway] /spillway/00000000.log"`)
	f.Fuzz(func(t *testing.T, fields string) {
		reply := newSession(t).send(fields).Get("hookSpecificOutput")
		if reply.Get("permissionDecision").Str == "allow" || reply.Get("updatedInput.command").Exists() && !reply.Get("updatedInput.limit").Exists() {
			t.Error(reply)
		}
	})
}
