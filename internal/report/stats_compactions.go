package report

import (
	"fmt"

	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/txt"
)

// BudgetUse sums the compactions at which a budget was in force. It holds no saving, since the
// ledger does not know how large the context would have grown, nor for how many calls.
type BudgetUse struct {
	Compactions int   `json:"compactions"`
	LastTokens  int64 `json:"last_tokens"`
	// Summarised is the context just before each, where that is known.
	Summarised int64 `json:"summarised_tokens"`
}

func (b *BudgetUse) add(c *ledger.Compaction) {
	if c != nil && c.Budget > 0 {
		b.Compactions++
		b.LastTokens = c.Budget
		b.Summarised += c.Tokens
	}
}

func (b BudgetUse) text() string {
	text := fmt.Sprintf("%s under a budget, last of %s tokens", txt.Plural(b.Compactions, "compaction"), txt.Short(b.LastTokens))
	if b.Summarised > 0 {
		text += fmt.Sprintf(", summarised %s tokens of context", txt.Short(b.Summarised))
	}
	return text + ". Any saving is due to Claude Code's own setting, and is not in the net. " +
		"The ledger cannot measure it; spillway-hook replay simulates it."
}

func (t Tally) recordText() string {
	return fmt.Sprintf("After %s Spillway added %s characters (about %s tokens), which the net is charged for. "+
		"Every call carries a record until the next compaction.",
		txt.Plural(t.Compactions, "compaction"), txt.Count(t.Records), estimateTokens(t.Records))
}
