package hooks

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/session"
	"github.com/spillway-hook/spillway/internal/transcript"
	"github.com/spillway-hook/spillway/policy"
)

// A talk plays the host's part in one conversation.
type talk struct {
	*testing.T
	Engine
	world   *Memory
	agent   string
	records []transcript.Record
	entries []ledger.Entry
}

const bigFile = "/app/big.go"

func newTalk(t *testing.T) *talk {
	var src strings.Builder
	src.WriteString("package big\n")
	for i := range 600 {
		fmt.Fprintf(&src, "\nfunc Step%d(n int) int {\n\ttotal := n * %d\n\treturn total\n}\n", i, i)
	}
	c := &talk{T: t, world: &Memory{Files: map[string][]byte{bigFile: []byte(src.String())}, Ended: map[string]bool{}}}
	c.world.Conversation = func() []transcript.Record { return c.records }
	c.Engine = Engine{Policy: policy.Default(), Project: "/app", Session: session.InMemory(), World: c.world, Now: time.Unix(1e9, 0)}
	return c
}

func quote(s string) string {
	text, _ := json.Marshal(s)
	return string(text)
}

func passes(n int) string {
	var log strings.Builder
	for i := range n {
		fmt.Fprintf(&log, "=== RUN   TestCase%04d\n--- PASS: TestCase%04d (0.00s)\n", i, i)
	}
	return log.String()
}

// use starts a tool call, which enters the transcript.
func (c *talk) use(tool, input string) Event {
	id := fmt.Sprint("use", len(c.records))
	record, _ := transcript.Parse(fmt.Appendf(nil,
		`{"type":"assistant","message":{"role":"assistant","content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]}}`, id, tool, input))
	c.records = append(c.records, record)
	return Event{Tool: tool, UseID: id, Input: gjson.Parse(input), AgentID: c.agent, AgentType: c.agent, Cwd: "/app"}
}

func (c *talk) send(name string, e Event) Decision {
	c.Helper()
	e.Name = name
	d, err := c.Handle(c.Context(), e)
	if err != nil {
		c.Fatal(err)
	}
	c.entries = append(c.entries, d.Entries...)
	return d
}

// bash reports whether a successful command's output was replaced.
func (c *talk) bash(command, stdout string) bool {
	c.Helper()
	e := c.use("Bash", `{"command":`+quote(command)+`}`)
	c.send(PreToolUse, e)
	e.Response = gjson.Parse(`{"stdout":` + quote(stdout) + `}`)
	return c.send(PostToolUse, e).Output != nil
}

// read reports whether a Read was limited. A limit of 0 asks for the whole file.
func (c *talk) read(path string, offset, limit int) bool {
	c.Helper()
	input := func() string {
		if limit == 0 {
			return `{"file_path":` + quote(path) + `}`
		}
		return fmt.Sprintf(`{"file_path":%q,"offset":%d,"limit":%d}`, path, offset, limit)
	}
	e := c.use("Read", input())
	pre := c.send(PreToolUse, e)
	limit = max(limit, pre.Limit)
	lines := strings.Split(string(c.world.Files[path]), "\n")
	got := lines[offset-1:]
	if limit > 0 {
		got = got[:min(limit, len(got))]
	}
	e.Input = gjson.Parse(input())
	e.Response = gjson.Parse(fmt.Sprintf(`{"type":"text","file":{"content":%s,"startLine":%d,"numLines":%d,"totalLines":%d}}`,
		quote(strings.Join(got, "\n")), offset, len(got), len(lines)))
	c.send(PostToolUse, e)
	return pre.Limit > 0
}

func (c *talk) mayWrite() bool {
	return c.send(PreToolUse, Event{Tool: "Write", AgentID: c.agent, Input: gjson.Parse(`{"file_path":` + quote(bigFile) + `}`)}).Permission == ""
}

func (c *talk) trapped(command string, size int) bool {
	c.Helper()
	out := passes(size) + "--- FAIL: TestLast (0.00s)\nFAIL\n"
	digest, _, err := c.Trapped(c.Context(), command, 1, strings.NewReader(out), int64(len(out)))
	if err != nil {
		c.Fatal(err)
	}
	return digest != ""
}

func (c *talk) count(match func(ledger.Entry) bool) (n int) {
	for _, e := range c.entries {
		if match(e) {
			n++
		}
	}
	return n
}

func isBackoff(e ledger.Entry) bool { return e.Backoff != nil }

func TestWriteIsGuardedUntilEveryLineHasBeenSeen(t *testing.T) {
	c := newTalk(t)
	if !c.mayWrite() || !c.read(bigFile, 1, 0) || c.mayWrite() {
		t.Fatal("a view must start the guard")
	}
	c.Policy.Hooks.Enabled = false
	if c.read(bigFile, 1, 1500); c.mayWrite() {
		t.Error("half of the file, or a change of policy, lifts the guard")
	}
	if c.read(bigFile, 1501, 2000); !c.mayWrite() {
		t.Error("slices that cover the file do not lift the guard")
	}
}

func TestClearAndCompactForgetOnlyTheirOwnAgent(t *testing.T) {
	for _, source := range []string{"clear", "compact", "resume"} {
		c := newTalk(t)
		c.read(bigFile, 1, 0)
		c.agent = "helper"
		c.read(bigFile, 1, 0)
		c.send(SessionStart, Event{Source: source})
		if c.mayWrite() {
			t.Errorf("%s lifts a subagent's guard", source)
		}
		if c.agent = ""; c.read(bigFile, 1, 0) == (source == "resume") {
			t.Errorf("wrong state after %s", source)
		}
	}
}

func TestPolicyListsAndSwitches(t *testing.T) {
	for name, c := range map[string]struct {
		change       func(*policy.Policy)
		digest, view bool
	}{
		"default":   {func(*policy.Policy) {}, true, true},
		"off":       {func(p *policy.Policy) { p.Hooks.Enabled = false }, false, false},
		"bash off":  {func(p *policy.Policy) { p.Bash.Enabled = false }, false, true},
		"never":     {func(p *policy.Policy) { p.Bash.Never, p.Read.Never = []string{"go test"}, []string{"*.go", "*.log"} }, false, false},
		"exempt":    {func(p *policy.Policy) { p.Read.ExemptAgents = []string{"reviewer"} }, true, false},
		"too small": {func(p *policy.Policy) { p.Read.MinBytes = 1 << 20 }, true, false},
	} {
		talk := newTalk(t)
		talk.agent, talk.world.Files["/app/run.log"] = "reviewer", []byte(passes(1000))
		c.change(&talk.Policy)
		talk.send(PreToolUse, talk.use("Bash", `{"command":"go test ./a"}`))
		if talk.trapped("go test ./a", 100) != c.digest || talk.bash("go test", passes(100)) != c.digest ||
			talk.read(bigFile, 1, 0) != c.view || talk.read("/app/run.log", 1, 0) != c.view {
			t.Errorf("%s: want digest %v, view %v", name, c.digest, c.view)
		}
	}
	c := newTalk(t)
	if c.Policy.Bash.Always = []string{"cat ci-*"}; !c.bash("cat ci-1.txt", passes(100)) || c.bash("cat notes.txt", passes(100)) {
		t.Error("bash.always must cover the commands that it lists, and no others")
	}
}

func TestTheTrapNeedsAFreshTicket(t *testing.T) {
	c := newTalk(t)
	if c.trapped("make test", 100) {
		t.Error("a command that the user typed is digested")
	}
	c.send(PreToolUse, c.use("Bash", `{"command":"make test 2>nul"}`))
	if !c.trapped("make test 2>/dev/null", 100) {
		t.Error("the host's respelling loses the ticket")
	}
	if c.Now = c.Now.Add(2 * time.Hour); c.trapped("make test 2>nul", 100) {
		t.Error("a stale ticket counts")
	}
	c.send(PreToolUse, c.use("Bash", `{"command":"make"}`))
	if c.send(PreToolUse, c.use("Bash", `{"command":"make","run_in_background":true}`)); c.trapped("make", 100) {
		t.Error("a background command can use the ticket of an interrupted one")
	}
	c.send(PreToolUse, c.use("Bash", `{"command":"cat a missing"}`))
	if c.trapped("cat a missing", 100) || !c.trapped("cat a missing", 1000) {
		t.Error("failing data must be shortened only when the host would cut it")
	}
}

func TestAStaleReceiptDoesNotSpeakForALaterRun(t *testing.T) {
	c := newTalk(t)
	c.send(PreToolUse, c.use("Bash", `{"command":"make test"}`))
	c.trapped("make test", 100) // and the user interrupts, so no event follows
	later := c.use("Bash", `{"command":"make test"}`)
	later.Error = "Exit code 2\nNo rule to make target"
	if d := c.send(PostToolUseFailure, later); d.Context != "" || len(d.Entries) > 0 {
		t.Errorf("%+v", d)
	}
}

func TestRunningAgainAfterAnEditIsNotARerun(t *testing.T) {
	c := newTalk(t)
	for range 6 {
		if !c.bash("go test -v", passes(100)) {
			t.Fatal("ordinary work stops the digests")
		}
		c.use("Edit", `{"file_path":"/app/a.go"}`)
	}
	for range 4 {
		c.bash("go test -v 2>&1 | tail -300", passes(100))
	}
	saved := c.count(func(e ledger.Entry) bool { return e.Saving != nil })
	if saved != 7 || c.count(isBackoff) != 1 || c.bash("go test ./other", passes(100)) {
		t.Errorf("%d savings in %+v", saved, c.entries)
	}
	if c.send(SessionStart, Event{Source: "compact"}); c.bash("go test ./third", passes(100)) {
		t.Error("compaction ends the back-off")
	}
}

func TestViewsThatAreMostlyKeptDoNotBackOff(t *testing.T) {
	c := newTalk(t)
	for i := range 30 {
		path := fmt.Sprintf("/app/f%d.go", i)
		c.world.Files[path] = c.world.Files[bigFile]
		if c.read(path, 1, 0); i%3 == 0 {
			c.read(path, 1, 0)
		}
	}
	if c.count(isBackoff) != 0 {
		t.Error("one view in three undone causes a back-off")
	}
}

func TestPrintingAViewedFileIsAFetch(t *testing.T) {
	c := newTalk(t)
	c.read(bigFile, 1, 0)
	c.bash("sed -n 5,9p big.go", "12345")
	c.bash("git diff big.go", "123")
	if c.count(func(e ledger.Entry) bool { return e.Fetch != nil }) != 1 || c.entries[1].Fetch.Chars != 5 {
		t.Errorf("%+v", c.entries)
	}
}

func TestAFinishedTaskIsNeverPolled(t *testing.T) {
	const path = "/tmp/claude-1/p/s/tasks/b1.output"
	c := newTalk(t)
	c.world.Files[path] = []byte("working\n")
	refused := func(fields string) bool {
		return c.send(PreToolUse, c.use("Read", `{"file_path":"`+path+`"`+fields+`}`)).Permission != ""
	}
	if refused("") || !refused("") || refused(`,"offset":1`) {
		t.Error("only a repeat of the same Read is polling")
	}
	if c.world.Ended["b1"] = true; refused(`,"offset":1`) {
		t.Error("a finished task is refused")
	}
}

func TestASecondRegistrationAddsNothing(t *testing.T) {
	c := newTalk(t)
	e := c.use("Bash", `{"command":"go test"}`)
	e.Response = gjson.Parse(`{"stdout":` + quote(passes(100)) + `}`)
	read := c.use("Read", `{"file_path":"`+bigFile+`"}`)
	if c.send(PostToolUse, e).Output == nil || c.send(PostToolUse, e).Output != nil ||
		c.send(PreToolUse, read).Limit == 0 || c.send(PreToolUse, read).Limit != 0 || len(c.entries) != 1 {
		t.Errorf("%+v", c.entries)
	}
}

func TestRepliesKeepUnknownFields(t *testing.T) {
	text := "<digest>"
	bash := Event{Name: PostToolUse, Tool: "Bash", Response: gjson.Parse(`{"new":[1],"stdout":"x","persistedOutputPath":"p","persistedOutputSize":9}`)}
	read := Event{Name: PreToolUse, Tool: "Read", Input: gjson.Parse(`{"file_path":"f","new":true}`)}
	gotBash, _ := Decision{Output: &text}.Reply(bash)
	gotRead, _ := Decision{Limit: 7}.Reply(read)
	nothing, _ := Decision{}.Reply(read)
	if gjson.GetBytes(gotBash, "hookSpecificOutput.updatedToolOutput").Raw != `{"new":[1],"stdout":"<digest>"}` ||
		string(gotRead) != `{"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":{"file_path":"f","new":true,"limit":7}}}`+"\n" || nothing != nil {
		t.Errorf("%s%s%s", gotBash, gotRead, nothing)
	}
}

// No payload makes a hook panic, allow a call or touch a command.
func FuzzEvent(f *testing.F) {
	f.Add(`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"make | tail"}}`)
	f.Add(`{"hook_event_name":"PreToolUse","tool_name":"Read","tool_input":{"file_path":"/app/big.go"}}`)
	f.Add(`{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":"make"},"tool_response":{"stdout":` + quote(passes(30)) + `}}`)
	f.Add(`{"hook_event_name":"PostToolUseFailure","tool_name":"Bash","error":"[spillway] /spillway/00000000.log"}`)
	f.Fuzz(func(t *testing.T, payload string) {
		e, err := ParseEvent(payload)
		if err != nil {
			return
		}
		d, _ := newTalk(t).Handle(t.Context(), e)
		reply, _ := d.Reply(e)
		if reply != nil && !json.Valid(reply) || d.Permission == "allow" || e.Tool == "Bash" && (d.Permission != "" || d.Limit != 0) {
			t.Errorf("%+v: %s", d, reply)
		}
	})
}
