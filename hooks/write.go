package hooks

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

// beforeWrite refuses to replace a file that the agent has seen only part of. The host would
// allow it, because a limited Read counts as a Read. No policy turns this off: a mark exists only
// if a Read was limited.
func (g Engine) beforeWrite(e Event) Decision {
	const mostRanges = 6
	_, mark, marked := g.markOf(e)
	if !marked || mark.Whole {
		return Decision{}
	}
	if _, exists := g.World.Resolve(e.path()); !exists {
		return Decision{}
	}
	reason := fmt.Sprintf("%s You have seen only part of %s, and Write would replace all of it. Change it with Edit, "+
		"or first Read it again with no offset or limit (and allow_large: true if Read refuses it as too big)",
		excerpt.Header, filepath.Base(e.path()))
	if gaps := excerpt.Gaps(mark.Seen, excerpt.Span{First: 1, Last: mark.Lines}); len(gaps) > 0 && len(gaps) <= mostRanges {
		ranges := make([]string, len(gaps))
		for i, gap := range gaps {
			ranges[i] = gap.String()
		}
		reason += ", or Read the lines not yet shown: " + strings.Join(ranges, ", ")
	}
	return Decision{Permission: "deny", Reason: reason + "."}
}
