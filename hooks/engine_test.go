package hooks

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/policy"
)

// A talk plays the host's part in one conversation.
type talk struct {
	*testing.T
	engine  Engine
	policy  policy.Policy
	files   Memory
	agent   string
	steps   []conversation.Step
	entries []ledger.Entry
}

func (*talk) Profile() host.Profile          { return settings.DefaultProfile() }
func (*talk) Masked(host.Call) bool          { return false }
func (c *talk) History() []conversation.Step { return c.steps }
func (*talk) IsTranscript([]byte) bool       { return false }
func (*talk) Compact(io.Reader, int) string  { return "" }

const bigFile = "/app/big.go"

func newTalk(t *testing.T) *talk {
	var src strings.Builder
	src.WriteString("package big\n")
	for i := range 600 {
		fmt.Fprintf(&src, "\nfunc Step%d(n int) int {\n\ttotal := n * %d\n\treturn total\n}\n", i, i)
	}
	c := &talk{T: t, policy: policy.Default(), files: Memory{bigFile: []byte(src.String())}}
	c.engine = Engine{
		Host: c, Files: c.files, State: state.InMemory(), Picker: func() excerpt.Picker { return nil },
		Policy: func() policy.Loaded { return policy.Loaded{Policy: c.policy, Project: "/app"} },
	}
	return c
}

// use starts a tool call, which enters the history.
func (c *talk) use(kind host.Kind, step conversation.Step) host.Call {
	step.ID = fmt.Sprint("use", len(c.steps))
	c.steps = append(c.steps, step)
	return host.Call{Kind: kind, ID: step.ID, Command: host.Command{Line: step.Text}, File: host.File{Path: step.Path}}
}

func (c *talk) send(phase host.Phase, call host.Call) host.Decision {
	c.Helper()
	call.Phase, call.Agent, call.AgentType = phase, c.agent, c.agent
	d, err := c.engine.Handle(c.Context(), call)
	if err != nil {
		c.Fatal(err)
	}
	c.entries = append(c.entries, d.Entries...)
	return d
}

func (c *talk) ran(command, output string, status int) host.Call {
	call := c.use(host.Run, conversation.Step{Kind: conversation.Ran, Text: command})
	call.Command.Status, call.Command.Output = status, io.NewSectionReader(strings.NewReader(output), 0, int64(len(output)))
	return call
}

// bash reports whether a successful command's output was replaced.
func (c *talk) bash(command, output string) bool {
	c.Helper()
	return c.send(host.After, c.ran(command, output, 0)).Replace != nil
}

// fails reports whether a failing command's output was replaced.
func (c *talk) fails(command string, size int) bool {
	c.Helper()
	return c.send(host.After, c.ran(command, passes(size)+"--- FAIL: TestLast (0.00s)\nFAIL\n", 1)).Replace != nil
}

// read reports whether a Read was limited. A limit of 0 asks for the whole file.
func (c *talk) read(path string, offset, limit int) bool {
	c.Helper()
	call := c.use(host.Read, conversation.Step{Kind: conversation.Read, Path: path})
	if limit > 0 {
		call.File.Range = "some"
	}
	before := c.send(host.Before, call)
	lines := strings.Split(string(c.files[path]), "\n")
	got := lines[offset-1:]
	if limit = max(limit, before.Limit); limit > 0 {
		call.File.Range, got = "some", got[:min(limit, len(got))]
	}
	call.File.Got = &host.Lines{Span: excerpt.Span{First: offset, Last: offset + len(got) - 1}, Text: strings.Join(got, "\n"), Total: len(lines)}
	c.send(host.After, call)
	return before.Limit > 0
}

func (c *talk) mayWrite() bool {
	return c.send(host.Before, host.Call{Kind: host.Write, File: host.File{Path: bigFile}}).Deny == ""
}

func passes(n int) string {
	var log strings.Builder
	for i := range n {
		fmt.Fprintf(&log, "=== RUN   TestCase%04d\n--- PASS: TestCase%04d (0.00s)\n", i, i)
	}
	return log.String()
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
	c.policy.Hooks.Enabled = false
	if c.read(bigFile, 1, 1500); c.mayWrite() {
		t.Error("half of the file, or a change of policy, lifts the guard")
	}
	if c.read(bigFile, 1501, 2000); !c.mayWrite() {
		t.Error("slices that cover the file do not lift the guard")
	}
}

func TestClearAndCompactForgetOnlyTheirOwnAgent(t *testing.T) {
	for source, origin := range map[string]host.Origin{"clear": host.Cleared, "compact": host.Compacted, "resume": host.Resumed} {
		c := newTalk(t)
		c.read(bigFile, 1, 0)
		c.agent = "helper"
		c.read(bigFile, 1, 0)
		c.agent = ""
		c.send(host.Start, host.Call{Origin: origin})
		if c.agent = "helper"; c.mayWrite() {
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
		talk.agent, talk.files["/app/run.log"] = "reviewer", []byte(passes(1000))
		c.change(&talk.policy)
		if talk.fails("go test ./a", 100) != c.digest || talk.bash("go test", passes(100)) != c.digest ||
			talk.read(bigFile, 1, 0) != c.view || talk.read("/app/run.log", 1, 0) != c.view {
			t.Errorf("%s: want digest %v, view %v", name, c.digest, c.view)
		}
	}
	c := newTalk(t)
	if c.policy.Bash.Always = []string{"cat ci-*"}; !c.bash("cat ci-1.txt", passes(100)) || c.bash("cat notes.txt", passes(100)) {
		t.Error("bash.always must cover the commands that it lists, and no others")
	}
}

func TestRunningAgainAfterAnEditIsNotARerun(t *testing.T) {
	c := newTalk(t)
	for range 6 {
		if !c.bash("go test -v", passes(100)) {
			t.Fatal("ordinary work stops the digests")
		}
		c.use(host.Other, conversation.Step{Kind: conversation.Edited, Path: "/app/a.go"})
	}
	for range 4 {
		c.bash("go test -v 2>&1 | tee log", passes(100))
	}
	saved := c.count(func(e ledger.Entry) bool { return e.Saving != nil })
	if saved != 7 || c.count(isBackoff) != 1 || c.bash("go test ./other", passes(100)) {
		t.Errorf("%d savings in %+v", saved, c.entries)
	}
	if c.send(host.Start, host.Call{Origin: host.Compacted}); c.bash("go test ./third", passes(100)) {
		t.Error("compaction ends the back-off")
	}
}

func TestViewsThatAreMostlyKeptDoNotBackOff(t *testing.T) {
	c := newTalk(t)
	for i := range 30 {
		path := fmt.Sprintf("/app/f%d.go", i)
		c.files[path] = c.files[bigFile]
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

func TestFailingDataIsShortenedOnlyWhenTheHostWouldCutIt(t *testing.T) {
	if c := newTalk(t); c.fails("cat a missing", 100) || !c.fails("cat b missing", 1000) {
		t.Errorf("%+v", c.entries)
	}
}

func TestAFinishedTaskIsNeverPolled(t *testing.T) {
	c := newTalk(t)
	c.files["/b1.output"] = []byte("working\n")
	refused := func(lines string, running bool) bool {
		call := c.use(host.Read, conversation.Step{Kind: conversation.Read, Path: "/b1.output"})
		call.File.Range, call.File.Task = lines, &host.Task{ID: "b1", Running: running}
		return c.send(host.Before, call).Deny != ""
	}
	if refused("", true) || !refused("", true) || refused("from 1", true) {
		t.Error("only a repeat of the same Read is polling")
	}
	if refused("from 1", false) {
		t.Error("a finished task is refused")
	}
}

func TestASecondRegistrationAddsNothing(t *testing.T) {
	c := newTalk(t)
	run, read := c.ran("go test", passes(100), 0), c.use(host.Read, conversation.Step{Kind: conversation.Read, Path: bigFile})
	if c.send(host.After, run).Replace == nil || c.send(host.After, run).Replace != nil ||
		c.send(host.Before, read).Limit == 0 || c.send(host.Before, read).Limit != 0 || len(c.entries) != 1 {
		t.Errorf("%+v", c.entries)
	}
}
