package view

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

func allocated(run func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// The bound is on all that is allocated, of which about a third is live at once.
func TestDenseFilesTakeLittleMemory(t *testing.T) {
	const size, most = 4 << 20, 45
	for name, unit := range map[string]string{"a.py": "x=1\n", "a.txt": "x\n", "a.js": "\n", "a.md": "# x\n", "a.yaml": "x:\n"} {
		source := strings.Repeat(unit, size/len(unit)) + "x = needleName\n"
		var a Answer
		asking := allocated(func() {
			a = answer(t, Question{Query: "`x` needleName", Files: []File{{Path: name, Source: []byte(source)}}})
		})
		req := request(name, source, talk())
		viewing := allocated(func() { View(t.Context(), req, Plan{Head: 1}) })
		if asking > most*size || viewing > most*size {
			t.Errorf("%s: a question allocates %d times the file, and a view %d", name, asking/size, viewing/size)
		}
		if first, _, _ := strings.Cut(a.Text, "\n"); !strings.HasSuffix(first, " x = needleName") {
			t.Errorf("%s:\n%s", name, a.Text)
		}
	}
}

func TestManyDenseFilesAreNotAllKept(t *testing.T) {
	const files, lines = 40, 25_000
	q := Question{Query: "`x`"}
	for i := range files {
		q.Files = append(q.Files, File{Path: fmt.Sprint(i, ".py"), Source: []byte(strings.Repeat("x=1\n", lines))})
	}
	before, kept := liveBytes(), 0
	q.Picker = pickerFunc(func(excerpt.Question) ([]excerpt.Span, error) {
		kept = liveBytes() - before
		return nil, nil
	})
	a := answer(t, q)
	if times := kept / (files * lines * len("x=1\n")); times > 10 {
		t.Errorf("%d times the files are kept", times)
	}
	if !strings.HasPrefix(a.Text, "0.py:L1-L1 x=1\n") || !strings.Contains(a.Text, txt.Plural(files*lines-len(a.Citations), "more place")) {
		t.Errorf("answer:\n%s", a.Text)
	}
}

func TestAskStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	a, err := Ask(ctx, Question{Query: "renew", Files: []File{{Path: "lease.py", Source: []byte(leasePy)}}})
	if !errors.Is(err, context.Canceled) || a.Text != "" {
		t.Errorf("got %v and %q", err, a.Text)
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
					answer(b, Question{Query: "`x`", Files: []File{{Path: name, Source: req.Source}}, Picker: picking("x")})
					View(b.Context(), req, Plan{Head: 1})
				}
			})
		}
	}
}
