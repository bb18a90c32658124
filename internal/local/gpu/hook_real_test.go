//go:build real && unix

package gpu

import (
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/internal/testbed"
)

func TestRealServersAddLinesToTheBuiltHooksDigest(t *testing.T) {
	rules := digest(testbed.New(t))
	gputest.EachReal(t, func(t *testing.T, server *gputest.Real) {
		bed := bedWith(t, server.URL)
		if result := bed.Hook("", "warm"); result.Status != 0 || !strings.Contains(result.Stdout, "context 4,096 tokens") {
			t.Fatalf("warm gave %+v", result)
		}
		got, added := digest(bed), 0
		for line := range strings.Lines(got) {
			switch {
			case strings.HasPrefix(line, "[…"), strings.Contains(rules, line):
			case strings.Contains(gputest.QuietLog(), line):
				added++
			default:
				t.Errorf("%q is not in the log", line)
			}
		}
		if added == 0 || !strings.Contains(got, "no owner") {
			t.Errorf("by rules:\n%s\nwith the model:\n%s", rules, got)
		}
	})
}
