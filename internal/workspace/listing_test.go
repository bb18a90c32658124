package workspace_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/workspace"
)

func listing(t *testing.T, bed *testbed.Bed, names ...string) (*workspace.Listing, error) {
	t.Helper()
	w, err := workspace.Open(workspace.Source{Getenv: bed.Getenv, Project: bed.Project})
	if err != nil {
		t.Fatal(err)
	}
	l := w.Listing(w.Root)
	for _, name := range names {
		err = errors.Join(err, l.Add(t.Context(), name))
	}
	return l, err
}

func listed(t *testing.T, bed *testbed.Bed, names ...string) string {
	t.Helper()
	l, err := listing(t, bed, names...)
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, f := range l.Files {
		paths = append(paths, f.Path)
	}
	slices.Sort(paths)
	return strings.Join(paths, "|")
}

func TestListingTakesFilesFoldersAndGlobs(t *testing.T) {
	bed := testbed.New(t)
	for name := range strings.FieldsSeq("a.go a.png src/b.go src/b.tmp src/[id].ts src/deep/c.go src/vendor/v.go out/o.tmp tree/a.go") {
		bed.Write(name, "x")
	}
	bed.Write(".gitignore", "*.tmp\nout/\n")
	bed.Write("tree/.git", "gitdir: ../.git/worktrees/w")
	bed.Write(".git/worktrees/w/commondir", "../..")
	for names, want := range map[string]string{
		".":                    ".gitignore|a.go|src/[id].ts|src/b.go|src/deep/c.go",
		"src src/b.go":         "src/[id].ts|src/b.go|src/deep/c.go",
		"*.go":                 "a.go",
		"**/*.go":              "a.go|src/b.go|src/deep/c.go",
		"s*/{deep,none}":       "src/deep/c.go",
		"src/[id].ts":          "src/[id].ts",
		"src/b.tmp src/vendor": "src/b.tmp|src/vendor/v.go",
		"out":                  "out/o.tmp",
	} {
		if got := listed(t, bed, strings.Fields(names)...); got != want {
			t.Errorf("%s: got %s, want %s", names, got, want)
		}
	}
}

func TestListingIgnoresWhatGitDoes(t *testing.T) {
	git, bed := testbed.Need(t, "git"), testbed.New(t)
	for name := range strings.SplitSeq("a.log|keep.log|top|d/top|d/a.log|d/b.log|build/x|d/build|doc/a/b/x.md|doc/y.txt|gen/a|gen/keep|"+
		"#hash|!bang|space|{a,b}|a|d/e/f.c|d/f.c|x1.c|xa.c|crlf|own", "|") {
		bed.Write(name, "x")
	}
	bed.Write(".gitignore", "# a\n*.log\n!keep.log\n/top\nbuild/\n!build/x\ndoc/**/*.md\ngen/**\n!gen/keep\n\\#hash\n\\!bang\nspace  \n{a,b}\nx[!a-z].c\n[\ncrlf\r\n")
	bed.Write("d/.gitignore", "!a.log\ne/*.c\n")
	byGit := func() string {
		names := strings.Split(strings.TrimSuffix(bed.Run("", git, "ls-files", "-zo", "--exclude-standard").Stdout, "\x00"), "\x00")
		return strings.Join(names, "|")
	}
	outside := listed(t, bed, ".")
	bed.Run("", git, "init", "-q")
	if want := byGit(); outside != want {
		t.Errorf("outside a repository:\n got %s\nwant %s", outside, want)
	}
	bed.Write(".git/info/exclude", "own\n")
	if got, want := listed(t, bed, "."), byGit(); got != want {
		t.Errorf("in a repository:\n got %s\nwant %s", got, want)
	}
}

func TestListingHasLimits(t *testing.T) {
	bed := testbed.New(t)
	sparse := func(name string, size int64) {
		if err := os.Truncate(bed.Write(name, ""), size); err != nil {
			t.Fatal(err)
		}
	}
	sparse("one/large.txt", 5<<20)
	if l, _ := listing(t, bed, "one"); len(l.Files) > 0 || !strings.Contains(l.Skipped(), "one/large.txt") {
		t.Errorf("listed %d, and said %q", len(l.Files), l.Skipped())
	}
	if l, _ := listing(t, bed, "one", "one/large.txt"); len(l.Files) != 1 || l.Skipped() != "" {
		t.Errorf("when named, listed %d, and said %q", len(l.Files), l.Skipped())
	}
	for i := range 126 {
		sparse(fmt.Sprint("many/deep/", i, ".txt"), 4<<20)
	}
	if _, err := listing(t, bed, "."); !errors.Is(err, workspace.ErrTooMuch) || !strings.Contains(err.Error(), "500 MB; name a smaller folder") {
		t.Errorf("got %v", err)
	}
}
