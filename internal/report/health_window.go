package report

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// The context windows that Claude Code gives a model, in tokens.
const (
	smallWindow = 200_000
	largeWindow = 1_000_000
)

// antigravityWindow is about where that host compacts, as others have measured it.
const antigravityWindow = 256_000

// smallModels are those up to version 4.6. The host takes any other to have the large window.
var smallModels = txt.Pattern(`claude-(3|[a-z]+-4(-[0-6])?(-\d{8}|$|[^-\d]|-\D))`)

// windowOf goes by the model, since a transcript does not record the window. A context that has
// outgrown the small one settles the matter.
func windowOf(model string, peak int64) int64 {
	if peak <= smallWindow && !strings.Contains(model, "[1m]") && (model == "" || smallModels().MatchString(model)) {
		return smallWindow
	}
	return largeWindow
}
