package report

import "github.com/spillway-hook/spillway/internal/host/claude/settings"

// antigravityWindow is about where that host compacts, as others have measured it.
const antigravityWindow = 256_000

// windowOf goes by the model, since a transcript does not record the window. A context that has
// outgrown the small one settles the matter.
func windowOf(model string, peak int64) int64 {
	if peak <= settings.SmallWindow && (model == "" || settings.HasSmallWindow(model)) {
		return settings.SmallWindow
	}
	return settings.LargeWindow
}
