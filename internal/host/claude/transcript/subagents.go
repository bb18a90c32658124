package transcript

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/txt"
)

// namesCompactingAgent is the first version that was seen to say which agent compacted. 2.1.283 does not.
const namesCompactingAgent = "2.1.358"

// SubagentMayHaveCompacted reports whether a compaction for which the host named no agent may be a
// subagent's: one is waiting for the model, and the main agent holds less or is waiting for a call.
func SubagentMayHaveCompacted(main string, now time.Time) bool {
	const longestSummary = 10 * time.Minute
	last, tokens := lastMessage(main)
	if txt.CompareVersions(last.Raw.Get("version").Str, namesCompactingAgent) >= 0 {
		return false
	}
	return slices.ContainsFunc(conversationsIn(filepath.Join(strings.TrimSuffix(main, Extension), "subagents")), func(c Conversation) bool {
		if now.Sub(c.Modified) > longestSummary {
			return false
		}
		own, ownTokens := lastMessage(c.Path)
		return len(own.Results) > 0 && (len(last.Uses) > 0 || ownTokens > tokens)
	})
}

// lastMessage returns an agent's last message, and the size of its context at its last model call.
func lastMessage(path string) (last Record, tokens int64) {
	for _, r := range Recent(path) {
		if r.Role != System {
			last, tokens = r, cmp.Or(r.Usage().Context(), tokens)
		}
	}
	return last, tokens
}
