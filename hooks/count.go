package hooks

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/shell"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/state/saved"
	"github.com/spillway-hook/spillway/internal/txt"
)

func (h *handler) saved(s ledger.Saving)  { h.Entries = append(h.Entries, ledger.Entry{Saving: &s}) }
func (h *handler) fetched(f ledger.Fetch) { h.Entries = append(h.Entries, ledger.Entry{Fetch: &f}) }

// Saving measures a digest against what a host that cuts so would have shown.
func Saving(d host.Digest, cut host.Cut) ledger.Saving {
	return ledger.Saving{Kind: ledger.Digest, Family: d.Family, Source: d.Size, Host: cut.Shown(d.Size), Shown: d.Chars, Rescued: d.Rescued, Copy: d.Copy}
}

// countDigest records a saving or, for a command that ran again only because of its first digest, a fetch.
func (h *handler) countDigest(d host.Digest, byShell bool) error {
	s := Saving(d, h.Host.Profile().Cut(h.Command.Status))
	s.Trapped = byShell
	this := state.Digest{Use: h.ID, Command: state.Hash(shell.Core(h.Command.Line))}
	return h.State.Update(h.Agent, func(a *state.Agent) {
		if a.LastDigest.Command == this.Command && h.isRerun(a.LastDigest) {
			h.fetched(ledger.Fetch{Kind: ledger.Digest, Chars: s.Shown, Whole: true})
			h.undone(a, ledger.Digest)
		} else {
			h.saved(s)
			made(a, ledger.Digest)
		}
		a.LastDigest = this
	})
}

// countFetch records output that is shown as it is, if it fetches what an excerpt left out.
func (h *handler) countFetch() error {
	fetch, ok := h.fetchBy(h.Command.Line)
	if !ok || h.Command.Running {
		return nil
	}
	if first, err := h.claim(); !first {
		return err
	}
	if fetch.Chars = h.Command.Chars; fetch.Chars == 0 && h.Command.Output != nil {
		fetch.Chars = h.Host.Profile().Cut(h.Command.Status).Shown(h.Command.Output.Size())
	}
	h.fetched(fetch)
	if !fetch.Whole {
		return nil
	}
	return h.State.Update(h.Agent, func(a *state.Agent) {
		a.LastDigest = state.Digest{}
		h.undone(a, ledger.Digest)
	})
}

// fetchBy recognises a command that reads a saved copy or a viewed file, or reruns a digested command.
func (h *handler) fetchBy(command string) (ledger.Fetch, bool) {
	if saved.Mentioned(command) != "" {
		return ledger.Fetch{Kind: ledger.Digest}, true
	}
	last := h.agent().LastDigest
	if last.Use != "" && last.Use != h.ID && last.Command == state.Hash(shell.Core(command)) && h.isRerun(last) {
		return ledger.Fetch{Kind: ledger.Digest, Whole: true}, true
	}
	for path, mark := range h.agent().Marks {
		if !mark.Whole && strings.Contains(command, filepath.Base(path)) && txt.Listed("cat sed head tail awk nl grep rg", shell.Classify(command).Family) {
			return ledger.Fetch{Kind: mark.Kind}, true
		}
	}
	return ledger.Fetch{}, false
}

// isRerun tells a command run again to see more from one run again after a change, which is
// ordinary work. It is a rerun when the agent has only looked at things since.
func (h *handler) isRerun(last state.Digest) bool {
	for _, s := range slices.Backward(h.Host.History()) {
		looks := s.Kind == conversation.Read || s.Kind == conversation.Searched || s.Kind == conversation.Ran && saved.Mentioned(s.Text) != ""
		switch {
		case s.IsCall() && s.ID == last.Use:
			return true
		case s.Kind == conversation.Prompt, s.IsCall() && s.ID != h.ID && !looks:
			return false
		}
	}
	return h.Command.Off || shell.Classify(h.Command.Line).Off
}

// made counts an excerpt. If the one before it was kept, that makes up for one undone.
func made(a *state.Agent, kind ledger.Kind) {
	t := a.Tallies[kind]
	if t.Open {
		t.Undone = max(0, t.Undone-1)
	}
	t.Open = true
	a.Tallies[kind] = t
}

// undone counts an excerpt that the agent replaced with the whole. After too many, the agent gets
// such excerpts only of what the host would cut or refuse.
func (h *handler) undone(a *state.Agent, kind ledger.Kind) {
	t := a.Tallies[kind]
	t.Undone, t.Open = t.Undone+1, false
	if after := h.Policy().Hooks.BackoffAfter; after > 0 && t.Undone >= after && !t.Off {
		t.Off = true
		h.Entries = append(h.Entries, ledger.Entry{Backoff: &ledger.Backoff{Kind: kind}})
	}
	a.Tallies[kind] = t
}
