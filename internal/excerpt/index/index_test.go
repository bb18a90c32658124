package index

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

func read(x *Index, output string) *Index {
	for line := range strings.Lines(output) {
		x.Add(strings.TrimSuffix(line, "\n"))
	}
	return x
}

func listing(x *Index, room int) string {
	if !x.Found() {
		return "none"
	}
	lines := []string{x.Summary()}
	for _, row := range x.Rows(room) {
		lines = append(lines, row.Text)
	}
	for _, l := range x.Loose {
		lines = append(lines, fmt.Sprint(l.Number, " ", l.Text))
	}
	return strings.Join(lines, "\n")
}

func change(name string) string {
	return fmt.Sprintf("diff --git a/%s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n@@ -1 +1 @@\n-a\n+b\n", name)
}

var outputs = []struct {
	name         string
	index        Index
	output, want string
}{
	{"git's kinds of file", Index{}, `diff --git a/my b/x.sql b/my b/x.sql
index 1..2 100644
--- a/my b/x.sql
+++ b/my b/x.sql
@@ -1,2 +1,2 @@
--- a comment
+++ not a file

\ No newline at end of file
diff --git a/old.go b/pkg/newer.go
similarity index 100%
rename from old.go
rename to pkg/newer.go
diff --git "a/caf\303\251\n.png" "b/caf\303\251\n.png"
new file mode 100644
Binary files /dev/null and "b/caf\303\251\n.png" differ
diff --cc both.c
@@@ -1,1 -1,1 +1,1 @@@
- ours
 -theirs
++merged
- the check failed
`, `A diff of 4 files, +2 -3
[… 1-9] my b/x.sql: +1 -1
[… 10-13] pkg/newer.go (rename of old.go)
[… 14-16] café\n.png (new, binary)
[… 17-21] both.c: +1 -2
22 - the check failed`},
	{"diff -ru", Index{}, "diff -ru a/x b/x\n--- a/x\t2024\n+++ b/x\t2024\n@@ -1 +1,2 @@\n x\n+y\ndiff: a/z: Permission denied\nOnly in b: y\nBinary files a/p and b/p differ\n",
		"A diff of 3 files, +1 -0\n[… 1-6] b/x: +1 -0\n[… 8] b/y (only on this side)\n[… 9] b/p (binary)\n7 diff: a/z: Permission denied"},
	{"a log", Index{}, "1111111 Third\n" + change("a") + "commit 2222222\nMerge: 1 2\n\ncommit 3333333\nAuthor: A\n\n    First\n\n" + change("a") + "commit 4444444\n",
		"A diff of 1 file in 4 commits, +2 -2\n[… 1-7] commit 1111111 Third\n[… 2-7] a: +1 -1\n[… 8-21] commit 3333333 First\n[… 16-21] a: +1 -1\n" +
			"[… 22] commits with no files\n1 1111111 Third"},
	{"a secret in a name", Index{}, change("ghp_" + strings.Repeat("a1", 18)), "A diff of 1 file, +1 -1\n[… 1-6] [redacted]: +1 -1"},
	{"numbered hits", Index{Search: true}, "Makefile:3:x\nMakefile:9:x\ngrep: d: Is a directory\nC:\\my src\\a.cs:1:x\n",
		"Search results in 2 files, 3 hits\n[… 1-2] Makefile: 2 hits\n[… 4] C:\\my src\\a.cs: 1 hit\n3 grep: d: Is a directory"},
	{"context", Index{Search: true}, "s/a.go-case 1:\ns/a.go-\ns/a.go:x\ns/a.go-see b.go:3\n--\ns/b.go-default:\ns/b.go:x\n",
		"Search results in 2 files, 2 hits\n[… 1-5] s/a.go: 1 hit\n[… 6-7] s/b.go: 1 hit"},
	{"headings", Index{Search: true}, "a.go\n1-b.go\n2:x\n\nb.go\n7:x\n8:x\n", "Search results in 2 files, 3 hits\n[… 1-3] a.go: 1 hit\n[… 5-7] b.go: 2 hits"},
	{"headings alone", Index{Search: true, Headed: true}, "a.go\nx: y\n\nb.go\nx.y\nx\n", "Search results in 2 files, 3 hits\n[… 1-2] a.go: 1 hit\n[… 4-6] b.go: 2 hits"},
	{"a compiler", Index{}, "a.go:1:2: bad\nb.go:1:2: bad\n", "none"},
	{"names alone", Index{Search: true}, "s/a.go\ns/b.go\n", "none"},
	{"times", Index{Search: true}, "May 1 10:00:01 up\nMay 1 11:00:02 up\n", "none"},
	{"loggers", Index{Search: true}, strings.Repeat("app.db: up\napp.web: up\n", 3), "none"},
}

func TestOutputs(t *testing.T) {
	for _, c := range outputs {
		if got := listing(read(&c.index, c.output), 8000); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}

func TestACrowdedFolderSharesRowsAndNoFileIsLost(t *testing.T) {
	const files, room = maxParts + 5000, 2000
	x := read(new(Index), change("src/main/app/a.go")+change("src/main/app/b.go"))
	for i := range files - 2 {
		read(x, change(fmt.Sprintf("vendor/%05d.go", i)))
	}
	got := listing(x, room)
	if !strings.HasPrefix(got, "A diff of 25,000 files, +25,000 -25,000\n[… 1-6] src/main/app/a.go: +1 -1\n[… 7-12] src/main/app/b.go: +1 -1\n") ||
		len(got) > room+len(x.Summary()) || len(x.parts) > maxParts {
		t.Error(got)
	}
	var spans []excerpt.Span
	for _, row := range x.Rows(room) {
		spans = append(spans, row.Span)
	}
	if !excerpt.Covers(spans, excerpt.Span{First: 1, Last: files * 6}) {
		t.Error("some lines are in no row")
	}
}

func FuzzRows(f *testing.F) {
	for _, c := range outputs {
		f.Add(c.output, c.index.Search, c.index.Headed)
	}
	f.Fuzz(func(t *testing.T, output string, search, headed bool) {
		x := read(&Index{Search: search, Headed: headed}, output)
		if !x.Found() {
			return
		}
		for _, row := range x.Rows(300) {
			if row.First < 1 || row.Len() == 0 || row.Last > x.number || strings.Contains(row.Text, "\n") {
				t.Errorf("%+v", row)
			}
		}
	})
}
