package hooks

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/session"
	"github.com/spillway-hook/spillway/internal/shell"
	"github.com/spillway-hook/spillway/internal/spool"
)

// digested accounts for a digest. That of a rerun saves nothing: without the first digest the
// command would not have run again.
func (g Engine) digested(d *Decision, e Event, s ledger.Saving) error {
	if _, err := g.claim(e); err != nil {
		return err
	}
	s.Kind, s.Family = ledger.Digest, shell.Classify(e.command()).Family
	this := session.Digest{Use: e.UseID, Command: session.Hash(shell.Core(e.command()))}
	return g.Session.Update(e.AgentID, func(a *session.Agent) {
		if a.LastDigest.Command == this.Command && g.isRerun(e, a.LastDigest) {
			d.fetched(ledger.Fetch{Kind: ledger.Digest, Chars: s.Shown, Whole: true})
			g.undone(d, a, ledger.Digest)
		} else {
			d.saved(s)
			made(a, ledger.Digest)
		}
		a.LastDigest = this
	})
}

// leftAlone accounts for output that is shown as it is, in case it fetches what an excerpt left out.
func (g Engine) leftAlone(e Event, shown int) (Decision, error) {
	var d Decision
	fetch, ok := g.fetchBy(e)
	if !ok {
		return d, nil
	}
	if first, err := g.claim(e); !first {
		return d, err
	}
	fetch.Chars = shown
	d.fetched(fetch)
	if !fetch.Whole {
		return d, nil
	}
	err := g.Session.Update(e.AgentID, func(a *session.Agent) {
		a.LastDigest = session.Digest{}
		g.undone(&d, a, ledger.Digest)
	})
	return d, err
}

// fetchBy recognises a command that reads a saved copy or a viewed file, or reruns a digested command.
func (g Engine) fetchBy(e Event) (ledger.Fetch, bool) {
	command := e.command()
	if spool.Mentioned(command) != "" {
		return ledger.Fetch{Kind: ledger.Digest}, true
	}
	a := g.Session.Agent(e.AgentID)
	if last := a.LastDigest; last.Use != "" && last.Use != e.UseID && last.Command == session.Hash(shell.Core(command)) && g.isRerun(e, last) {
		return ledger.Fetch{Kind: ledger.Digest, Whole: true}, true
	}
	for path, mark := range a.Marks {
		if !mark.Whole && strings.Contains(command, filepath.Base(path)) && printsFiles(shell.Classify(command).Family) {
			return ledger.Fetch{Kind: mark.Kind}, true
		}
	}
	return ledger.Fetch{}, false
}

func printsFiles(family string) bool {
	return slices.Contains([]string{"cat", "sed", "head", "tail", "awk", "nl", "grep", "rg"}, family)
}

// isRerun tells a command run again to see more from one run again after a change, which is
// ordinary work. It is a rerun when the agent has only looked at things since.
func (g Engine) isRerun(e Event, last session.Digest) bool {
	for _, record := range slices.Backward(g.World.Records()) {
		if record.IsPrompt() {
			return false
		}
		for _, use := range slices.Backward(record.Uses) {
			looks := use.Name == "Read" || use.Name == "Grep" || use.Name == "Glob" ||
				use.Name == "Bash" && spool.Mentioned(use.Input.Get("command").Str) != ""
			switch {
			case use.ID == last.Use:
				return true
			case use.ID != e.UseID && !looks:
				return false
			}
		}
	}
	return e.off()
}

// made counts an excerpt. If the one before it was kept, that makes up for one undone.
func made(a *session.Agent, kind ledger.Kind) {
	t := a.Tallies[kind]
	if t.Open {
		t.Undone = max(0, t.Undone-1)
	}
	t.Open = true
	a.Tallies[kind] = t
}

// undone counts an excerpt that the agent replaced with the whole, and backs off after too many.
func (g Engine) undone(d *Decision, a *session.Agent, kind ledger.Kind) {
	t := a.Tallies[kind]
	t.Undone, t.Open = t.Undone+1, false
	if after := g.Policy.Hooks.BackoffAfter; after > 0 && t.Undone >= after && !t.Off {
		t.Off = true
		d.Entries = append(d.Entries, ledger.Entry{Backoff: &ledger.Backoff{Kind: kind}})
	}
	a.Tallies[kind] = t
}

// backedOff reports whether an agent now gets such excerpts only of what the host would cut or refuse.
func (g Engine) backedOff(e Event, kind ledger.Kind) bool {
	return g.Session.Agent(e.AgentID).Tallies[kind].Off
}
