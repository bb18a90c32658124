package hooks

import (
	"cmp"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/state"
)

func startNote(p host.Profile) string {
	return excerpt.Header + " Long logs and large whole-file Reads arrive as exact excerpts; no need for tail. " +
		"For lines left out (`[… N-M]`), Read or grep the named file instead of rerunning. For a command's own output, " +
		cmp.Or(p.OffWords, "put SPILLWAY=off in its description") + "."
}

// start forgets what an agent no longer holds, and explains the marks.
func (h *handler) start() (err error) {
	if h.Origin != host.Opened {
		err = h.State.Update(h.Agent, func(a *state.Agent) {
			switch h.Origin {
			case host.Resumed:
				a.Inherited = len(a.Marks) == 0
			case host.Compacted:
				*a = state.Agent{Tallies: a.Tallies}
			default:
				*a = state.Agent{}
			}
		})
	}
	if h.May(host.Call{Kind: host.Run}) || h.May(host.Call{Kind: host.Read}) {
		h.Note = startNote(h.Host.Profile())
		h.saved(ledger.Saving{Kind: ledger.Note, Shown: chars(h.Note)})
	}
	return err
}
