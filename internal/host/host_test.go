package host

import (
	"fmt"
	"strings"
	"testing"
)

func TestBashShown(t *testing.T) {
	low, high := Limits{SuccessChars: 4000, WindowChars: 4000}, Limits{SuccessChars: 120_000, WindowChars: 120_000}
	for _, c := range []struct {
		limits Limits
		size   int64
		failed bool
		want   int
	}{
		{Limits{}, 30_000, false, 30_000}, {Limits{}, 30_001, false, 2000}, {Limits{}, 11_000, true, 11_000}, {Limits{}, 1 << 30, true, 10_000},
		{low, 4500, false, 2000}, {low, 4500, true, 4000}, {high, 62_000, false, 62_000}, {high, 62_000, true, 10_000},
		{Limits{WindowChars: 150_000}, 35_000, false, 2000}, {Limits{WindowChars: 1000}, 3500, false, 1000},
	} {
		if got := c.limits.BashShown(c.size, c.failed); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestReadShownCountsLineNumbers(t *testing.T) {
	var numbered strings.Builder
	for n := 1; n <= 1234; n++ {
		fmt.Fprintf(&numbered, "%d\tabc\n", n)
	}
	var l Limits
	if got := l.ReadShown(4*1234, 1234); got != numbered.Len() {
		t.Errorf("got %d, want %d", got, numbered.Len())
	}
	if l.ReadShown(200_000, 10) != 52_500 || l.ReadShown(ReadBytes+1, 10) != 0 {
		t.Error("what the host cuts or refuses is counted as shown")
	}
}

func TestProjectSlug(t *testing.T) {
	if got := ProjectSlug("/src/my app_é.v2"); got != "-src-my-app---v2" {
		t.Error(got)
	}
}
