package antigravity

import (
	"encoding/json"
	"strings"
	"testing"
)

// A step that became two lines would shift the number of every later one.
func FuzzStep(f *testing.F) {
	f.Add(`{"step_index":1,"type":"PLANNER_RESPONSE","content":"a\nb","tool_calls":[{"name":"x\"","args":{"Path":"\"/a\"","n":"[1,\n2]"}}]}`, true)
	f.Add(`{"step_index":2,"source":"MODEL","status":"ERROR","error":"Created At: now\n"}`, false)
	f.Fuzz(func(t *testing.T, line string, short bool) {
		if s, ok := parseStep(line, short); ok && !strings.Contains(line, "\n") {
			history([]step{s})
			if record := s.record("id"); strings.Contains(record, "\n") || json.Valid([]byte(line)) && !json.Valid([]byte(record)) {
				t.Errorf("%s became %s", line, record)
			}
		}
	})
}
