package replay

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/report"
)

// charsPerToken takes the figure that gives fewer tokens unless the model is known to be denser.
func charsPerToken(model string) float64 {
	if strings.Contains(model, "opus-4-7") || strings.Contains(model, "opus-4-8") {
		return report.DenseCharsPerToken
	}
	return report.SparseCharsPerToken
}

// An account follows one end of the range through a conversation. Text that is kept out of the
// context saves a cache write on the next model call, and the cost of carrying it on each call after
// that until a compaction.
type account struct {
	chars int64 // kept out in all; negative where more was added
	fresh int64 // characters since the last model call
	held  int64 // characters before it
}

func (a *account) remove(chars int) {
	a.chars += int64(chars)
	a.fresh += int64(chars)
}

// modelCall returns what the call would have cost less.
func (a *account) modelCall(c call) float64 {
	saved := (c.write*float64(a.fresh) + c.carry*float64(a.held)) / c.charsPerToken
	a.held, a.fresh = a.held+a.fresh, 0
	return saved
}

func (a *account) compacted() { a.fresh, a.held = 0, 0 }
