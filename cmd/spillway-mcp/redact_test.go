//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
)

func TestExecGuessesOnlyAtWhatBashWouldHide(t *testing.T) {
	t.Parallel()
	const (
		values  = "FAILED tests/test_a.py::test_b - assert 'token=q7Rt2x" + "Vb9Lm4Zp0Ks8' == 'token=w3Hn5c" + "Jd1Fy6Ge8Ua2'"
		guessed = "assert 'token=[redacted]' == 'token=[redacted 2]'"
	)
	tokens := "ghp_" + strings.Repeat("a1", 18) + " != ghp_" + strings.Repeat("b2", 18)
	wide := strings.Repeat(strings.Repeat("word ", 60)+"\n", 10)
	for name, c := range map[string]struct {
		limit, command, output string
		status                 int
		want                   string
	}{
		"short output":                {"", "pytest", values + "\n", 1, values},
		"known tokens":                {"", "pytest", tokens + "\n", 1, "[redacted] != [redacted 2]"},
		"a digest":                    {"", "pytest", chatter(200, values), 1, values},
		"a digest of what Bash cuts":  {"", "pytest", chatter(3000, values), 1, guessed},
		"a digest under a low limit":  {"2500", "pytest", chatter(200, values), 1, guessed},
		"short, but over a low limit": {"2500", "pytest", wide + values + "\n", 0, guessed},
		"a diff":                      {"", "git diff", chatter(100, values), 0, values},
		"a diff that Bash cuts":       {"", "git diff", wide + values + "\n" + chatter(3000, ""), 0, guessed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t)
			bed.Setenv("BASH_MAX_OUTPUT_LENGTH", c.limit)
			fakePytest(bed, c.output, c.status)
			bed.Write("node_modules/.bin/git", bed.Read(".venv/bin/pytest"))
			expect(t, toolstest.Serve(bed).Call(execName, toolstest.Args{"command": c.command}), false, c.want)
		})
	}
}
