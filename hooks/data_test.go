package hooks

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/host"
)

func TestDataThatTheHostWouldCut(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1", 18)
	diff, hits, source := "", "", "package a\n"
	for i := range 40 {
		diff += fmt.Sprintf("diff --git a/f%d.go b/f%[1]d.go\n@@ -0,0 +1,48 @@\n%s", i, strings.Repeat("+a line that was added\n", 48))
		hits += strings.Repeat(fmt.Sprintf("src/f%d.go:7:a line that matches\n", i), 50)
		source += fmt.Sprintf("func Step%d() { // %s\n%s}\n", i, token, strings.Repeat("\ttotal += step(total)\n", 50))
	}
	const ends = "The first and last"
	for _, c := range []struct {
		command, output string
		status          int
		want            string
	}{
		{"gh pr diff 7", diff, 0, "\n[… 1001-1050] f20.go: +48 -0\n"},
		{"./review.sh", diff, 0, "A diff of 40 files"},
		{"git diff", diff[:20_000], 0, ""},
		{"SPILLWAY=off git diff", diff, 0, ""},
		{"git diff; ./check", diff + "refused " + token + "\n", 1, "f39.go: +48 -0\nrefused [redacted]"},
		{"git diff; make", diff + passes(300) + "--- FAIL: TestMid (0.00s)\n" + passes(300), 1, "--- FAIL: TestMid"},
		{"grep -rn line src gone", "grep: gone: No such file\n" + hits, 2, "\ngrep: gone: No such file\n[… 2-51] src/f0.go: 50 hits\n"},
		{"grep -r line src; jq . a", hits + "/bin/bash: line 1: jq: command not found\n", 127, "\n/bin/bash: line 1: jq: command not found"},
		{"grep -r line src; ls *.x", hits + "(eval):1: no matches found: *.x\n", 1, "\n(eval):1: no matches found"},
		{"git diff; make", diff + "diff --git a/x b/x\nnew mode 100755\n--- FAIL: TestEnd\n", 1, "--- FAIL: TestEnd"},
		{"git diff; make", diff + "diff --git a/x b/x\nBinary files a/x and b/x differ\nAborted\n", 1, "Aborted"},
		{"cat report.txt", hits, 0, ends},
		{"cat a.go", source, 0, "\n1042-1093\tfunc Step20("},
		{"cat a.go", source, 0, "Read the full output for all of it"},
		{"cat a.go", source[:25_000], 0, ""},
		{"cat a.go b.go", source, 0, ends},
		{"cat .aws/a.go", source, 0, ends},
		{"SPILLWAY=off cat a.go", source, 0, ""},
		{"cat run.log", passes(900) + "--- FAIL: TestMid (0.00s)\n" + passes(900), 0, "--- FAIL: TestMid"},
	} {
		talk, got := newTalk(t), ""
		if d := talk.send(host.After, talk.ran(c.command, c.output, c.status)); d.Replace != nil {
			got = *d.Replace
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" || strings.Contains(got, token) {
			t.Errorf("%s: want %q in:\n%s", c.command, c.want, got)
		}
	}
}
