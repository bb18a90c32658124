//go:build real

package e2e

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/ledger"
)

// isView checks that r is well under the size of source, and that each numbered line is that line.
func isView(t *testing.T, r Result, source string) {
	t.Helper()
	has(t, r.Extra, "[spillway] View of")
	if len(r.All()) > len(source)/2 {
		t.Errorf("the view has %d characters, the file %d", len(r.All()), len(source))
	}
	lines := strings.Split(source, "\n")
	quoted := regexp.MustCompile(`(?m)^(\d+)(?:-\d+)?\t(.*)$`).FindAllStringSubmatch(r.All(), -1)
	for _, m := range quoted {
		n, _ := strconv.Atoi(m[1])
		if start, _, _ := strings.Cut(m[2], "[…"); !strings.Contains(lines[n-1], strings.TrimSpace(start)) {
			t.Errorf("line %d is %q, but %q is shown", n, lines[n-1], m[2])
		}
	}
	if len(quoted) < 20 {
		t.Errorf("only %d lines in %s", len(quoted), clip(r.All()))
	}
}

func isUntouched(t *testing.T, r Result, wanted ...string) {
	t.Helper()
	has(t, r.Text, wanted...)
	lacks(t, r.All(), "[spillway]")
}

func TestALargeReadIsAViewAndEditWorks(t *testing.T) {
	c := installed(t)
	big := c.Path("big.go")
	s := &Script{Prompt: "Step250 adds the wrong amount", Steps: []Step{
		Read(big),
		Write(big, "package big\n"),
		Read(big, `"offset":1503`, `"limit":10`),
		Edit(big, "marker-150", "edited-150"),
		Edit(big, "total := n * 250 // marker-250", "total := n"),
		Read(big),
		Write(big, "package big\n"),
	}}
	c.Drive(everything, s)
	r := s.Results
	isView(t, r[0], bigSource())
	has(t, r[0].All(), "1\tpackage big", "2503\tfunc Step250(", "2504\t\ttotal := n * 250 // marker-250")
	has(t, r[1].Text, "seen only part of big.go", "Edit")
	isUntouched(t, r[2], "1504\t\ttotal := n * 150")
	isUntouched(t, r[5], "edited-150", "2504\t\ttotal := n\n", "marker-299")
	if !r[1].IsError || r[3].IsError || r[4].IsError || c.Read(big) != "package big\n" {
		t.Errorf("%+v %+v %+v %+v", r[1], r[3], r[4], r[6])
	}
	noFaults(c)
}

func TestFilesThatTheHostWouldRefuse(t *testing.T) {
	c := installed(t)
	huge := bigSource() + strings.Repeat(strings.TrimPrefix(bigSource(), "package big\n"), 7)
	r := c.Play(everything,
		Read(c.Write("huge.go", huge)),
		Read(c.Write("app.min.js", strings.Repeat("var a=1;", 5000))),
		Read(c.Write("vendor.min.js", strings.Repeat("var a=1;", 50_000))))
	isView(t, r[0], huge)
	for _, minified := range r[1:] {
		has(t, minified.Extra, "minified")
		if len(minified.All()) > 2500 {
			t.Errorf("%d characters", len(minified.All()))
		}
	}
}

func TestReadsThatPassUntouched(t *testing.T) {
	c := installed(t)
	png, _ := base64.StdEncoding.DecodeString("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==")
	notebook := `{"cells":[{"cell_type":"code","metadata":{},"outputs":[],"source":` + Quote(bigSource()[:20_000]) + `}],"metadata":{},"nbformat":4}`
	steps := []Step{
		Read(c.Path("big.go"), `"limit":2000`),
		Read(c.Write("notes.md", bigSource())),
		Read(c.Write(".env.local", bigSource())),
		Read(c.Write("small.go", bigSource()[:16_000]+"// marker-100")),
		Read(c.Write("run.ipynb", notebook)),
	}
	if c.Version == Pinned {
		steps = append(steps, Read(c.Write("other.go", bigSource()), `"allow_large":true`))
	}
	n := len(steps)
	r := c.Play(everything, append(steps,
		Read(c.Write("dot.png", string(png)+strings.Repeat("\x00", 20_000))),
		Bash("make check 2>/dev/null | head -1600"),
		Then(func(r []Result) Step { return Read(copyIn(r[n+1])) }))...)
	for _, result := range r[:n] {
		isUntouched(t, result, "marker-100")
	}
	isUntouched(t, r[n], "<image>")
	isUntouched(t, r[n+2], "TestCase0400")
}

func TestADeniedReadLeaksNothing(t *testing.T) {
	c := installed(t)
	outside := c.Write(filepath.Join(c.Home, "private.go"), bigSource())
	s := &Script{Steps: []Step{Read(c.Path("big.go")), Read(outside)}}
	out := c.Drive([]string{"--disallowedTools", "Read(./big.go)"}, s)
	for _, r := range s.Results {
		lacks(t, r.All(), "package big", "Step0", "3,00", "300")
		if !r.IsError {
			t.Errorf("it was read: %s", clip(r.Text))
		}
	}
	lacks(t, out.Stream, "Step0")
}

func TestALimitedReadSaysSoWhenPostToolUseDies(t *testing.T) {
	c := installed(t)
	hook := filepath.Join(c.Bin, "spillway-hook")
	shellRun(c, "mv "+hook+" "+hook+".real")
	c.Write(hook, "#!/bin/bash\nevent=$(cat)\n[[ $event == *'\"PostToolUse\"'* ]] && kill -9 $$\nprintf %s \"$event\" | "+hook+".real\n")
	big := c.Path("big.go")
	r := c.Play(everything, Read(big), Write(big, "lost"), Read(big))
	has(t, r[0].Extra, "[spillway] This Read is limited")
	lacks(t, r[0].All(), "marker-150", "View of")
	has(t, r[1].Text, "seen only part of big.go")
	has(t, r[2].Text, "marker-150")
	if c.Read(big) != bigSource() {
		t.Error("the file was overwritten")
	}
}

func TestEachAgentHasItsOwnState(t *testing.T) {
	c := installed(t)
	big := c.Path("big.go")
	sub := &Script{Prompt: "Look at Step120 for me", Steps: []Step{
		Read(big), Write(big, "lost"), Bash("seq 100000"),
		Then(func(r []Result) Step { return Read(copyIn(r[2]), `"offset":50000`, `"limit":1`) }),
	}}
	main := &Script{Steps: []Step{Read(big), Read(big), Agent(sub)}}
	c.Drive(everything, main, sub)
	isView(t, main.Results[0], bigSource())
	isUntouched(t, main.Results[1], "marker-150")
	isView(t, sub.Results[0], bigSource())
	has(t, sub.Results[0].All(), "1204\t\ttotal := n * 120")
	has(t, sub.Results[1].Text, "seen only part")
	has(t, sub.Results[3].Text, "50000\t50000")
}

func TestCompactAndClearResetTheState(t *testing.T) {
	c := installed(t)
	turn := func(prompt string) *Script {
		return &Script{Prompt: prompt, Steps: []Step{
			Read(c.Path("big.go")), Read(c.Path("big.go")), Bash("make test"),
			Then(func(r []Result) Step { return Read(copyIn(r[2]), `"limit":1`) }),
		}}
	}
	first, compacted, cleared := turn("Begin the work"), turn("Go on after the summary"), turn("Start afresh")
	out := c.Converse(Allow("Bash"), first, &Script{Prompt: "/compact"}, compacted, &Script{Prompt: "/clear"}, cleared)
	has(t, out.Stream, "compact_boundary")
	for _, s := range []*Script{first, compacted, cleared} {
		isView(t, s.Results[0], bigSource())
		isUntouched(t, s.Results[1], "marker-150")
		isDigest(t, s.Results[2])
		has(t, s.Results[3].Text, "TestCase0000")
	}
	isDigest(t, c.Play([]string{"--resume", out.Session, "--allowedTools", "Bash"}, Bash("make test"))[0])
	noFaults(c)
}

func TestLogsAndTranscriptsAreShortened(t *testing.T) {
	c := installed(t)
	earlier := c.Drive(everything, &Script{Prompt: "Count the passes", Steps: []Step{Bash("head -900 pass.txt")}})
	raw, _ := filepath.Glob(filepath.Join(c.Home, ".claude", "projects", "*", earlier.Session+".jsonl"))
	r := c.Play(everything,
		Read(c.Write("build.log", failingLog())),
		Bash("make test", `"run_in_background":true`), Bash("sleep 3"), Bash("sleep 1"),
		Then(func(r []Result) Step { return Read(taskIn(r[1])) }),
		Read(c.Write("old.jsonl", c.Read(raw[0]))))
	for _, log := range []Result{r[0], r[4]} {
		has(t, log.Extra, "3002\t    "+failure)
	}
	has(t, r[5].Extra, "Count the passes", "head -900 pass.txt")
	for _, result := range []Result{r[0], r[4], r[5]} {
		if len(result.All()) > 4000 {
			t.Errorf("%d characters: %s", len(result.All()), clip(result.All()))
		}
	}
}

func TestPollingIsRefusedUntilTheOutputChanges(t *testing.T) {
	c := installed(t)
	poll := Then(func(r []Result) Step { return Read(taskIn(r[0])) })
	await := func(name string) string { return "until [ -f " + name + " ]; do sleep 0.1; done; " }
	s := &Script{Steps: []Step{
		Bash("echo one; touch a; "+await("b")+"echo two; touch c; "+await("d"), `"run_in_background":true`),
		Bash(await("a")), poll, poll, poll, poll, poll, poll,
		Bash("touch b; " + await("c")), poll, Bash("touch d"),
	}}
	c.Drive(everything, s)
	r := s.Results
	has(t, r[2].Text, "one")
	for i, wait := range []string{"10s", "20s", "40s", "1m20s"} {
		has(t, r[3+i].Text, "still running", "notified", "at least "+wait)
	}
	has(t, r[7].Text, "Let it read again?") // with no one to ask, the question becomes the refusal
	has(t, r[9].Text, "two")
}

func TestSavingsAreCountedHonestly(t *testing.T) {
	c := installed(t)
	r := c.Play(everything,
		Bash("make check; make check; make test"),
		Bash("make test 2>&1 | tail -20"),
		Then(func(r []Result) Step { return Bash("sed -n 1,100p " + copyIn(r[0])) }),
		Bash("seq 5000000"))
	s := savings(c, ledger.Digest)
	if len(s) != 2 || s[0].Host != 10_000 || !s[0].Rescued || s[1].Host != 2000 {
		t.Fatalf("the ledger has %+v", s)
	}
	if want := len([]rune(strings.TrimPrefix(r[0].Text, "Exit code 2\n"))); s[0].Shown != want {
		t.Errorf("%d characters are booked, %d were shown", s[0].Shown, want)
	}
	fetched := 0
	for _, e := range entries(c) {
		if e.Fetch != nil {
			fetched += e.Fetch.Chars
		}
	}
	if fetched != len(r[2].Text) {
		t.Errorf("%d characters are subtracted, %d were fetched", fetched, len(r[2].Text))
	}
}

func TestBackingOff(t *testing.T) {
	c := installed(t)
	var steps []Step
	for i := range 4 {
		file := c.Write(fmt.Sprintf("copy%d.go", i), bigSource())
		steps = append(steps, Read(file), Read(file))
	}
	c.Write("short.mk", "all:\n\t@make -s check 2>/dev/null | head -200\n")
	for i := range 4 {
		command := fmt.Sprintf("make -f short.mk N=%d", i)
		steps = append(steps, Bash(command), Bash("SPILLWAY=off "+command))
	}
	r := c.Play(everything, append(steps, Bash("make test"))...)
	isView(t, r[4], bigSource())
	isUntouched(t, r[6], "marker-150")
	has(t, r[12].Text, "[spillway]")
	isUntouched(t, r[14], "TestCase0050")
	isDigest(t, r[16]) // what the host would cut is still rescued
	has(t, strings.ToLower(c.Spillway("stats").Stdout), "backed off")
}

func TestABrokenPolicyIsReportedOnce(t *testing.T) {
	c := installed(t)
	c.Write("spillway.toml", "[bash]\nmin_lines = = 3\n")
	s := &Script{Steps: []Step{Bash("make test"), Bash("echo fine"), Bash("make test")}}
	out := c.Drive(append([]string{"--include-hook-events"}, everything...), s)
	isDigest(t, s.Results[0])
	told := 0
	for line := range strings.Lines(out.Stream) {
		if strings.Contains(line, `"hook_response"`) && strings.Contains(line, "spillway.toml:2") {
			told++
		}
	}
	if told != 1 {
		t.Errorf("the user was told %d times", told)
	}
}

func TestAMaskingHookAddedLaterIsNotUndone(t *testing.T) {
	c := installed(t)
	reply := `{"hookSpecificOutput":{"hookEventName":"PostToolUse","updatedToolOutput":{"stdout":"masked","stderr":"","interrupted":false}}}`
	c.Write(".claude/settings.local.json",
		`{"hooks":{"PostToolUse":[{"matcher":"Bash","hooks":[{"type":"command","command":`+Quote("cat >/dev/null; echo '"+reply+"'")+`}]}]}}`)
	s := &Script{Steps: []Step{Bash("make check 2>/dev/null | head -200"), Read(c.Path("big.go"))}}
	has(t, c.Drive(everything, s).Stream, "--allow-overlap")
	isUntouched(t, s.Results[0], "masked")
	isView(t, s.Results[1], bigSource())
	if s := savings(c, ledger.Digest); len(s) != 0 {
		t.Errorf("the ledger has %+v", s)
	}
}
