package claude

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/state/saved"
	"github.com/spillway-hook/spillway/policy"
)

// The areas of the state that the hook and the trap share. Both are filed by command, because the
// trap does not know its tool use.
const (
	tickets  = "tickets/"
	receipts = "receipts/"
)

// ticketLife bounds how long the ticket of a call that was denied or interrupted, which no event
// removes, can match the same command typed by the user.
const ticketLife = time.Hour

// A ticket lets the exit trap shorten one command's output. It carries all that the trap needs,
// since the trap may be in a sandbox, with whatever environment the command left.
type ticket struct {
	Issued  time.Time
	Agent   string
	Project string // the host's name for the project's folder
	Policy  policy.Bash
	Profile host.Profile
}

// commandKey names a command in a way that survives the host's respelling of it for the shell.
func commandKey(command string) string {
	plain := strings.Map(func(c rune) rune {
		if c <= ' ' || c == '\\' || c == '\'' || c == '"' {
			return -1
		}
		return c
	}, command)
	return state.Hash(strings.ReplaceAll(strings.ReplaceAll(plain, "</dev/null", ""), "/dev/null", "nul")) + "-"
}

// leaveTicket runs before a command. Without a ticket the exit trap does nothing.
func (a *adapter) leaveTicket(call host.Call) error {
	store, key := a.engine.State.Store, tickets+commandKey(call.Command.Line)
	if a.event.input.Get("run_in_background").Bool() {
		// The task could end before any event names its file, and find a stale ticket.
		for _, stale := range store.List(key) {
			store.Remove(stale)
		}
		return nil
	}
	if !a.engine.Wants(call) {
		return nil
	}
	return state.Save(store, key+state.FileName(call.ID), ticket{
		Issued: a.process.Now(), Agent: call.Agent, Project: a.event.projectSlug(), Policy: a.engine.Policy().Bash, Profile: a.Profile(),
	})
}

// findTicket only reads, because identical commands can run side by side.
func findTicket(store state.Store, command string, now time.Time) (ticket, bool) {
	for _, key := range store.List(tickets + commandKey(command)) {
		if t, ok := state.Load[ticket](store, key); ok && now.Sub(t.Issued) < ticketLife {
			return t, true
		}
	}
	return ticket{}, false
}

// leaveReceipt records that the trap is about to replace a command's output.
func leaveReceipt(store state.Store, command string, d host.Digest) error {
	return state.Save(store, receipts+commandKey(command)+filepath.Base(d.Copy), d)
}

// takeReceipt removes and returns a command's receipt for the named copy, or any if name is empty.
// Only one caller gets it.
func (a *adapter) takeReceipt(command, name string) *host.Digest {
	store := a.engine.State.Store
	for _, key := range store.List(receipts + commandKey(command) + name) {
		if d, ok := state.Load[host.Digest](store, key); ok && store.Remove(key) && saved.IsCopy(d.Copy) {
			return &d
		}
	}
	return nil
}
