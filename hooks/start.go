package hooks

import (
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/session"
)

const startNote = excerpt.Header + " Long build, test and lint output and whole Reads of large files arrive as exact excerpts, " +
	"so there is no need to pipe to tail. `[… N-M]` marks lines left out: Read the named file with offset and limit, " +
	"or grep it, instead of rerunning. Prefix a command with SPILLWAY=off to get all of its output."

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
	if !g.may("Bash") && !g.may("Read") {
		return Decision{}, err
	}
	d := Decision{Context: startNote}
	d.saved(ledger.Saving{Kind: ledger.Note, Shown: chars(startNote)})
	return d, err
}
