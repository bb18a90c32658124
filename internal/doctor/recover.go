package doctor

import (
	"context"
	"errors"

	"github.com/spillway-hook/spillway/internal/draft"
	"github.com/spillway-hook/spillway/internal/governor"
	"github.com/spillway-hook/spillway/policy"
)

// Recover undoes the drafts and edits that a dead process left half done, where they touch a path
// that concerns the caller. It returns a sentence on each.
func Recover(stateDir string, concerns func(path string) bool) []string {
	if stateDir == "" {
		return nil
	}
	return append(draft.Recover(stateDir, concerns), governor.Recover(stateDir, concerns)...)
}

func checkInterrupted(_ context.Context, e exam) []Finding {
	var findings []Finding
	for _, note := range Recover(policy.StateDir(e.policy.Getenv), func(string) bool { return true }) {
		findings = append(findings, advised(Warn, errors.New(note), "look over the file"))
	}
	return findings
}
