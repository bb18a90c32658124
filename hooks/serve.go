package hooks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spillway-hook/spillway/internal/gpu"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/session"
	"github.com/spillway-hook/spillway/policy"
)

// MaxEventBytes is the largest event that Serve reads. A larger one is left alone.
const MaxEventBytes = 32 << 20

// A call is one event being served.
type call struct {
	Host
	event   Event
	loaded  policy.Loaded
	machine *machine
	engine  Engine
	book    ledger.Ledger
}

// Serve handles the event on standard input. It fails open: a fault is recorded for doctor, and
// returned only when there is nowhere to record it. The tool call should go on in either case.
func Serve(ctx context.Context, h Host) error {
	event, fault := readEvent(h.Stdin, h.Getenv)
	if errors.Is(fault, errForeign) {
		return nil
	}
	c := newCall(h, event)
	if fault == nil {
		fault = c.answer(ctx)
	}
	if fault == nil {
		return nil
	}
	return recordFault(c.book, c.machine.root, c.entry(ledger.Entry{}), strings.TrimSpace(event.Name+" "+event.Tool), fault)
}

func readEvent(stdin io.Reader, getenv func(string) string) (Event, error) {
	var payload strings.Builder
	payload.Grow(64 << 10) // most events fit, and growing by steps would touch twice the memory
	if _, err := io.Copy(&payload, io.LimitReader(stdin, MaxEventBytes+1)); err != nil {
		return Event{}, err
	}
	text := strings.TrimPrefix(payload.String(), "\ufeff")
	if foreign(text, getenv) {
		return Event{}, errForeign
	}
	if payload.Len() > MaxEventBytes {
		return Event{}, fmt.Errorf("the event is over %d MB, so it was left alone", MaxEventBytes>>20)
	}
	return ParseEvent(text)
}

func newCall(h Host, e Event) *call {
	project := policy.ProjectDir(h.Getenv, e.Cwd)
	c := &call{Host: h, event: e, loaded: policy.Load(policy.Source{Getenv: h.Getenv, Project: project})}
	state := policy.StateDir(c.loaded.Getenv)
	c.book = ledger.In(state)
	c.machine = &machine{
		root: host.TempRoot(h.Getenv), session: e.SessionID, transcript: host.AgentTranscript(e.Transcript, e.AgentID),
		deep:       e.Name == PreToolUse,
		neighbours: newNeighbours(h.Getenv, c.loaded.Getenv, project, e),
		picker: gpu.New(gpu.Config{
			Policy: c.loaded.Local, StateDir: state, Getenv: c.loaded.Getenv, Now: h.Now, Project: project, Session: e.SessionID,
		}).HookPicker(),
	}
	if h.Getenv("CLAUDE_CODE_SESSION_ID") == e.SessionID { // a running host, which writes in the background
		c.machine.awaited = e.UseID
	}
	c.engine = Engine{Policy: c.loaded.Policy, Project: project, Session: session.Open(c.machine.root, e.SessionID), World: c.machine, Now: h.Now()}
	// Claude Code gives hooks no version, but one that old sets only the first of these variables.
	c.engine.FixedResults = !e.Timed && h.Getenv("CLAUDE_CODE_ENTRYPOINT") != "" && h.Getenv("AI_AGENT") == ""
	return c
}

func (c *call) answer(ctx context.Context) (fault error) {
	defer recoverAs(&fault)
	e := c.event
	var d Decision
	switch {
	case e.Name == PreToolUse && strings.HasPrefix(e.Tool, "mcp__"):
		d, fault = c.beforeMCP()
	case policy.Off(c.Getenv):
		return nil
	case e.Name == SessionStart:
		d, fault = c.startConversation(ctx)
	default:
		d, fault = c.engine.Handle(ctx, e)
	}
	d.Notice = strings.TrimSpace(d.Notice + "\n" + c.policyNotice())
	reply, err := d.Reply(e)
	if err == nil && reply != nil {
		_, err = c.Stdout.Write(reply)
	}
	if err != nil {
		return errors.Join(fault, err)
	}
	for _, entry := range d.Entries {
		if err := c.book.Append(c.entry(entry)); err != nil {
			return errors.Join(fault, fmt.Errorf("writing the ledger: %w", err))
		}
		const large = 4 << 20
		if entry.Saving != nil && entry.Saving.Kind == ledger.Digest && entry.Saving.Source > large {
			fault = errors.Join(fault, c.prune())
		}
	}
	return fault
}

// policyNotice tells the user of mistakes in the policy, once in a conversation.
func (c *call) policyNotice() string {
	problems := c.loaded.Problems
	if len(problems) == 0 {
		return ""
	}
	if first, _ := c.engine.Session.Claim("policy-" + session.Hash(fmt.Sprint(problems))); !first {
		return "" // with nowhere to remember it, silence beats a notice on every call
	}
	notice := "Spillway: " + problems[0].String()
	if len(problems) > 1 {
		notice += fmt.Sprintf(" (and %d more; run `spillway-hook config check`)", len(problems)-1)
	}
	return notice
}

func (c *call) entry(e ledger.Entry) ledger.Entry {
	e.Time, e.Project, e.Session, e.Agent = c.Now(), c.engine.Project, c.event.SessionID, c.event.AgentID
	return e
}
