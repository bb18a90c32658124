//go:build real

package e2e

import "testing"

func TestCopilotAsksBeforeAToolThatOnlyReads(t *testing.T) {
	s := serve(t, "copilot")
	has(t, CopilotWith(s.Bed, nil, s.scout("big.go")).Results[0], "Permission denied because no interactive user")
}
