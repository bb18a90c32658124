// Package gpu talks to the model on the user's own machine, served by Ollama or llama-server.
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

// Config is a Client's world.
type Config struct {
	Policy   policy.Local
	StateDir string
	Getenv   func(string) string // read for OLLAMA_HOST; may be nil
	Now      func() time.Time    // nil means time.Now; timeouts always use the real clock
	// Project and Session label ledger entries.
	Project, Session string
}

// A Client is safe for concurrent use.
type Client struct {
	config Config
}

// New does no I/O.
func New(config Config) *Client {
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Getenv == nil {
		config.Getenv = func(string) string { return "" }
	}
	return &Client{config: config}
}

// path names a file in the folder that holds the lock, the queue and the summary.
func (c *Client) path(name string) string {
	return filepath.Join(c.config.StateDir, "gpu", name)
}
