package triage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/testbed"
)

// repeat gives n lines, each with its number in place of every %[1]d.
func repeat(n int, format string) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format+"\n", i+1)
	}
	return out.String()
}

func passes(n int) string { return repeat(n, "=== RUN   TestOK%[1]d\n--- PASS: TestOK%[1]d (0.00s)") }

const failure = "=== RUN   TestLease\n    lease_test.go:88: owner = \"\", want \"b\"\n--- FAIL: TestLease (0.00s)\n"

func TestDecision(t *testing.T) {
	long := passes(100) + failure + "FAIL\tlease\t0.1s\n"
	table := repeat(120, "model-%[1]d  0.%[1]d  error 1.%[1]d  PASS")
	for name, c := range map[string]struct {
		output, command string
		status          int
		change          func(*Options)
		want            bool
	}{
		"a log":                       {long, "go test", 1, nil, true},
		"40 lines":                    {passes(20), "go test", 0, nil, false},
		"a few huge lines":            {repeat(3, strings.Repeat("obj%[1]d.o ", 900)), "make", 0, nil, true},
		"under 4,000 characters":      {passes(60), "go test", 0, nil, false},
		"the same, with no floor":     {passes(60), "go test", 0, func(o *Options) { o.Policy.MinChars = 0 }, true},
		"the same, always":            {passes(60), "go test", 0, func(o *Options) { o.Policy.Always = []string{"go"} }, true},
		"the same, under a low limit": {passes(60), "go test", 0, func(o *Options) { o.Host.Success.Whole = 2000 }, true},
		"fewer lines than asked":      {long, "go test", 1, func(o *Options) { o.Policy.MinLines = 300 }, false},
		"bounded":                     {long, "go test 2>&1 | tail -n 300", 0, nil, false},
		"bounded, yet cut":            {passes(900), "go test | head -2000", 0, nil, true},
		"a fetched log shown whole":   {long, "gh run view 1 --log", 0, nil, false},
		"nothing":                     {"", "go test", 1, nil, false},
		"switched off for one call":   {long, "SPILLWAY=off go test", 1, nil, false},
		"switched off":                {long, "go test", 1, func(o *Options) { o.Policy.Enabled = false }, false},
		"never wins":                  {long, "go test", 1, func(o *Options) { o.Policy.Always, o.Policy.Never = []string{"go"}, []string{"go test"} }, false},
		"always":                      {long, "cat log", 0, func(o *Options) { o.Policy.Always = []string{"cat"} }, true},
		"forced":                      {passes(3), "cat log", 0, func(o *Options) { o.Force = true }, true},
		"a log asked for as data":     {long, "cat log", 0, nil, false},
		"data beside a log":           {long + table, "go test; cat results", 1, nil, false},
		"the same, cut by the host":   {passes(400) + long + table, "go test; cat results", 1, nil, true},
		"a script that runs tests":    {long, "./job", 0, nil, true},
		"a commit hook's tests":       {long, "git commit -m x", 1, nil, true},
		"a commit's list of files":    {"[main 3f9a1c0] x\n 90 files changed, 900 insertions(+)\n" + repeat(90, " create mode 100644 errors/e%[1]d.go"), "git commit -m x", 0, nil, false},
		"a script's results":          {table + "120 passed, 0 failed\n", "./job", 0, nil, false},
		"results and then a crash":    {table + "Traceback (most recent call last):\n  File \"a.py\", line 2\nKeyError: 'x'\n", "python a.py", 1, nil, false},
		"too little to save":          {repeat(50, "a.c:%[1]d:1: error: no member m%[1]d"), "make", 2, nil, false},
		"a digest, in a shorter cap":  {"[spillway] 200 of 900 lines.\n" + long, "go test", 1, func(o *Options) { o.Policy.MaxChars = 900 }, false},
	} {
		o := options(c.command, c.status)
		if c.change != nil {
			c.change(&o)
		}
		if r := digest(t, c.output, o); (r.Text != "") != c.want {
			t.Errorf("%s: got %q", name, r.Text)
		}
	}
}

func TestAwkwardText(t *testing.T) {
	log := passes(100) + failure + passes(100)
	utf16 := testbed.UTF16("𝄞\n" + log)
	for name, output := range map[string]string{
		"CRLF":              strings.ReplaceAll(log, "\n", "\r\n"),
		"colour and titles": strings.ReplaceAll(log, "--- FAIL", "\x1b]0;title\a\x1b[1;31m--- FAIL\x1b(B\x1b[m"),
		"progress bars":     strings.ReplaceAll(log, "--- FAIL", strings.Repeat("\r 10%|#   |", 9000)+"\r--- FAIL"),
		"drawn over":        strings.ReplaceAll(log, "TestLease (0.00s)", "TestLease (0.00s)\r 10%|#   |"),
		"UTF-16":            utf16,
		"invalid UTF-8":     strings.ReplaceAll(log, "want", "\xff\xe2\x80 want"),
		"one enormous line": strings.ReplaceAll(passes(9000)+failure+passes(9000), "\n", " "),
		"one long line":     strings.ReplaceAll(passes(70)+failure+passes(70), "\n", " "),
	} {
		t.Run(name, func(t *testing.T) {
			r := digest(t, output, options("go test", 1))
			wantAll(t, r, "--- FAIL: TestLease", `lease_test.go:88: owner = ""`)
			if len(r.Text) > 2000 || strings.ContainsAny(r.Text, "\x00\x1b\r") {
				t.Errorf("got %q", r.Text)
			}
			if !strings.HasPrefix(name, "UTF-16") {
				checkFaithful(t, output, r, options("go test", 1))
			}
		})
	}
}

func TestParallelTestsKeepTheirOwnOutput(t *testing.T) {
	output := "=== RUN   TestA\n=== PAUSE TestA\n=== RUN   TestB\n    b_test.go:3: error: expected outage\n=== CONT  TestA\n" +
		"    a_test.go:9: sum is off\n" + passes(200) + "--- PASS: TestB (0s)\n--- FAIL: TestA (0s)\n" + passes(50)
	wantAll(t, digest(t, output, options("go test", 1)), "=== RUN   TestB\n    b_test.go:3: error: expected outage\n=== CONT  TestA\n    a_test.go:9: sum is off", "--- FAIL: TestA")
	o := options("go test", 1)
	o.Policy.MaxChars = 330
	if r := digest(t, output, o); strings.Contains(r.Text, "outage") || !strings.Contains(r.Text, "sum is off") {
		t.Errorf("what a passing test logged comes before the failure:\n%s", r.Text)
	}
}

func TestBulletedNamesAfterAFailureAreNotItsDiff(t *testing.T) {
	var names string
	for _, a := range strings.Fields("add drop merge split price round ship tax hold scan") {
		for _, b := range strings.Fields("carts lines coupons gifts refunds orders baskets items") {
			names += "[info] - should " + a + " " + b + "\n"
		}
	}
	r := digest(t, names+"[info] - should sum *** FAILED ***\n[info]   19 did not equal 20 (CartSpec.scala:31)\n"+names+
		"[info] Tests: succeeded 160, failed 1\n", options("sbt test", 1))
	if wantAll(t, r, "should sum", "CartSpec.scala:31", "failed 1"); len(r.Text) > 600 {
		t.Errorf("%d characters:\n%s", len(r.Text), r.Text)
	}
}

func TestEveryFailureIsNamedBeforeAnyGetsMore(t *testing.T) {
	output := repeat(40, "  %[1]d) cart case%[1]d\n     Error: total is %[1]d\n"+strings.Repeat("       context of case %[1]d, at some length\n", 12)+"      at run (test/c%[1]d.js:7:1)\n")
	r := digest(t, output, options("npx mocha", 40))
	for i := 1; i <= 40; i++ {
		wantAll(t, r, fmt.Sprintf("cart case%d\n", i), fmt.Sprintf("total is %d\n", i), fmt.Sprintf("c%d.js:7", i))
	}
}

func TestOneCauseIsCounted(t *testing.T) {
	output := repeat(300, "--- FAIL: TestRepo%[1]d (0.00s)\n    repo_test.go:%[1]d: no such table: orders") + failure
	r := digest(t, output, options("go test", 1))
	wantAll(t, r, "299 more failures", "TestRepo1 ", "TestRepo5 ", "no such table", "lease_test.go:88")
	if len(r.Text) > 3500 {
		t.Errorf("%d bytes", len(r.Text))
	}
}

func TestCapIsAdmittedAndStaysWithinTheHost(t *testing.T) {
	output := repeat(2000, "a.c:%[1]d:1: error: no member m%[1]d") + "2000 errors generated.\n"
	for _, most := range []int{1000, 8000, 50_000} {
		o := options("make", 2)
		o.Policy.MaxChars = most
		r := digest(t, output, o)
		wantAll(t, r, "Capped at", "member m1\n", "2000 errors generated")
		if !r.Capped || len(r.Text) > min(most, o.Host.Failure.Whole-50) {
			t.Errorf("cap %d: %d bytes, capped %v", most, len(r.Text), r.Capped)
		}
	}
}

func TestUnrecognisedFailureShowsRareLinesAndTheEnd(t *testing.T) {
	output := repeat(900, "frob item %[1]d") + "the widget went sideways\n" + repeat(900, "frob item x%[1]d") + "bye\n"
	r := digest(t, output, options("./job", 3))
	wantAll(t, r, "No error was recognised", "the widget went sideways", "frob item x900\nbye\n")
	if r.Recognised {
		t.Error("Recognised is set")
	}
}

func TestWhatWasAskedForIsKept(t *testing.T) {
	for command, asked := range map[string]string{
		"go test -v -bench .":    repeat(60, "BenchmarkSort/n=%[1]d-8 \t 1000\t %[1]d ns/op"),
		"cargo bench":            repeat(30, "sort/%[1]d   time:   [1.%[1]d µs 1.5 µs 1.6 µs]\n   change: [-1.0%% +0.%[1]d%%]"),
		"pytest --cov":           "Name   Stmts   Miss  Cover\n-------\n" + repeat(90, "app/m%[1]d.py    40     %[1]d    80%%"),
		"npm test":               "File  | % Stmts | % Branch\n------|---\n" + repeat(60, " m%[1]d.js |   80 |   50"),
		"pytest --durations=40":  "=== slowest 40 durations ===\n" + repeat(40, "0.%[1]ds call     tests/test_a.py::test_%[1]d"),
		"go test -v -cover ./..": repeat(70, "ok  \texample.com/p%[1]d\t0.1s\tcoverage: 50.0%% of statements"),
	} {
		r := digest(t, passes(900)+asked+"\n900 passed in 1s\n", options(command, 0))
		for line := range strings.Lines(asked) {
			if !strings.HasPrefix(line, "---") {
				wantAll(t, r, line)
			}
		}
	}
	for command, output := range map[string]string{
		"pytest -s -k one":        repeat(200, "row %[1]d: total=3") + ".\n1 passed, 80 deselected in 0.1s\n",
		"go test -v -run TestOne": "=== RUN   TestOne\n" + repeat(500, "    a_test.go:4: row %[1]d") + "--- PASS: TestOne (0s)\nok  \ta\t0.1s\n",
		"npx jest a.test.js":      repeat(50, "  console.log\n    row %[1]d\n") + "Tests:       2 passed, 2 total\n",
	} {
		if r := digest(t, output, options(command, 0)); r.Text != "" {
			t.Errorf("%s: prints were digested:\n%s", command, r.Text)
		}
	}
}

func TestSecretsAreRedacted(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2", 9)
	key := "-----BEGIN RSA PRIVATE" + " KEY-----\n" + repeat(3, strings.Repeat("a1B2", 15)+"%[1]d") + "-----END RSA PRIVATE KEY-----\n"
	for pad := 0; pad < 12_000; pad += 1 + pad/12 {
		output := passes(300) + "error: bad key\n" + key + "error: " + strings.Repeat("x", pad) + "=" + token + "=" + strings.Repeat("y", pad) + "\n"
		if r := digest(t, output, options("make", 1)); strings.Contains(r.Text, "a1B2") || !strings.Contains(r.Text, excerpt.Redacted) {
			t.Fatalf("pad %d:\n%s", pad, r.Text)
		}
	}
}

func TestLongDataGetsHeadTailAndCounts(t *testing.T) {
	output := repeat(20_000, "row %[1]d,error")
	for _, command := range []string{"cat rows.csv", "python export.py"} {
		r := digest(t, output, options(command, 0))
		wantAll(t, r, "of 20,000 lines (308,894 bytes)", "\nrow 1,error\n", "\nrow 20000,error\n")
		checkFaithful(t, output, r, options(command, 0))
		if len(r.Text) > settings.DefaultProfile().Success.Head+300 {
			t.Errorf("%s: %d bytes", command, len(r.Text))
		}
	}
	wantAll(t, digest(t, `{"first":[`+strings.Repeat("1,", 40_000)+`0],"last":1}`, options("curl x", 0)), `{"first"`, `"last":1}`)
}

func TestFailingDataThatTheHostWouldCutKeepsBothEnds(t *testing.T) {
	output := repeat(10_000, "%[1]d") + "something odd\n" + repeat(10_000, "x%[1]d") + "FAIL: x\n"
	r := digest(t, output, options("cat rows missing", 1))
	wantAll(t, r, "\n1\n2\n", "\n300\n", "something odd", "\nx9700\n", "x10000\nFAIL: x\n")
	checkFaithful(t, output, r, options("", 1))
}

func TestNumbered(t *testing.T) {
	o := options("", 0)
	o.Force, o.Numbered = true, true
	wantAll(t, digest(t, passes(100)+failure+passes(9), o), "\n203\t--- FAIL: TestLease")
}

// stretched is head, then filler many times over, then tail, without holding them in memory.
type stretched struct {
	head, filler, tail string
	times              int64
}

func (s stretched) size() int64 { return int64(len(s.head)+len(s.tail)) + s.times*int64(len(s.filler)) }

func (s stretched) ReadAt(p []byte, at int64) (n int, err error) {
	for tailAt := s.size() - int64(len(s.tail)); n < len(p); {
		switch next := at + int64(n); {
		case next >= s.size():
			return n, io.EOF
		case next >= tailAt:
			n += copy(p[n:], s.tail[next-tailAt:])
		case next >= int64(len(s.head)):
			n += copy(p[n:], s.filler[(next-int64(len(s.head)))%int64(len(s.filler)):])
		default:
			n += copy(p[n:], s.head[next:])
		}
	}
	return n, nil
}

func TestLargeLogKeepsAFailureInItsMiddle(t *testing.T) {
	noise := repeat(30_000, "--- PASS: TestOK%[1]d (0.00s)\nERROR retry %[1]d failed")
	output := noise + failure + noise + "FAIL\tlease\t9s\n"
	r := digest(t, output, options("go test", 1))
	wantAll(t, r, failure, "FAIL\tlease")
	checkFaithful(t, output, r, options("go test", 1))
}

func TestHugeLogIsReadAtItsEnds(t *testing.T) {
	s := stretched{head: "error: at the start\n", filler: strings.Repeat("-", 7999) + "\n", tail: failure, times: 34_000}
	r, err := Digest(t.Context(), s, s.size(), options("make", 1))
	if err != nil {
		t.Fatal(err)
	}
	wantAll(t, r, "of 34,004 lines, chosen from the first and last", s.head, failure)
}

func TestReadErrorsAndCancellationAreReported(t *testing.T) {
	s := stretched{filler: "x\n", times: 5000}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Digest(ctx, s, s.size(), options("make", 1)); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	if _, err := Digest(t.Context(), brokenFile{}, 10_000, options("make", 1)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("unreadable: %v", err)
	}
}

type brokenFile struct{}

func (brokenFile) ReadAt([]byte, int64) (int, error) { return 0, io.ErrClosedPipe }
