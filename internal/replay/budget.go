package replay

import (
	"slices"

	"github.com/spillway-hook/spillway/internal/report"
	"github.com/spillway-hook/spillway/policy"
)

// A Budget is the simulated effect of compacting whenever a context reaches a size. Shares are of the
// whole bill, and negative for a loss.
type Budget struct {
	Tokens   int64   `json:"tokens"`
	Low      float64 `json:"cost_share_low"`
	Expected float64 `json:"cost_share_expected"`
	High     float64 `json:"cost_share_high"`
	// Compactions counts those that it adds in the expected case, and Reached the contexts they are in.
	Compactions int `json:"compactions"`
	Reached     int `json:"contexts_reached"`
}

// SmallestBudget is where Claude Code compacts with the smallest window that it accepts.
const SmallestBudget = 67_000

// The sizes of a compaction, in tokens.
const (
	summaryTokens = 8_000
	recordTokens  = 7_000
	keptTokens    = 15_000 // the newest part of the conversation stays
	turnTokens    = 1_000  // what each turn spent after a compaction adds to the context
	// mostFixedTokens bounds what is taken for the system prompt, tools and listings. A larger first
	// call is that of a transcript which begins in mid-conversation.
	mostFixedTokens = 60_000
)

// An outlook says what the model does about what a compaction dropped.
type outlook struct {
	turns       int     // lost after each compaction
	fetchTokens float64 // the most that it fetches of a dropped item that it needs
}

func simulateBudget(timelines []*timeline, p policy.Prices, tokens, bill int64) Budget {
	b := Budget{Tokens: tokens}
	var low, expected, high float64
	for _, t := range timelines {
		saved, compactions := t.underBudget(p, tokens, outlook{turns: 5, fetchTokens: 2000})
		expected, b.Compactions, b.Reached = expected+saved, b.Compactions+compactions, b.Reached+report.One(compactions > 0)
		saved, _ = t.underBudget(p, tokens, outlook{turns: 18, fetchTokens: float64(tokens)})
		low += saved
		saved, _ = t.underBudget(p, tokens, outlook{})
		high += saved
	}
	// Fetching moves later compactions, which in a few conversations can be luck enough to swap the ends.
	share := func(saved float64) float64 { return report.Share(saved, float64(bill)) }
	b.Low, b.Expected, b.High = share(min(low, expected)), share(expected), share(max(high, expected))
	return b
}

// underBudget replays the calls with a context that is compacted at the budget.
func (t *timeline) underBudget(p policy.Prices, budget int64, o outlook) (saved float64, compactions int) {
	var (
		removed float64 // tokens by which the context is smaller than the recorded one
		kept    int     // the first call whose items are still held
		fetched []int32 // the items fetched again since the last compaction
	)
	fixed := float64(min(t.calls[0].Context(), mostFixedTokens))
	compacted := fixed + summaryTokens + recordTokens + keptTokens
	for i, c := range t.calls {
		if c.shrunk { // what the host dropped is taken to be what the budget had dropped already
			removed = max(0, removed-float64(t.calls[i-1].Context()-c.Context()))
		}
		recorded, gain := float64(c.Context()), removed*c.carry
		turn := func(tokens float64) {
			gain -= c.extraTurn(p, recorded-removed) + c.write*tokens
			removed -= tokens
		}
		if size := recorded - removed; i > 0 && size > max(float64(budget), compacted) {
			// The call's recorded input is paid by the request for the summary. The call itself is then
			// made with a new context, of which only the fixed part is cached.
			gain -= p.Output*summaryTokens + c.read*fixed + c.write*(compacted-fixed)
			removed, fetched = recorded-compacted, nil
			for kept = i; kept > 0 && !t.calls[kept].shrunk && c.Context()-t.calls[kept-1].Context() <= keptTokens; {
				kept--
			}
			kept++
			for range o.turns {
				turn(turnTokens)
			}
			compactions += report.One(!c.duplicate)
		}
		for _, need := range c.recalls {
			if o.fetchTokens > 0 && int(need.call) < kept && !slices.Contains(fetched, need.number) {
				fetched = append(fetched, need.number)
				turn(min(float64(need.chars)/c.charsPerToken, o.fetchTokens))
			}
		}
		if !c.duplicate {
			saved += gain
		}
	}
	return saved, compactions
}

// worthwhileShare is the least saving for which a budget is recommended.
const worthwhileShare = 0.02

// recommend returns the budget whose low end is best, or 0 if none is worthwhile.
// The low end decides because each compaction risks more than the simulation can price.
func recommend(budgets []Budget) (tokens int64) {
	best := worthwhileShare
	for _, b := range budgets {
		if b.Low >= best {
			tokens, best = b.Tokens, b.Low
		}
	}
	return tokens
}
