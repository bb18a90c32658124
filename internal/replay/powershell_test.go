package replay

import (
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/policy"
)

func TestOnlyASuccessInPowerShellIsShortened(t *testing.T) {
	for heading, saves := range map[string]bool{"": true, "Exit code 1\n": false} {
		c := new(testbed.Conversation).Reply(testbed.Args{"type": "tool_use", "id": "u", "name": "PowerShell", "input": testbed.Args{"command": "go test ./..."}})
		c.Record("user", testbed.Args{"message": testbed.Args{"content": []testbed.Args{{
			"type": "tool_result", "tool_use_id": "u", "content": heading + testLog(150), "is_error": !saves,
		}}}})
		if r := rerun(t, policy.Default(), c); len(r.Families) != 1 || r.SavedBest > 0 != saves {
			t.Errorf("%q: saved %d in %v", heading, r.SavedBest, r.Families)
		}
	}
}
