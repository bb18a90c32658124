// Package hooks decides what the model is shown of a tool call: a [host.Call] comes in, and a
// [host.Decision] goes out. It knows no host's JSON, names or files.
//
// An [Engine] decides from what it is given, so that a past conversation can be replayed with no
// disk. [Open] makes the one for a real call. No command is ever rewritten, allowed or denied, and
// whatever goes wrong, the call proceeds.
package hooks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/policy"
)

// An Engine decides about the calls of one conversation. Most calls are left alone, so all that
// costs time is behind a function.
type Engine struct {
	Host   Host
	Files  Files
	State  state.Session
	Policy func() policy.Loaded
	// Picker returns the local model, or nil.
	Picker func() excerpt.Picker
}

// A Host is what an Engine asks of an adapter.
type Host interface {
	Profile() host.Profile
	// Masked reports whether someone else's hook may change the result of a call. An excerpt could
	// undo that. With no command or path, it answers for all calls of that kind.
	Masked(host.Call) bool
	// History returns the end of the calling agent's conversation. It may be empty.
	History() []conversation.Step
	// IsTranscript reports whether a file that starts so is one of the host's transcripts, and Compact
	// makes a short form of one.
	IsTranscript(start []byte) bool
	Compact(transcript io.Reader, chars int) string
}

// A handler is the work on one call.
type handler struct {
	*Engine
	host.Call
	host.Decision
	// agent is the state as the call found it.
	agent func() state.Agent
	// claim reports whether this process is the one that acts, as Spillway may be registered twice.
	claim func() (bool, error)
}

func (e *Engine) newHandler(call host.Call) *handler {
	return &handler{
		Engine: e, Call: call,
		agent: sync.OnceValue(func() state.Agent { return e.State.Agent(call.Agent) }),
		claim: sync.OnceValues(func() (bool, error) {
			if call.ID == "" {
				return true, nil
			}
			return e.State.Claim(fmt.Sprint(call.Phase, "-", call.ID))
		}),
	}
}

// Handle decides about one call. The decision is sound even when there is an error.
func (e *Engine) Handle(ctx context.Context, call host.Call) (host.Decision, error) {
	h := e.newHandler(call)
	var err error
	switch before := call.Phase == host.Before; {
	case call.Phase == host.Start:
		err = h.start()
	case call.Kind == host.Run && before:
		err = h.keepViewed()
	case call.Kind == host.Run:
		err = errors.Join(h.afterCommand(ctx), h.noteOverwritten())
	case call.Kind == host.Read && before:
		err = h.beforeRead(ctx)
	case call.Kind == host.Read:
		err = h.afterRead(ctx)
	case call.Kind == host.Write && before:
		h.beforeWrite()
	}
	return h.Decision, err
}

// May reports whether the policy and the user's other hooks let the result of a call be changed.
func (e *Engine) May(call host.Call) bool {
	p := e.Policy()
	enabled := call.Kind == host.Run && p.Bash.Enabled || call.Kind == host.Read && p.Read.Enabled
	return enabled && p.Hooks.Enabled && !e.Host.Masked(call)
}

func chars(text string) int { return utf8.RuneCountInString(text) }
