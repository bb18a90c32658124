package replay

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/report"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

const storePath = "/app/store.go"

// storeSource is 40 KB of Go. Only the body of StepN holds localNameN and the number 7000+N.
func storeSource() string {
	source := "package store\n\n"
	for i := range 60 {
		source += fmt.Sprintf("func Step%d(n int) int {\n\tlocalName%d := n + %d\n%s\treturn n\n}\n\n", i, i, 7000+i, strings.Repeat("\tn += n * 2 // keep the total growing\n", 16))
	}
	return source
}

func testLog(tests int) string {
	var log strings.Builder
	for i := range tests {
		fmt.Fprintf(&log, "=== RUN   TestCase%d\n--- PASS: TestCase%d (0.00s)\n", i, i)
	}
	return log.String() + "PASS\nok  \texample.com/store\t0.412s"
}

// viewed is a conversation whose last step is a Read that becomes a view of Step10.
func viewed() *testbed.Conversation {
	return (&testbed.Conversation{Cwd: "/app", Context: 50_000}).Prompt("Fix the sum in Step10").Read(storePath, storeSource())
}

func rerun(t testing.TB, p policy.Policy, talks ...*testbed.Conversation) Report {
	t.Helper()
	dir := t.TempDir()
	for i, c := range talks {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".jsonl")), []byte(c.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r, err := Run([]string{dir}, p, 200_000, func(int64, int64) {})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestReplayCountsEachResultOnce(t *testing.T) {
	c := new(testbed.Conversation).Bash("git status", "né").Bash("git log", "Exit code 1").Read("/a.txt", "x")
	c.Record("user", testbed.Args{"message": testbed.Args{"content": []testbed.Args{{
		"type": "tool_result", "tool_use_id": "lost", "content": []testbed.Args{{"type": "text", "text": "1234"}, {"type": "image", "source": testbed.Args{"data": "AAAA"}}},
	}}}})
	c.Line(c.String() + `{"type":"progress","data":{"content":[{"type":"tool_result","content":"no"}]}}`).Line("torn {")
	c.Agent = "helper"
	r := rerun(t, policy.Default(), c.Bash("ls", "a"), new(testbed.Conversation).Line("{}"))
	got := fmt.Sprint(r.Transcripts, r.ToolResults, r.ToolResultChars, r.Tools, r.Families, r.Files, len(r.Skipped))
	if want := "1 5 21 [{Bash 3 14 0} {(unknown) 1 4 0} {Read 1 3 0}] [{git 2 13 0} {ls 1 1 0}] [{/a.txt 1 3 0}] 1"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if r.NoteChars == 0 || r.SavedBest != -r.NoteChars || r.SavedWorst != r.SavedBest {
		t.Errorf("with nothing shortened, only the note should count: %+v", r)
	}
}

func TestReplayAddsUpAcrossWorkers(t *testing.T) {
	c := viewed().Say("localName40").Bash("go test -v", testLog(200)).Say("Done")
	var others []*testbed.Conversation
	for i := range 8 {
		others = append(others, new(testbed.Conversation).Line(strings.ReplaceAll(c.String(), "msg_", fmt.Sprint("msg", i))))
	}
	one, many := rerun(t, policy.Default(), c), rerun(t, policy.Default(), others...)
	figures := func(r Report, times int64) (all []int64) {
		view := r.Shortened[1]
		for _, n := range []int64{r.ToolResultChars, r.SavedBest, r.SavedWorst, r.ModelledCost, r.NoteChars, view.Shown, int64(view.Names), r.Files[0].Saved} {
			all = append(all, n*times)
		}
		return all
	}
	if !slices.Equal(figures(one, 8), figures(many, 1)) || math.Abs(one.CostShareWorst-many.CostShareWorst) > 1e-9 {
		t.Errorf("one: %+v\neight: %+v", one, many)
	}
}

func TestReplayFindsWhatTheModelLaterNeeded(t *testing.T) {
	edit := func(c *testbed.Conversation, old string) *testbed.Conversation {
		return c.Call("Edit", testbed.Args{"file_path": storePath, "old_string": old, "new_string": "n++"}, "ok", nil)
	}
	slice := func(c *testbed.Conversation) *testbed.Conversation {
		return c.Call("Read", testbed.Args{"file_path": storePath, "offset": 844, "limit": 1}, "   844→\tlocalName40 := n + 7040", nil)
	}
	multi := testbed.Args{"file_path": storePath, "edits": []testbed.Args{{"old_string": "n + 7010"}, {"old_string": "n + 7040"}}}
	subagent := viewed()
	subagent.Agent = "helper"
	for name, c := range map[string]struct {
		talk                     *testbed.Conversation
		edits, overwrites, names int
	}{
		"nothing":                   {talk: viewed().Say("It is fine")},
		"an edit of a shown line":   {talk: edit(viewed(), "localName10 := n + 7010")},
		"an edit of a folded line":  {talk: edit(viewed(), "n + 7040"), edits: 1},
		"two such edits":            {talk: edit(edit(viewed(), "n + 7040"), "n + 7041"), edits: 1},
		"part of a MultiEdit":       {talk: viewed().Call("MultiEdit", multi, "ok", nil), edits: 1},
		"beside an earlier edit":    {talk: edit(viewed(), "\tn++\n\tlocalName40 := n + 7040"), edits: 1},
		"a slice read anyway":       {talk: edit(slice(viewed()), "localName40 := n + 7040")},
		"all of it read anyway":     {talk: edit(viewed().Read(storePath, storeSource()), "n + 7040")},
		"an edit after compaction":  {talk: edit(viewed().Compact(), "n + 7040")},
		"another agent's edit":      {talk: edit(subagent, "n + 7040")},
		"an overwrite":              {talk: viewed().Call("Write", testbed.Args{"file_path": storePath}, "ok", nil), overwrites: 1},
		"a folded name in a reply":  {talk: viewed().Say("localName40 is unused"), names: 1},
		"a folded name in a search": {talk: viewed().Bash("grep -r\nlocalName40", "x"), names: 1},
		"a name that the user gave": {talk: viewed().Prompt("See localName40").Say("localName40 is unused")},
	} {
		r := rerun(t, policy.Default(), c.talk)
		if len(r.Shortened) != 1 {
			t.Fatalf("%s: %+v", name, r)
		}
		k := r.Shortened[0]
		if k.Results != 1 || k.Edits != c.edits || k.Overwrites != c.overwrites || k.Names != c.names || k.Misses != c.edits+c.overwrites+c.names {
			t.Errorf("%s: %+v", name, k)
		}
		if r.SavedBest != k.Recorded-k.Shown-r.NoteChars || r.SavedWorst != r.SavedBest-int64(k.Misses)*k.Recorded {
			t.Errorf("%s: saved %d to %d with %+v", name, r.SavedWorst, r.SavedBest, k)
		}
	}
}

func TestReplayPricesTheCache(t *testing.T) {
	c := viewed().Say("One").Say("Two").Say("localName40").Say("Four").Compact().Say("Five")
	c.Line(strings.Replace(strings.Split(c.String(), "\n")[3], `"u4"`, `"again"`, 1)) // a later block of a counted call
	r := rerun(t, policy.Default(), c)
	view, note := r.Shortened[0], float64(r.NoteChars)/2
	best := (float64(view.Recorded-view.Shown)*(1.25+3*0.1) - note*(1.25+4*0.1) - note*1.25) / 2.8
	worst := best - float64(view.Recorded)*1.25/2.8 - (0.1*50_000 + 5*150)
	cost := 6 * 0.1 * 50_000
	if float64(r.ModelledCost) != cost || math.Abs(r.CostShareBest*cost-best) > 1 || math.Abs(r.CostShareWorst*cost-worst) > 1 {
		t.Errorf("got %v to %v of %v, want %v to %v of %v", r.CostShareWorst, r.CostShareBest, r.ModelledCost, worst/cost, best/cost, cost)
	}
}

func TestReplayStopsCreditingResultsThatTheHostCleared(t *testing.T) {
	saved := func(c *testbed.Conversation) float64 {
		r := rerun(t, policy.Default(), c)
		return math.Round(r.CostShareBest * float64(r.ModelledCost))
	}
	c := viewed().Say("One")
	want := saved(c)
	c.Context /= 2
	if got := saved(c.Say("Two").Say("Three")); got != want {
		t.Errorf("saved %v, want %v", got, want)
	}
}

func TestReplayFollowsTheHooksAndThePolicy(t *testing.T) {
	log := testLog(200)
	bash := func(command, output string) *testbed.Conversation {
		return new(testbed.Conversation).Bash(command, output)
	}
	never := policy.Default()
	never.Bash.Never, never.Read.Never = []string{"go test"}, []string{"**/store.go"}
	for name, c := range map[string]struct {
		talk *testbed.Conversation
		want int
	}{
		"a passing run":     {bash("go test -v ./...", log), 1},
		"a failing run":     {bash("go test -v ./...", "Exit code 1\n"+log+"\n--- FAIL: TestLast (0.00s)"), 1},
		"a view":            {viewed(), 1},
		"a view, compacted": {viewed().Compact().Read(storePath, storeSource()), 2},
		"a tail":            {bash("go test -v ./... | tail -20", testLog(9)), 0},
		"data":              {bash("cat run.txt", log), 0},
		"switched off":      {bash("SPILLWAY=off go test -v ./...", log), 0},
		"a digest already":  {bash("go test -v ./...", excerpt.Header+" 90 of 900 lines.\n"+log), 0},
	} {
		results := func(p policy.Policy) (n int) {
			for _, k := range rerun(t, p, c.talk).Shortened {
				n += k.Results
			}
			return n
		}
		if got, excluded := results(policy.Default()), results(never); got != c.want || excluded != 0 {
			t.Errorf("%s: %d shortened, and %d although the policy says never", name, got, excluded)
		}
	}
}

func TestReplayCreditsOnlyWhatTheHostShowed(t *testing.T) {
	log := testLog(2000)
	preview := "<persisted-output>\nOutput too large (98KB). Full output saved to: /gone.txt\n\nPreview (first 2KB):\n" + log[:2000] + "\n...\n</persisted-output>"
	ends := "Exit code 1\n" + log[:5000] + "\n\n... [20000 characters truncated] ...\n\n" + log[25_000:30_000]
	for shown, c := range map[string]*testbed.Conversation{
		preview: new(testbed.Conversation).Call("Bash", testbed.Args{"command": "go test -v"}, preview, testbed.Args{"stdout": log[:30_000], "persistedOutputSize": len(log)}),
		ends:    new(testbed.Conversation).Bash("go test -v", ends),
	} {
		r, chars := rerun(t, policy.Default(), c), int64(utf8.RuneCountInString(shown))
		if r.HostCut != 1 || r.ToolResultChars != chars || r.SavedBest >= chars || r.SavedWorst != chars-8000-r.NoteChars {
			t.Errorf("of %d characters: %+v", chars, r)
		}
	}

	part := testbed.Args{"type": "text", "file": testbed.Args{"content": storeSource(), "numLines": 1263, "totalLines": 9000}}
	c := new(testbed.Conversation).Call("Read", testbed.Args{"file_path": storePath}, storeSource(), part)
	if r := rerun(t, policy.Default(), c.Read(storePath, storeSource())); r.NotReplayed != 1 || len(r.Shortened) > 0 {
		t.Errorf("part of a file, then a second Read: %+v", r)
	}
}

func TestReplayKeepsTextAsText(t *testing.T) {
	c := new(testbed.Conversation).Read(hostile, "x").Bash(hostile, "x").Call(hostile, nil, "x", nil)
	c.Context = 9000
	attach(c, testbed.Args{"type": "mcp_instructions_delta", "addedNames": []string{hostile}, "addedBlocks": []string{hostile}}).Say("Done")
	r := rerun(t, policy.Default(), c)
	r.Skipped = []Skipped{{Path: hostile, Reason: hostile}}
	var data strings.Builder
	if err := report.WriteJSON(&data, r); err != nil || strings.ContainsFunc(r.Text()+data.String(), txt.Controls) {
		t.Errorf("got %v, %q", err, r.Text())
	}
}

func FuzzReplay(f *testing.F) {
	f.Add(new(testbed.Conversation).Prompt("Go").Bash("go test", testLog(30)).Compact().Read("/a.go", "package a").String())
	f.Fuzz(func(t *testing.T, text string) {
		p := policy.Default()
		p.Read.MinBytes = 1
		if r := rerun(t, p, new(testbed.Conversation).Prompt("Go").Line(text)); r.SavedWorst > r.SavedBest || r.SavedBest > r.ToolResultChars {
			t.Errorf("got %+v", r)
		}
		if h, err := report.Check(strings.NewReader(text)); err == nil && strings.ContainsFunc(h.Text(), txt.Controls) {
			t.Errorf("got %q", h.Text())
		}
	})
}

const hostile = "\x1b[2J\u009b\u202e\n\"'><img src=x onerror=alert(1)></table><script>alert(1)</script>%s&amp;"
