package gpu

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/policy"
)

// newClient has time limits that a loaded machine cannot miss.
func newClient(t testing.TB, url string) *Client {
	local := policy.Default().Local
	local.BaseURL, local.Deadline, local.RequestTimeout = url, time.Minute, 5*time.Minute
	return New(policy.Loaded{Policy: policy.Policy{Local: local}, StateDir: t.TempDir(), Getenv: func(string) string { return "" }}, "", time.Now)
}

// question offers lines 1 to n, each as a group. Line 7 holds the word "needle".
func question(n int) excerpt.Question {
	q := excerpt.Question{Task: "Find the cause.", MaxSpans: 3}
	for i := 1; i <= n; i++ {
		text := fmt.Sprintf("compiled private/unit_%d.go", i)
		if i == 7 {
			text = "the needle is here"
		}
		q.Candidates = append(q.Candidates, []excerpt.Line{{Number: i, Text: text}})
	}
	return q
}

func outcomes(t *testing.T, c *Client) string {
	t.Helper()
	var all []string
	if err := ledger.In(c.config.StateDir).Scan(time.Time{}, func(e ledger.Entry) { all = append(all, e.GPU.Outcome) }); err != nil {
		t.Fatal(err)
	}
	return strings.Join(all, " ")
}
