package host

import (
	"fmt"
	"strings"
	"testing"
)

func TestBashShown(t *testing.T) {
	for _, c := range []struct {
		size   int64
		failed bool
		want   int
	}{{30_000, false, 30_000}, {30_001, false, 2000}, {11_000, true, 11_000}, {1 << 30, true, 10_000}} {
		if got := BashShown(c.size, c.failed); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestReadShownCountsLineNumbers(t *testing.T) {
	var numbered strings.Builder
	for n := 1; n <= 1234; n++ {
		fmt.Fprintf(&numbered, "%d\tabc\n", n)
	}
	if got := ReadShown(4*1234, 1234); got != numbered.Len() {
		t.Errorf("got %d, want %d", got, numbered.Len())
	}
	if ReadShown(200_000, 10) != ReadChars || ReadShown(ReadBytes+1, 10) != 0 {
		t.Error("what the host cuts or refuses is counted as shown")
	}
}

func TestProjectSlug(t *testing.T) {
	if got := ProjectSlug("/src/my app_é.v2"); got != "-src-my-app---v2" {
		t.Error(got)
	}
}
