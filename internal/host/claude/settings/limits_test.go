package settings

import (
	"fmt"
	"strings"
	"testing"
)

func TestBashShown(t *testing.T) {
	low, high := limits{setting: 4000}, limits{setting: 120_000}
	for _, c := range []struct {
		limits limits
		size   int64
		status int
		want   int
	}{
		{limits{}, 30_000, 0, 30_000}, {limits{}, 30_001, 0, 2000}, {limits{}, 11_000, 1, 11_000}, {limits{}, 1 << 30, 1, 10_000},
		{low, 4500, 0, 2000}, {low, 4500, 1, 4000}, {high, 62_000, 0, 62_000}, {high, 62_000, 1, 10_000},
		{limits{window: 150_000}, 35_000, 0, 2000}, {limits{window: 1000}, 3500, 0, 1000},
	} {
		if got := c.limits.profile().Cut(c.status).Shown(c.size); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestReadShownCountsLineNumbers(t *testing.T) {
	var numbered strings.Builder
	for n := 1; n <= 1234; n++ {
		fmt.Fprintf(&numbered, "%d\tabc\n", n)
	}
	l := DefaultProfile()
	if got := l.ReadShown(4*1234, 1234); got != numbered.Len() {
		t.Errorf("got %d, want %d", got, numbered.Len())
	}
	if l.ReadShown(200_000, 10) != 52_500 || l.ReadShown(l.ReadBytes+1, 10) != 0 {
		t.Error("what the host cuts or refuses is counted as shown")
	}
}
