package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/local/gpu"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/state/saved"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

// A Process is the program that a host has started for one event.
type Process struct {
	Host   string // as the ledger names it; "" for Claude Code
	Stdin  io.Reader
	Stdout io.Writer
	Getenv func(string) string
	Now    func() time.Time
	// Greeting returns a sentence from the rest of Spillway for the note that opens a conversation, or "".
	Greeting func(policy.Loaded) string
}

// A Live is the Engine of a real call, with what follows its decision.
type Live struct {
	Engine
	process Process
	copies  saved.Folder
	// loaded is set once the policy has been read.
	loaded *policy.Loaded
}

// Open wires an Engine for a conversation in a project. It reads nothing. The conversation's state
// is kept beside its copies.
func Open(p Process, h Host, project func() string, copies saved.Folder) *Live {
	l := &Live{process: p, copies: copies}
	l.Engine = Engine{
		Host: h, Files: Disk{copies}, State: state.Open(copies.Root, copies.Session),
		Policy: func() policy.Loaded {
			if l.loaded == nil {
				l.loaded = new(policy.Load(policy.Source{Getenv: p.Getenv, Project: project()}))
			}
			return *l.loaded
		},
		Picker: func() excerpt.Picker { return gpu.New(l.Policy(), copies.Session, p.Now).HookPicker() },
	}
	return l
}

// Serve gets a decision, sends it if it changes anything, and then keeps the records. It fails open:
// a fault is recorded for doctor under the event's name, and returned only if that fails too.
func (l *Live) Serve(event, agent string, decide func() (host.Decision, error), send func(host.Decision) error) error {
	fault := Recovered(func() error {
		d, fault := decide()
		d.Notice = strings.TrimSpace(d.Notice + "\n" + l.policyNotice())
		if err := send(d); err != nil {
			return errors.Join(fault, err)
		}
		return errors.Join(fault, l.record(agent, d.Entries))
	})
	if fault == nil || l.append(agent, ledger.Entry{Fault: newFault(event, fault)}) == nil {
		return nil
	}
	return RecordFault(l.copies, l.process.Now(), event, fault)
}

// Start handles the start of a context, which is also when old copies and state are removed.
func (l *Live) Start(ctx context.Context, call host.Call) (host.Decision, error) {
	d, err := l.Handle(ctx, call)
	if more := l.process.Greeting(l.Policy()); more != "" {
		d.Note = cmp.Or(d.Note, excerpt.Header) + " " + more
	}
	return d, errors.Join(err, l.prune())
}

// policyNotice tells the user of mistakes in the policy, once in a conversation.
func (l *Live) policyNotice() string {
	if l.loaded == nil || len(l.loaded.Problems) == 0 {
		return ""
	}
	problems := l.loaded.Problems
	if first, _ := l.State.Claim("policy-" + state.Hash(fmt.Sprint(problems))); !first {
		return "" // with nowhere to remember it, silence beats a notice on every call
	}
	notice := "Spillway: " + problems[0].String()
	if len(problems) > 1 {
		notice += fmt.Sprintf(" (and %d more; run `spillway-hook config check`)", len(problems)-1)
	}
	return notice
}

func (l *Live) record(agent string, entries []ledger.Entry) (err error) {
	const largeCopy = 4 << 20
	for _, entry := range entries {
		if err := l.append(agent, entry); err != nil {
			return fmt.Errorf("writing the ledger: %w", err)
		}
		if entry.Saving != nil && entry.Saving.Kind == ledger.Digest && entry.Saving.Source > largeCopy {
			err = l.prune()
		}
	}
	return err
}

func (l *Live) append(agent string, e ledger.Entry) error {
	e.Time, e.Host, e.Project, e.Session, e.Agent = l.process.Now(), l.process.Host, l.Policy().Project, l.copies.Session, agent
	return ledger.In(l.Policy().StateDir).Append(e)
}

// prune runs when a conversation starts and after a large copy, so no ordinary call pays for it.
func (l *Live) prune() error {
	// A conversation can be resumed after its copies have gone, and its marks still guard Write.
	const stateLife = 30 * 24 * time.Hour
	now := l.process.Now()
	_, err := saved.Prune(l.copies.Root, saved.LimitsOf(l.Policy().Saved), now)
	return errors.Join(err, state.Prune(l.copies.Root, now.Add(-stateLife)))
}

// RecordFault keeps an error for doctor in the temp folder, for when the ledger is out of reach.
func RecordFault(copies saved.Folder, now time.Time, event string, fault error) error {
	spare, err := state.Faults(copies.Root, true)
	if err == nil {
		err = spare.Append(ledger.Entry{Time: now, Session: copies.Session, Fault: newFault(event, fault)})
	}
	if err != nil {
		return errors.Join(fault, err)
	}
	return nil
}

func newFault(event string, err error) *ledger.Fault {
	const longest = 500
	code, _ := errors.AsType[ledger.Code](err)
	return &ledger.Fault{Event: event, Message: txt.OneLine(err.Error(), longest), Code: code}
}

// Recovered turns a panic, which would exit with a status that blocks a tool call, into an error.
func Recovered(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return do()
}
