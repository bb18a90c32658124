package view

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/testbed"
)

func TestCuesChooseWhatIsShown(t *testing.T) {
	source, want, name := goSource(60), stepSpan(41), stepName(41) // lines 829-846
	noise := "Look at " + stepName(3) + ", " + stepName(9) + " and " + stepName(20) + " first."
	for _, tc := range []struct {
		name  string
		talk  *testbed.Conversation
		shown bool
	}{
		{"no conversation", talk(), false},
		{"unknown records", talk().Line(`{"type":"future"}`).Line("not json"), false},
		{"name", talk().Prompt("fix " + name), true},
		{"name among older talk", talk().Prompt(noise).Say(noise).Prompt("now fix `" + name + "`"), true},
		{"name before a go-ahead", talk().Prompt("what is wrong?").Say("I would change " + name + ".").Prompt("yes"), true},
		{"word in a message", talk().Prompt("why do I see 'slot 2 of mark" + letters(41) + " is over'?"), true},
		{"file:line", talk().Prompt("see lease/store.go:835"), true},
		{"line of file", talk().Prompt("change main.go, and line 835 of store.go"), true},
		{"range", talk().Prompt("store.go lines 830–840 look wrong"), true},
		{"link", talk().Prompt("https://example.com/x/blob/main/lease/store.go#L830-L840"), true},
		{"line alone", talk().Prompt("something is off around line 835"), true},
		{"line under a heading", talk().Prompt("## `store.go`\n- drop the check (~line 835)\n## main.go\n- line 12"), true},
		{"line of another file", talk().Prompt("## store.go\n- tidy\n## main.go\n- drop the check (line 835)"), false},
		{"longer name", talk().Prompt("see old_store.go:835"), false},
		{"base name with no full path", talk().Prompt("CI says /build/x/store.go:835"), true},
		{"base name beside a full path", talk().Prompt("lease/store.go:100 and cache/store.go:835"), false},
		{"windows path", talk().Prompt(`C:\app\lease\store.go(835,3): error`), true},
		{"grep", talk().Bash("grep -rn slots .", "./lease/store.go:835:\tif s.slots\n./main.go:3:x"), true},
		{"grep context", talk().Bash("grep -rn -A1 slots .", "lease/store.go-835-\tif s.slots"), true},
		{"grep of one file", talk().Bash("grep -in slots lease/store.go", "835:\tif s.slots"), true},
		{"grep of another file", talk().Bash("grep -n slots main.go", "835:\tif s.slots"), false},
		{"diff", talk().Bash("git diff", "--- a/lease/store.go\n+++ b/lease/store.go\n@@ -832,6 +832,7 @@\n+x"), true},
		{"digest", talk().Prompt(noise).Bash("go test ./...", "Exit code 1\n[spillway] 3 of 900 lines.\n[… 1-800]\n\t"+storePath+":835 +0x1d"), true},
		{"traceback", talk().Bash("./run", "Exit code 1\n  File \"lease/store.go\", line 835, in run"), true},
		{"name in a failure", talk().Bash("./run", "Exit code 1\nno mark"+letters(41)), true},
		{"agent's report", talk().Call("Agent", testbed.Args{"prompt": "find it"}, "It is in store.go:835.", nil), true},
		{"plan", talk().Call("ExitPlanMode", testbed.Args{"plan": "Change `" + name + "`."}, "approved", nil), true},
		{"before a compaction", talk().Prompt("fix " + name).Compact().Prompt("go on"), false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if r := checkedView(t, request(storePath, source, tc.talk)); excerpt.Covers(r.Shown, want) != tc.shown {
				t.Errorf("shown = %v, want lines %v shown: %v", r.Shown, want, tc.shown)
			}
		})
	}
}

func TestOddNamesAreFoundInCues(t *testing.T) {
	for path, prompt := range map[string]string{
		"/app/[id].go": "see app/[id].go:835", "/app/my store.go": "my store.go:835", "/app/größe.go": "größe.go:835",
		"/app/store.go": "请修改store.go:835的问题", "/app/b.go": "请修改" + stepName(41) + "函数",
	} {
		if r := checkedView(t, request(path, goSource(60), talk().Prompt(prompt))); !excerpt.Covers(r.Shown, stepSpan(41)) {
			t.Errorf("%s: shown = %v", prompt, r.Shown)
		}
	}
}

func TestPlainNamesAndWordsCountBesideALongOutline(t *testing.T) {
	for name, prompt := range map[string]string{"Step250": "Step250 is wrong", "renew": "renew is broken", "retryBackoff": "the retries back off too slowly"} {
		source := strings.ReplaceAll(goSource(300), stepName(251), name)
		if r := checkedView(t, request(storePath, source, talk().Prompt(prompt))); !excerpt.Covers(r.Shown, stepSpan(251)) {
			t.Errorf("%s: shown = %v", prompt, r.Shown)
		}
	}
}

func TestPlainWordOfALongPromptCounts(t *testing.T) {
	source := strings.ReplaceAll(goSource(60), "mark"+letters(41), "penguins")
	prompt := strings.Repeat("Go on with the work. ", 60) + "Mind the penguin."
	if r := checkedView(t, request(storePath, source, talk().Prompt(prompt))); !excerpt.Covers(r.Shown, stepSpan(41)) {
		t.Errorf("shown = %v", r.Shown)
	}
}

func TestViewIsSmallerWhenNothingPointsAtTheFile(t *testing.T) {
	guess := checkedView(t, request(storePath, goSource(60), talk()))
	focused := checkedView(t, request(storePath, goSource(60), talk().Prompt("fix store.go")))
	if 4*guess.Chars > 3*focused.Chars {
		t.Errorf("%d characters without a cue and %d with one", guess.Chars, focused.Chars)
	}
}

func TestEveryDeclarationIsListedOrShown(t *testing.T) {
	r := checkedView(t, request(storePath, goSource(60), talk()))
	for i := range 60 {
		entry := fmt.Sprintf("\n%v\tfunc %s(s *Store, count int) error {\n", stepSpan(i), stepName(i))
		if !strings.Contains(r.Text, entry) && !excerpt.Covers(r.Shown, stepSpan(i)) {
			t.Errorf("no entry %q", entry)
		}
	}
}

func TestLongDeclarationIsCutIntoPieces(t *testing.T) {
	source := "package p\n\n\n\n\nfunc long() {\n" + strings.Repeat("\tif busy(queue, worker) {\n\t\twait(queue)\n\t}\n\n", 400) + "}\n"
	r := checkedView(t, request(storePath, source, talk().Prompt("store.go:1200")))
	if !excerpt.Covers(r.Shown, excerpt.Span{First: 1199, Last: 1201}) || !strings.Contains(r.Text, "\tfunc long() {\n") {
		t.Errorf("shown = %v in:\n%s", r.Shown, r.Text)
	}
}

func TestLargeViewUsesTheReadResult(t *testing.T) {
	r := checkedView(t, request(storePath, goSource(150), talk().Prompt("store.go lines 2000-2100 and 500")))
	for _, s := range []excerpt.Span{{First: 1, Last: 5}, {First: 2000, Last: 2100}, {First: 500, Last: 500}} {
		if !excerpt.Covers(r.Shown, s) {
			t.Errorf("lines %v are not in %v", s, r.Shown)
		}
	}
	if !r.Replace || r.Chars < settings.DefaultProfile().NoteChars || !strings.Contains(r.Text, "Lines "+r.Slice.String()) {
		t.Errorf("slice %v, replace %v, %d characters", r.Slice, r.Replace, r.Chars)
	}
	if small := checkedView(t, request(storePath, goSource(40), talk())); small.Replace || small.Slice != (excerpt.Span{First: 1, Last: 5}) {
		t.Errorf("a small view has slice %v, replace %v", small.Slice, small.Replace)
	}
}

func TestOverflowingOutlineIsFolded(t *testing.T) {
	var source strings.Builder
	for class := range 30 {
		fmt.Fprintf(&source, "class Table%d:\n", class)
		for method := range 40 {
			fmt.Fprintf(&source, "    def column_%d_%d(self):\n        return %[2]d\n\n", class, method)
		}
	}
	r := checkedView(t, request("/src/tables.py", source.String(), talk().Prompt("fix column_17_23")))
	for class := range 30 {
		if !strings.Contains(r.String(), fmt.Sprintf("\tclass Table%d:\n", class)) {
			t.Errorf("class %d is not listed", class)
		}
	}
	if !strings.Contains(r.Text, "declarations are not listed") || !strings.Contains(r.String(), "def column_17_23(self):\n2129\t        return 23") {
		t.Errorf("view:\n%s", r)
	}
	flat := checkedView(t, request(storePath, goSource(3000), talk().Prompt("fix "+stepName(2222))))
	if !strings.Contains(flat.Text, "of 3,000 declarations are not listed") || !strings.Contains(flat.Text, "too large for one Read") ||
		!excerpt.Covers(flat.Shown, stepSpan(2222)) {
		t.Errorf("view:\n%s", flat)
	}
	if guess := checkedView(t, request(storePath, goSource(3000), talk())); !strings.Contains(guess.Text, stepName(2048)) {
		t.Errorf("the entries are not spread over the file:\n%s", guess)
	}
}

func TestUnbalancedFileHasNoRanges(t *testing.T) {
	source := strings.Replace(goSource(60), "func "+stepName(30), "<<<<<<< HEAD\n{\n=======\n>>>>>>> main\nfunc "+stepName(30), 1)
	r := checkedView(t, request(storePath, source, talk()))
	for line := range strings.SplitSeq(r.Text, "\n") {
		if m := quotedLine.FindStringSubmatch(line); m != nil && m[2] != "" {
			t.Errorf("guessed range: %s", line)
		}
	}
	if !strings.Contains(r.Text, "does not balance") || !strings.Contains(r.String(), "\t<<<<<<< HEAD\n") {
		t.Errorf("view:\n%s", r)
	}
}

func TestEncodingsKeepLineNumbers(t *testing.T) {
	source := goSource(60)
	for name, variant := range map[string]string{
		"CRLF":             strings.ReplaceAll(source, "\n", "\r\n"),
		"BOM":              "\xef\xbb\xbf" + source,
		"UTF-16":           testbed.UTF16(source),
		"Latin-1":          strings.ReplaceAll(source, "is over", "d\xe9pass\xe9"),
		"no final newline": strings.TrimSpace(source),
	} {
		r := checkedView(t, request(storePath, variant, talk().Prompt("fix "+stepName(59))))
		if !strings.Contains(r.String(), "\n1189\tfunc "+stepName(59)) || !excerpt.Covers(r.Shown, stepSpan(59)) {
			t.Errorf("%s: shown = %v", name, r.Shown)
		}
	}
}

func TestFilesThatToolsWriteGetAFewLines(t *testing.T) {
	for path, tc := range map[string]struct{ source, want string }{
		"/src/package-lock.json": {"{\n" + strings.Repeat("  \"a\": {\"version\": \"1.0.0\"},\n", 2000) + "}\n", "a lock file"},
		"/src/it's.min.js":       {strings.Repeat("var a=function(b){return b+1};", 20_000), `'/src/it'\''s.min.js'`},
		"/src/api.go":            {"// Code generated by protoc. DO NOT EDIT.\n" + goSource(60), "is generated"},
	} {
		req := request(path, tc.source, talk())
		r := checkedView(t, req)
		if Decide(req).Head == 0 || r.Chars > 800 || !strings.Contains(r.Text, tc.want) || !strings.Contains(r.Text, "grep ") {
			t.Errorf("%s:\n%s", path, r)
		}
		if cut := strings.Contains(r.Content, "[… "); r.Replace != cut {
			t.Errorf("%s: replace = %v with the head cut: %v", path, r.Replace, cut)
		}
	}
}

func TestModelPicksAreShown(t *testing.T) {
	req := request(storePath, goSource(60), talk().Prompt("make it quicker, see store.go:100"))
	rules := checkedView(t, req)
	req.Picker = picking(stepName(41))
	r := checkedView(t, req)
	if excerpt.Covers(rules.Shown, stepSpan(41)) || !excerpt.Covers(r.Shown, stepSpan(41)) || !r.Model {
		t.Errorf("shown = %v with the model and %v without", r.Shown, rules.Shown)
	}
	req.Picker = picking("func")
	if r := checkedView(t, req); !excerpt.Covers(r.Shown, stepSpan(4)) {
		t.Errorf("a model that picks everything displaced line 100: %v", r.Shown)
	}
	for name, picker := range map[string]pickerFunc{
		"down": func(excerpt.Question) ([]excerpt.Span, error) { return nil, errors.New("down") },
		"nonsense": func(excerpt.Question) ([]excerpt.Span, error) {
			return []excerpt.Span{{First: 9000, Last: 1 << 30}}, nil
		},
	} {
		req.Picker = picker
		if r := checkedView(t, req); r.String() != rules.String() || r.Model {
			t.Errorf("a model that is %s changed the view", name)
		}
	}
}

func TestAnyFileGivesAnHonestView(t *testing.T) {
	fragments := []string{
		"\n", "\r\n", "// note\n", "import x from 'x'\n", "function run(a, b) {\n  return a\n}\n", "const a = 1; function b() {}\n",
		"@Wired()\nclass A {\n  @Get('/x')\n  m() {\n    go()\n  }\n}\n", "describe('x', () => {\n  it('y', () => {})\n})\n",
		"let s = '" + strings.Repeat("é x ", 400) + "'\n", "let t = '" + strings.Repeat("\xff", 700) + "'\n",
		"function big() {\n" + strings.Repeat("  step(1)\n", 200) + "}\n",
	}
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
		_ = flag.Set("rapid.checks", "40")
	}
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 1, 30).Draw(t, "parts"), "")
		source = strings.Repeat(source, rapid.IntRange(1, 12).Draw(t, "copies"))
		prompt := fmt.Sprintf("fix run at a.ts:%d", rapid.IntRange(0, 3000).Draw(t, "line"))
		req := request(rapid.SampledFrom([]string{"/a.ts", "/a.lua"}).Draw(t, "path"), source, talk().Prompt(prompt))
		req.Policy.MaxPercent = rapid.IntRange(1, 100).Draw(t, "percent")
		checkedView(t, req)
	})
}

func FuzzView(f *testing.F) {
	f.Add("def a():\n  pass\n", "review a.py:1-2, lines 3 and 4 of `b.py`\n| a.py | 3 |", "@@ -1 +2,99999999 @@\n3:x")
	f.Add("\xff\xff\xff\xffA!1 1 8", "a cut line that is longer than its source", "")
	f.Add("\n", "<command-name>/x</command-name> don't read the whole file", "a.py-1-")
	f.Fuzz(func(t *testing.T, source, prompt, output string) {
		req := request("/a.py", strings.Repeat(source, 20)+"x\n", talk().Prompt(prompt).Bash("grep -n x a.py", output))
		req.Policy.MinBytes = 0
		checkedView(t, req)
		wantsWhole(newTarget(req.Path, nil), req.History())
	})
}

// With equal weights, the many functions that the failure shares words with take all the room.
func TestWhatTheModelSaidOutranksWhatAFailurePrinted(t *testing.T) {
	var log strings.Builder
	for i := range 100 {
		fmt.Fprintf(&log, "FAIL: %s: slot 2 of mark%s is over\n", stepName(i), letters(i))
	}
	c := talk().Prompt(strings.Repeat("Go on with the work. ", 60)).Say("The message comes from `mark"+letters(141)+"`.").Bash("./check", log.String())
	if r := checkedView(t, request(storePath, goSource(150), c)); !excerpt.Covers(r.Shown, stepSpan(141)) {
		t.Errorf("shown = %v", r.Shown)
	}
}
