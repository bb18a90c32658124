package triage

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

const (
	gotValue  = "q7Rt2x" + "Vb9Lm4" + "Zp0Ks8"
	wantValue = "w3Hn5c" + "Jd1Fy6" + "Ge8Ua2"
)

func madeUpToken(fill string) string { return "ghp_" + strings.Repeat(fill, 18) }

func mismatch(name, got, want string) string {
	return "=== RUN   " + name + "\n    a_test.go:8: got \"" + got + "\", want \"" + want + "\"\n--- FAIL: " + name + " (0.00s)\n"
}

func TestGuessesSpareWhatTheHostShows(t *testing.T) {
	guessed := mismatch("TestAuth", "Bearer "+gotValue, "Bearer "+wantValue)
	colours := repeat(100, strings.Repeat("\x1b[0m", 20)+"--- PASS: TestOK%[1]d (0.00s)")
	read := func(o *Options) { o.Numbered, o.Force, o.Status = true, true, 0 }
	for name, c := range map[string]struct {
		before, after string
		change        func(*Options)
		shown         bool
	}{
		"a failure shown whole":       {passes(100), passes(50), nil, true},
		"the start of a long one":     {passes(10), passes(900), nil, true},
		"its middle":                  {passes(200), passes(200), nil, false},
		"its end":                     {passes(400), passes(10), nil, true},
		"an end that the host loses":  {passes(900), passes(10), nil, false},
		"after bytes that we drop":    {colours, passes(200), nil, false},
		"the middle of a success":     {passes(200), passes(200), func(o *Options) { o.Status = 0 }, true},
		"the same under a low limit":  {passes(200), passes(200), func(o *Options) { o.Status, o.Host.Success.Whole = 0, 4000 }, false},
		"a file, before Read stops":   {passes(700), passes(900), read, true},
		"a file, after Read stops":    {passes(1500), passes(10), read, false},
		"a file that Read would deny": {passes(1), passes(6000), read, false},
	} {
		t.Run(name, func(t *testing.T) {
			o := options("go test", 1)
			if c.change != nil {
				c.change(&o)
			}
			want := `got "Bearer [redacted]", want "Bearer [redacted 2]"`
			if c.shown {
				want = `got "Bearer ` + gotValue + `", want "Bearer ` + wantValue + `"`
			}
			wantAll(t, digest(t, c.before+guessed+c.after, o), want)
		})
	}
}

func TestAPreviewGuessesOnlyPastTheHostsOwn(t *testing.T) {
	output := "token=" + gotValue + " " + madeUpToken("a1") + "\n" + repeat(9000, "row %[1]d") + "token=" + wantValue + "\n"
	wantAll(t, digest(t, output, options("cat rows", 0)), "token="+gotValue+" [redacted]\n", "token=[redacted 2]\n")
}

func TestMarksKeepValuesApart(t *testing.T) {
	a, b, c := madeUpToken("a1"), madeUpToken("b2"), madeUpToken("c3")
	key := func(body string) string {
		return "    -----BEGIN PRIVATE" + " KEY-----\n    " + strings.Repeat(body, 32) + "\n    -----END PRIVATE KEY-----\n"
	}
	for name, c := range map[string]struct {
		failures string
		want     []string
	}{
		"failures that differ only in a secret": {
			mismatch("TestA", a, b) + mismatch("TestB", c, b),
			[]string{`got "[redacted]", want "[redacted 2]"`, `got "[redacted 3]", want "[redacted 2]"`},
		},
		"a diff": {
			"--- FAIL: TestA (0.00s)\n    a_test.go:8: (-want +got)\n    - id: " + a + "\n    + id: " + b + "\n",
			[]string{"- id: [redacted]\n", "+ id: [redacted 2]\n"},
		},
		"a mark of the program's own": {mismatch("TestA", a, "[redacted]"), []string{`got "[redacted 2]", want "[redacted]"`}},
		"private keys": {
			"--- FAIL: TestA (0.00s)\n    a_test.go:8: keys differ:\n" + key("a1") + key("b2"),
			[]string{"\n[redacted]\n", "\n[redacted 2]\n"},
		},
	} {
		t.Run(name, func(t *testing.T) { wantAll(t, digest(t, passes(100)+c.failures, options("go test", 1)), c.want...) })
	}
}

func TestPicksAreOfferedRedactedAndShownLikeTheDigest(t *testing.T) {
	output := "the vault handed over " + madeUpToken("a1") + " with password=" + gotValue + "\n" +
		passes(100) + strings.Replace(mismatch("TestA", madeUpToken("b2"), madeUpToken("a1")), "a_test.go:8: ", "", 1)
	o := options("TOKEN="+madeUpToken("c3")+" go test", 1)
	first := digest(t, output, o)
	o.Picker = pickFunc(func(q excerpt.Question) ([]excerpt.Span, error) {
		for _, l := range append(slices.Concat(q.Candidates...), excerpt.Line{Text: q.Task}) {
			if strings.Contains(l.Text, gotValue) || strings.Contains(l.Text, "ghp_") {
				t.Errorf("the picker was offered %q", l.Text)
			}
		}
		return []excerpt.Span{{First: 1, Last: 1}}, nil
	})
	more, err := More(t.Context(), strings.NewReader(output), int64(len(output)), []excerpt.Span{{First: 202, Last: 204}}, o)
	marks := regexp.MustCompile(`got "(.*)", want "(.*)"`).FindStringSubmatch(first.Text)
	if err != nil || marks == nil || marks[1] == marks[2] || !strings.Contains(more, "over "+marks[2]+" with password="+gotValue) {
		t.Errorf("%v\n%s\n%s", err, first.Text, more)
	}
}
