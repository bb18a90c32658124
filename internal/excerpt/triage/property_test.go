package triage

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

var (
	gapMark    = regexp.MustCompile(`^\[… (\d+)(?:-(\d+))?\]$`)
	inlineMark = regexp.MustCompile(` ?\[(?:…|redacted)[^\]]*\] ?|\x{fffd}`)
	unprinted  = regexp.MustCompile(`\x1b(?:\[[ -?]*[@-~]|\][^\a\x1b]*(?:\a|\x1b\\)|[()][0-9AB]|[=>78M])|\^\[(?:\[[0-9;?]*[mK]|\[[0-9;?]+[A-Za-z]|\(B)|[\x00-\x08\x0b-\x1f\x7f]`)
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// checkFaithful asserts that the digest's lines and gaps cover the source exactly and in order, that
// each line is its source line's own text, and that the digest is within its limits.
func checkFaithful(t failer, output string, r Result, o Options) {
	t.Helper()
	source := strings.Split(strings.TrimSuffix(output, "\n"), "\n")
	shown := strings.Split(strings.TrimSuffix(r.Text, "\n"), "\n")
	if !strings.HasPrefix(shown[0], excerpt.Header) || !utf8.ValidString(r.Text) || r.Lines != len(source) {
		t.Fatalf("bad header, encoding or count (%d of %d):\n%s", r.Lines, len(source), r.Text)
	}
	if utf8.RuneCountInString(r.Text) > o.Policy.MaxChars || o.Status != 0 && len(r.Text) > o.Host.Failure.Whole {
		t.Fatalf("%d bytes with a cap of %d", len(r.Text), o.Policy.MaxChars)
	}
	next := 1
	for _, text := range shown[1:] {
		if !excerpt.Covers(r.Shown, excerpt.Span{First: next, Last: next}) {
			m := gapMark.FindStringSubmatch(text)
			if m == nil || m[1] != strconv.Itoa(next) {
				t.Fatalf("want a gap from line %d, got %q", next, text)
			}
			last, _ := strconv.Atoi(m[2])
			next = max(next, last) + 1
			continue
		}
		rest := unprinted.ReplaceAllString(source[next-1], "")
		for _, part := range inlineMark.Split(text, -1) {
			var found bool
			if _, rest, found = strings.Cut(rest, strings.TrimSpace(part)); !found {
				t.Fatalf("line %d is shown as %q, but is %q", next, text, source[next-1])
			}
		}
		next++
	}
	if next != len(source)+1 {
		t.Fatalf("the digest ends at line %d of %d:\n%s", next-1, len(source), r.Text)
	}
}

func TestAnyMixtureOfLogsIsDigestedFaithfully(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
		_ = flag.Set("rapid.nofailfile", "true")
	}
	var logs [][]string
	for _, c := range recordings(t, "logs") {
		logs = append(logs, strings.SplitAfter(string(c.output), "\n"))
	}
	rapid.Check(t, func(rt *rapid.T) {
		var output strings.Builder
		for range rapid.IntRange(1, 8).Draw(rt, "pieces") {
			lines := logs[rapid.IntRange(0, len(logs)-1).Draw(rt, "log")]
			from := rapid.IntRange(0, len(lines)-1).Draw(rt, "from")
			output.WriteString(strings.Join(lines[from:min(len(lines), from+rapid.IntRange(1, 400).Draw(rt, "lines"))], ""))
			output.WriteString(strings.Repeat(rapid.StringN(0, 40, -1).Draw(rt, "noise"), rapid.IntRange(0, 500).Draw(rt, "times")))
		}
		o := options(rapid.SampledFrom([]string{"make", "./job", "cat x", "make; cat x", "go test -bench ."}).Draw(rt, "command"), rapid.IntRange(0, 1).Draw(rt, "status"))
		o.Policy.MaxChars = rapid.IntRange(300, 40_000).Draw(rt, "cap")
		r := digest(t, output.String(), o)
		if r.Text == "" {
			return
		}
		checkFaithful(rt, output.String(), r, o)
		if size := output.Len(); len(r.Text)*3 > size*2 && !o.Host.Cut(o.Status).Cuts(int64(size)) {
			rt.Fatalf("%d of %d bytes does not save a third", len(r.Text), size)
		}
		if again := digest(t, output.String(), o); again.Text != r.Text {
			rt.Fatalf("two digests of one output:\n%s\n%s", r.Text, again.Text)
		}
	})
}

// Pieces of the tables, shuffled, reach corners that neither real logs nor random bytes do.
func TestAnySoupOfMarksIsDigestedFaithfully(t *testing.T) {
	pieces := strings.Split("\n|\n|\n|\n|\n|\n| |  |\t|\r|:|1|0|a.go|/|(|)|[|]|\"|'|>|-|+|^|#|%|.|...|×|✓|\xe2|\x1b[31m|12:00:00|{\"Output\":\"|\"}|--> |at |line |error|FAIL|ok|INFO|tests|expected|\n##[error]|\nshell: |\n>   |\n2031-02-03T04:00:00.1234567Z |\na\tb\t2031-02-03T04:00:00.1234567Z ", "|")
	for _, r := range rows {
		pieces = append(pieces, "\n"+strings.NewReplacer("*", "x", "%", "7").Replace(r.pattern))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 1000 {
		var output strings.Builder
		for range random.IntN(150) {
			output.WriteString(pieces[random.IntN(1+random.IntN(len(pieces)))])
		}
		o := options([]string{"make", "./job", "pytest -s --cov"}[n%3], n%2)
		o.Force, o.Policy.MinLines, o.Policy.MinChars = n%5 > 1, 0, 0
		if r := digest(t, output.String(), o); r.Text != "" {
			checkFaithful(t, output.String(), r, o)
		}
	}
}

func FuzzDigest(f *testing.F) {
	for _, seed := range []string{
		"=== RUN   TestA\n    a_test.go:1: x\n--- FAIL: TestA (0s)\n", "\x1b[31merror\x1b[0m: a\rb\r\n", "1) x\n  at y (z.js:1:2)\n",
		`{"Action":"output","Output":"FAIL\n"}`, "[12:00:00] [error] \xe2\x80 \"x", "x\n --> a.rs:1:2\n  |\n", "$ a\nThe command \"a\" exited with 1.\n",
	} {
		f.Add(seed, uint8(3))
	}
	f.Fuzz(func(t *testing.T, text string, times uint8) {
		output := strings.Repeat(text, int(times))
		o := options("make", 1)
		o.Force = true
		r := digest(t, output, o)
		if r.Text != "" {
			checkFaithful(t, string(txt.Decode([]byte(output))), r, o)
		}
	})
}
