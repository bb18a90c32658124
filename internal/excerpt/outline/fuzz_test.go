package outline

import (
	"bytes"
	"go/parser"
	gotoken "go/token"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

// check holds the package to the promises that it makes for any input.
func check(t *testing.T, name string, src []byte) {
	t.Helper()
	defer func() {
		if r := recover(); r != nil {
			t.Errorf("%s: %q", name, src)
			panic(r)
		}
	}()
	Classify(name, src)
	blank := Blank(name, src)
	for i, c := range src {
		if len(blank) != len(src) || blank[i] != c && (blank[i] != ' ' || c == '\n') {
			t.Fatalf("%s: %q was blanked to %q", name, src, blank)
		}
	}
	text := txt.Decode(src)
	o := File(name, src)
	if !o.Balanced && len(o.Decls) > 0 {
		t.Fatalf("%s: ranges for the unbalanced %q", name, src)
	}
	around := []excerpt.Span{{First: 1, Last: bytes.Count(bytes.TrimSuffix(text, []byte("\n")), []byte("\n")) + 1}}
	previous := 1
	for i, d := range o.Decls {
		ordered := d.Depth < len(around) && slices.IsSorted([]int{
			previous, d.Span.First, d.Signature.First, d.Line, d.Signature.Last, d.Span.Last, around[d.Depth].Last,
		})
		if !ordered || d.Kind == "" || !utf8.ValidString(d.Name) || strings.ContainsAny(d.Name, "\r\n") {
			t.Fatalf("%s: %+v within %v in %q", name, d, around, src)
		}
		around, previous = append(around[:d.Depth+1], d.Span), d.Span.First
		if i < 4 {
			Fields(name, src, d.Name)
		}
	}
}

func FuzzFile(f *testing.F) {
	all := samples(f)
	for i, s := range all {
		f.Add(uint8(i), s.src)
	}
	f.Fuzz(func(t *testing.T, i uint8, src []byte) { check(t, all[int(i)%len(all)].name, src) })
}

// TestDamagedSamples cuts each sample short, and moves or drops pieces of it.
func TestDamagedSamples(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range samples(t) {
		for range 100 {
			from, to := random.IntN(len(s.src)), random.IntN(len(s.src))
			end := min(from+random.IntN(12), len(s.src))
			check(t, s.name, s.src[:from])
			check(t, s.name, slices.Concat(s.src[:from], s.src[end:]))
			check(t, s.name, slices.Concat(s.src[:to], s.src[from:end], s.src[to:]))
		}
	}
}

// TestShuffledWords strings together a few of each sample's words and marks, which reaches odd
// corners of the finders that changing bytes seldom does.
func TestShuffledWords(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, s := range samples(t) {
		words := regexp.MustCompile(`\w+|[^\w\s(){}\[\]]|\n`).FindAll(s.src, -1)
		words = append(slices.CompactFunc(words, bytes.Equal), bytes.Fields(bytes.Repeat([]byte("() {} [] (a) {a} "), 8))...)
		for range 300 {
			var src []byte
			if strings.HasSuffix(s.name, ".php") {
				src = []byte("<?php ")
			}
			for range 1 + random.IntN(4) {
				from := random.IntN(len(words))
				run := words[from:min(from+1+random.IntN(4), len(words))]
				src = append(append(src, bytes.Join(run, []byte(" ")[:random.IntN(2)])...), " \n"[random.IntN(2)])
			}
			check(t, s.name, src[:len(src)-random.IntN(2)])
		}
	}
}

// TestDeepNesting checks that the lexer gives up, rather than recurse without a bound.
func TestDeepNesting(t *testing.T) {
	for name, unit := range map[string][2]string{"a.js": {"`${", "}`"}, "a.rb": {`"#{`, `}"`}, "a.sh": {`"$(`, `)"`}, "a.kt": {`"${`, `}"`}} {
		for depth, want := range map[int]bool{20: true, 5000: false} {
			src := strings.Repeat(unit[0], depth) + "x" + strings.Repeat(unit[1], depth)
			if got := File(name, []byte(src)).Balanced; got != want {
				t.Errorf("%s, %d deep: balanced is %t", name, depth, got)
			}
		}
	}
}

// BenchmarkFile outlines 3,000 lines of each sample, which is far denser in declarations than real
// code. It reports the best time as a ratio to go/parser's best on 3,000 lines of Go.
func BenchmarkFile(b *testing.B) {
	best := func(least time.Duration, run func()) time.Duration {
		start := time.Now()
		run()
		return min(least, time.Since(start))
	}
	all := samples(b)
	goSource := repeated(all[slices.IndexFunc(all, func(s sample) bool { return filepath.Ext(s.name) == ".go" })])
	for _, s := range all {
		src := repeated(s)
		b.Run(filepath.Base(s.name), func(b *testing.B) {
			if !File(s.name, src).Balanced {
				b.Fatal("the repeated sample does not balance")
			}
			ours, theirs := time.Hour, time.Hour
			for b.Loop() {
				ours = best(ours, func() { File(s.name, src) })
				theirs = best(theirs, func() { _, _ = parser.ParseFile(gotoken.NewFileSet(), "", goSource, parser.SkipObjectResolution) })
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours.Seconds()*1000, "ms")
			b.ReportMetric(float64(ours)/float64(theirs), "x-go/parser")
		})
	}
}

func repeated(s sample) []byte {
	body, _, _ := bytes.Cut(s.src, []byte("__END__"))
	var head []byte
	for _, opening := range []string{"import \"testing\"\n", "<?php\n"} {
		if n := bytes.Index(body, []byte(opening)); n >= 0 {
			head, body = body[:n+len(opening)], body[n+len(opening):]
		}
	}
	return slices.Concat(head, bytes.Repeat(body, 3000/bytes.Count(body, []byte("\n"))))
}
