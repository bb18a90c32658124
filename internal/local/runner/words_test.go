package runner

import (
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func texts(words []word) []string {
	var all []string
	for _, w := range words {
		all = append(all, w.text)
	}
	return all
}

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		system, line string
		want         []string
	}{
		{"linux", `go test -run 'A|B' ./...`, []string{"go", "test", "-run", "A|B", "./..."}},
		{"linux", `go test -run "^(A$|B)$" -run=^$ ""`, []string{"go", "test", "-run", "^(A$|B)$", "-run=^$", ""}},
		{"linux", `pytest a\ b.py -k 'it'"'"'s; $(x)'`, []string{"pytest", "a b.py", "-k", "it's; $(x)"}},
		{"linux", "  pytest\ta#b \n", []string{"pytest", "a#b"}},
		{"windows", `pytest tests\a.py "C:\a b\c"`, []string{"pytest", `tests\a.py`, `C:\a b\c`}},
	} {
		words, err := splitFor(c.system, c.line)
		if got := texts(words); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, %v", c.line, got, err)
		}
	}
}

func TestSplitRefusesWhatNeedsAShell(t *testing.T) {
	for line, want := range map[string]string{
		"pytest; id": "operator", "pytest && id": "operator", "pytest | tee x": "operator", "pytest &": "operator",
		"(pytest)": "operator", "pytest # x": "operator", "pytest > x": "redirect", "pytest 2>&1": "redirect", "pytest <x": "redirect",
		"pytest $(id)": "expand", "pytest `id`": "expand", "pytest $HOME": "expand", `pytest "${HOME}"`: "expand", "pytest $'a'": "expand",
		"pytest\nid": "several lines", "pytest\rid": "several lines", "pytest \\\nid": "several lines",
		"pytest 'a": "never closed", " ": "empty", "LD_PRELOAD=x pytest": "env_overrides",
	} {
		if _, err := splitFor("linux", line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
}

// FuzzSplit checks that whatever is accepted is one plain command to a real shell's parser too,
// with the same words.
func FuzzSplit(f *testing.F) {
	for _, seed := range []string{`-run 'A|B' "^x$" a\ b`, `"a\"b\c" ''`, `a#b $ x$`, `"$"`, `a\`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, args string) {
		line := strings.TrimSpace("go " + args)
		words, err := splitFor("linux", line)
		if err != nil || strings.ContainsAny(line, "{~") { // passed on unexpanded
			return
		}
		file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
		if err != nil {
			return
		}
		call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
		if !ok || len(file.Stmts) != 1 || len(file.Stmts[0].Redirs) > 0 {
			t.Fatalf("%q is more than a command", line)
		}
		if want, err := expand.Fields(nil, call.Args...); err != nil || !slices.Equal(texts(words), want) {
			t.Errorf("%q: got %q, want %q (%v)", line, texts(words), want, err)
		}
	})
}
