package replay

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/claude"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/policy"
)

// A simulator stands in for the host. It gives each recorded exchange to the hooks' own engine as calls,
// and applies the decisions as the host does.
type simulator struct {
	claude.Transcripts
	engine  hooks.Engine
	files   hooks.Memory
	policy  policy.Loaded
	src     io.ReaderAt // the transcript
	agentID string
	history func() []conversation.Step // up to the call in hand
	tasks   map[string]string          // the command of each background task
	ended   map[string]bool            // the tasks whose end the agent has been told of
	// skipped holds the files whose first Read could not be replayed. The next is not a first one.
	skipped map[string]bool
}

// An outcome is what the hooks did to one result.
type outcome struct {
	kind    ledger.Kind // empty: they left it alone
	text    string      // all that the model would have been shown in its place
	source  string      // the file, for a whole Read
	hostCut bool        // the host had cut the output, so the digest is of a part
	unknown bool        // the transcript lacks the file that the hooks would have opened
}

func newSimulator(p policy.Policy, agentID string, src io.ReaderAt) *simulator {
	s := &simulator{
		files: hooks.Memory{}, policy: policy.Loaded{Policy: p}, src: src, agentID: agentID,
		tasks: map[string]string{}, ended: map[string]bool{}, skipped: map[string]bool{},
	}
	s.engine = hooks.Engine{
		Host: s, Files: s.files, State: state.InMemory(),
		Policy: func() policy.Loaded { return s.policy }, Picker: func() excerpt.Picker { return nil },
	}
	return s
}

func (s *simulator) Profile() host.Profile        { return settings.DefaultProfile() }
func (s *simulator) Masked(host.Call) bool        { return false }
func (s *simulator) History() []conversation.Step { return s.history() }

// notice takes note of a message that says that background tasks have ended.
func (s *simulator) notice(message string) {
	for _, rest := range strings.Split(message, "<task-id>")[1:] {
		task, _, _ := strings.Cut(rest, "<")
		s.ended[strings.Clone(task)] = true
	}
}

// send ignores the engine's error, as a real hook does: the decision is sound without it.
func (s *simulator) send(phase host.Phase, call host.Call) host.Decision {
	call.Phase, call.Agent = phase, s.agentID
	d, _ := s.engine.Handle(context.Background(), call)
	return d
}

// start returns the note that would have begun a context. A subagent starts with no event.
func (s *simulator) start(origin host.Origin, dir string) string {
	s.policy.Project = cmp.Or(s.policy.Project, dir)
	clear(s.skipped)
	if origin == host.Opened && s.agentID != "" {
		return ""
	}
	return s.send(host.Start, host.Call{Origin: origin}).Note
}

func (s *simulator) play(x exchange) (o outcome) {
	s.history = sync.OnceValue(func() []conversation.Step {
		return transcript.History(slices.DeleteFunc(transcript.TailAt(s.src, x.end), func(r transcript.Record) bool { return agentID(&r) != s.agentID }))
	})
	defer clear(s.files) // a file may since have changed, and memory must not grow with the conversation
	call := claude.Decode(x.use.Name, gjson.Parse(string(x.use.Input)), gjson.Parse(string(x.detail)), s.policy.Project)
	call.ID = x.use.ID
	// What the host appends to a result for its own reasons would be there in any case.
	body, reminder := x.text, ""
	if at := strings.Index(body, "\n<system-reminder>"); at >= 0 && strings.HasSuffix(strings.TrimSpace(body), "</system-reminder>") {
		body, reminder = strings.TrimRight(body[:at], "\n"), body[at:]
	}
	switch call.Kind {
	case host.Run:
		o = s.run(call, body, x)
	case host.Read:
		o = s.read(call, body)
	}
	o.text += reminder
	return o
}

const persistedMark = "<persisted-output>"

// wasCut recognises the marks that hosts old and new leave in place of output.
func wasCut(text string) bool {
	return strings.HasPrefix(text, persistedMark) || strings.Contains(text, " characters truncated] ...") || strings.Contains(text, " lines truncated] ...")
}

func (s *simulator) run(call host.Call, output string, x exchange) outcome {
	c, heading := &call.Command, ""
	if x.failed && x.use.Name == settings.PowerShell { // it runs no exit trap
		return outcome{}
	}
	if x.failed {
		var err error
		heading, output, _ = strings.Cut(output, "\n")
		if c.Status, err = strconv.Atoi(strings.TrimPrefix(heading, "Exit code ")); err != nil { // refused or interrupted
			return outcome{}
		}
		heading += "\n"
	}
	o, persisted := outcome{hostCut: wasCut(output)}, strings.HasPrefix(output, persistedMark)
	if c.Cut = persisted || x.failed && o.hostCut; persisted {
		output = cmp.Or(x.detail.Get("stdout").Str, output)
	}
	if task := x.detail.Get("backgroundTaskId").Str; task != "" {
		s.tasks[strings.Clone(task)], c.Running = strings.Clone(c.Line), true
	} else if !x.detail.Get("interrupted").Bool() {
		c.Output = io.NewSectionReader(strings.NewReader(output), 0, int64(len(output)))
	}
	if d := s.send(host.After, call); d.Replace != nil {
		o.kind, o.text = ledger.Digest, heading+*d.Replace+d.Note
	}
	return o
}

func (s *simulator) read(call host.Call, text string) outcome {
	f := &call.File
	lines, style := unnumber(text)
	lacking := f.Got != nil && f.Got.Len() < f.Got.Total || strings.HasPrefix(text, persistedMark) ||
		lines == nil && (strings.Contains(text, ") exceeds maximum allowed") || strings.Contains(text, "PARTIAL view"))
	switch {
	case f.Range != "":
		s.send(host.After, call)
		return outcome{}
	case lacking:
		s.skipped[strings.Clone(f.Path)] = true
		return outcome{unknown: true}
	case lines == nil || s.skipped[f.Path]:
		return outcome{}
	}
	o := outcome{source: strings.Join(lines, "\n")}
	s.files[f.Path] = []byte(o.source)
	if id := claude.TaskID(f.Path); id != "" {
		status, ended := claude.TaskEnd(o.source)
		f.Task = &host.Task{ID: id, Command: s.tasks[id], Running: !ended && !s.ended[id], Status: status}
	}
	before := s.send(host.Before, call)
	if before.Deny != "" {
		return outcome{kind: ledger.Poll, text: before.Deny}
	}
	if before.Limit == 0 {
		s.send(host.After, call)
		return o
	}
	head, start := lines[:min(len(lines), before.Limit)], 1
	f.Range, f.Got = "head", &host.Lines{Span: excerpt.Span{First: 1, Last: len(head)}, Text: strings.Join(head, "\n"), Total: len(lines)}
	after := s.send(host.After, call)
	if after.Replace != nil {
		head, start = strings.Split(*after.Replace, "\n"), after.FirstLine
	}
	var shown strings.Builder
	for i, line := range head {
		fmt.Fprintf(&shown, style, start+i, line)
	}
	for _, entry := range after.Entries {
		if entry.Saving != nil {
			o.kind, o.text = entry.Saving.Kind, shown.String()+before.Note+"\n"+after.Note
		}
	}
	return o
}

// unnumber recovers a file from the result of a whole Read, with the format of its numbered lines.
// It returns no lines for any other text.
func unnumber(text string) (lines []string, format string) {
	for raw := range strings.Lines(text) {
		number, line := numbered(raw)
		if number != len(lines)+1 {
			return nil, ""
		}
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	if strings.HasPrefix(strings.TrimLeft(text, " "), "1→") {
		return lines, "%6d→%s\n"
	}
	return lines, "%d\t%s\n"
}
