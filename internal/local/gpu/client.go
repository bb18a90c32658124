// Package gpu talks to the model on the user's own machine, served by Ollama, llama-server or any
// server that speaks the OpenAI API.
//
// A hook uses [Client.HookPicker], which never waits, never loads a model and keeps to a deadline.
// A tool's [Client.PickNow] keeps to the same deadline; [Client.PickInTurn] and [Client.Generate]
// queue and may load. All processes that share a state folder send one request at a time, and share
// what they learn about its speed.
package gpu

import (
	"errors"
	"path/filepath"
	"time"

	"github.com/spillway-hook/spillway/policy"
)

// Reasons for which a request gives no answer. Errors wrap them and add the next step.
var (
	// ErrUnavailable means switched off, no server, or no model that may be used.
	ErrUnavailable = errors.New("no local model")
	// ErrBusy means that the GPU is in use, cooling down or too slow for the caller.
	ErrBusy = errors.New("the local model has no time")
	// ErrTooLarge means that the work does not fit the model's context.
	ErrTooLarge = errors.New("too large for the local model")
	// ErrTimeout means that the server did not answer in time.
	ErrTimeout = errors.New("the local model did not answer in time")
	// ErrNonsense means an answer that breaks the protocol or the schema.
	ErrNonsense = errors.New("the local model's answer makes no sense")
)

// config is a Client's world.
type config struct {
	Policy   policy.Local
	StateDir string
	Getenv   func(string) string // read for OLLAMA_HOST
	Now      func() time.Time    // timeouts always use the real clock
	// Project and Session label ledger entries.
	Project, Session string
}

// A Client is safe for concurrent use.
type Client struct {
	config config
}

// New does no I/O. It takes everything from a loaded policy, so that a project cannot choose the
// server or the queue. The session labels ledger entries, and may be "".
func New(p policy.Loaded, session string, now func() time.Time) *Client {
	return &Client{config{Policy: p.Local, StateDir: p.StateDir, Getenv: p.Getenv, Now: now, Project: p.Project, Session: session}}
}

// path names a file in the folder that holds the lock, the queue and the summary.
func (c *Client) path(name string) string {
	return filepath.Join(c.config.StateDir, "gpu", name)
}
