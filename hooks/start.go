package hooks

import (
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/session"
)

const startNote = excerpt.Header + " Long logs and large whole-file Reads arrive as exact excerpts; no need for tail. " +
	"For lines left out (`[… N-M]`), Read or grep the named file instead of rerunning. For a command's own output, put SPILLWAY=off in its description."

// start forgets what an agent no longer holds, and explains the marks.
func (g Engine) start(e Event) (Decision, error) {
	var err error
	if e.Source == "compact" || e.Source == "clear" {
		err = g.Session.Update(e.AgentID, func(a *session.Agent) {
			tallies := a.Tallies
			*a = session.Agent{}
			if e.Source == "compact" {
				a.Tallies = tallies
			}
		})
	}
	if e.Source == "fork" || e.Source == "resume" {
		err = g.Session.Update(e.AgentID, func(a *session.Agent) { a.Inherited = len(a.Marks) == 0 })
	}
	if !g.may("Bash", "") && !g.may("Read", "") {
		return Decision{}, err
	}
	d := Decision{Context: startNote}
	d.saved(ledger.Saving{Kind: ledger.Note, Shown: chars(startNote)})
	return d, err
}
