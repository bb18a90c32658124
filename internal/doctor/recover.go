package doctor

import (
	"context"

	"github.com/spillway-hook/spillway/internal/cloud"
	"github.com/spillway-hook/spillway/internal/local/draft"
)

// Recover undoes the drafts and edits that a dead process left half done, where they touch a path
// that concerns the caller. It returns a sentence on each.
func Recover(stateDir string, concerns func(path string) bool) []string {
	if stateDir == "" {
		return nil
	}
	return append(draft.Recover(stateDir, concerns), cloud.Recover(stateDir, concerns)...)
}

func checkInterrupted(_ context.Context, e subject) []Finding {
	var findings []Finding
	for _, note := range Recover(e.policy.StateDir, func(string) bool { return true }) {
		findings = append(findings, warning(note, "look over the file"))
	}
	return findings
}
