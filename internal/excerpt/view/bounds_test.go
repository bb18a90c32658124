package view

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
)

// The bound is on all that is allocated, of which about a third is live at once.
func TestDenseFilesTakeLittleMemory(t *testing.T) {
	const size, most = 4 << 20, 45
	for name, unit := range map[string]string{"a.py": "x=1\n", "a.txt": "x\n", "a.js": "\n", "a.md": "# x\n", "a.yaml": "x:\n"} {
		source := strings.Repeat(unit, size/len(unit)) + "x = needleName\n"
		req := request(name, source, talk())
		viewing := testbed.Allocated(func() { View(t.Context(), req, Plan{Head: 1}) })
		if viewing > most*size {
			t.Errorf("%s: a view allocates %d times the file", name, viewing/size)
		}
	}
}

// BenchmarkDegenerate should show about the same speed at both sizes.
func BenchmarkDegenerate(b *testing.B) {
	for name, unit := range map[string][2]string{
		"flat.py": {"x=1\n"}, "nested.js": {"function x(){\n", "}\n"}, "nested.rb": {"def x\n", "end\n"}, "headings.md": {"# x\n"},
		"line.js": {"function x(){};"}, "blank.go": {"\n"},
	} {
		for _, n := range []int{20_000, 200_000} {
			source := strings.Repeat(unit[0], n) + strings.Repeat(unit[1], n)
			req := request(name, source, talk())
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				b.SetBytes(int64(len(source)))
				b.ReportAllocs()
				for b.Loop() {
					View(b.Context(), req, Plan{Head: 1})
				}
			})
		}
	}
}
