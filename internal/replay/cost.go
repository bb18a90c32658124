package replay

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/report"
)

// Prices relative to one uncached input token.
const (
	cacheWritePrice = 1.25
	cacheReadPrice  = 0.1
	outputPrice     = 5
	// retryTokens is what the model writes to ask for something again.
	retryTokens = 150
)

func price(u transcript.Usage) float64 {
	return float64(u.Input) + cacheWritePrice*float64(u.CacheWrite) + cacheReadPrice*float64(u.CacheRead) + outputPrice*float64(u.Output)
}

// charsPerToken takes the figure that gives fewer tokens unless the model is known to be denser.
func charsPerToken(model string) float64 {
	if strings.Contains(model, "opus-4-7") || strings.Contains(model, "opus-4-8") {
		return report.DenseCharsPerToken
	}
	return report.SparseCharsPerToken
}

// An account follows one end of the range through a conversation. Text that is kept out of the
// context saves a cache write on the next model call, and a cache read on each call after that
// until a compaction.
type account struct {
	chars int64   // kept out in all; negative where more was added
	cost  float64 // saved so far
	fresh int64   // characters since the last model call
	held  int64   // characters before it
}

func (a *account) remove(chars int) {
	a.chars += int64(chars)
	a.fresh += int64(chars)
}

func (a *account) modelCall(model string) {
	a.cost += (cacheWritePrice*float64(a.fresh) + cacheReadPrice*float64(a.held)) / charsPerToken(model)
	a.held, a.fresh = a.held+a.fresh, 0
}

// reread charges the text and the further model call that it takes to ask for it.
func (a *account) reread(chars int, contextTokens int64) {
	a.remove(-chars)
	a.cost -= cacheReadPrice*float64(contextTokens) + outputPrice*retryTokens
}

func (a *account) compacted() { a.fresh, a.held = 0, 0 }
