package policy

import "testing"

func TestPricesCanBeOverridden(t *testing.T) {
	l := load(t, layers{
		user:    "[prices]\noutput = 4\ncache_write = nan\ncache_write_1h = -1\ncache_read = '0.2'\n[prices.cache_read_by_model]\nopus = 0.3\n",
		project: "prices.output = 1",
	})
	if p := l.Prices; len(l.Problems) != 4 || p.Output != 4 || p.CacheWrite != 1.25 || p.CacheWriteHour != 2 {
		t.Errorf("prices %+v, problems %v", p, l.Problems)
	}
	for model, want := range map[string]float64{"claude-opus-4-8": 0.3, "claude-opus-5-5[1m]": 0.05, "claude-fable-5": 0.1, "claude-fable-5-1": 0.025} {
		if got := l.Prices.CacheReadOf(model); got != want {
			t.Errorf("a cache read on %s costs %v, want %v", model, got, want)
		}
	}
}
