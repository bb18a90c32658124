//go:build real

package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/policy"
)

var everything = Allow("Bash", "Read", "Edit", "Write", "Agent")

// installed is a user who has run the install command, with a project whose "make test" fails
// after 6,000 lines, "make check" passes after as many, and whose big.go has 3,000.
func installed(t *testing.T) *Claude {
	t.Helper()
	t.Parallel()
	c := New(t)
	fillProject(c)
	c.Install("--no-mcp")
	return c
}

func fillProject(c *Claude) {
	testbed.Need(c.T, "make")
	c.Write("pass.txt", passingLog(0, 3000))
	c.Write("fail.txt", failingLog())
	c.Write("Makefile", "test:\n\t@cat fail.txt; exit 1\ncheck:\n\t@cat pass.txt\n")
	c.Write("big.go", bigSource())
}

func inEachShell(t *testing.T, test func(t *testing.T, c *Claude)) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			c := installed(t)
			c.Setenv("SHELL", testbed.Need(t, shell))
			test(t, c)
		})
	}
}

const failure = `lease_test.go:88: owner = "", want "node-b"`

func passingLog(from, to int) string {
	var log strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&log, "=== RUN   TestCase%04d\n--- PASS: TestCase%04d (0.00s)\n", i, i)
	}
	return log.String()
}

func failingLog() string {
	return passingLog(0, 1500) + "=== RUN   TestRenew\n    " + failure + "\n--- FAIL: TestRenew (0.00s)\n" +
		passingLog(1500, 3000) + "FAIL\nFAIL\texample.com/lease\t0.412s\n"
}

// bigSource has Step000 to Step299, of ten lines each; StepN starts on line 10N+3.
func bigSource() string {
	var src strings.Builder
	src.WriteString("package big\n\n")
	for i := range 300 {
		fmt.Fprintf(&src, "func Step%03d(n int) int {\n\ttotal := n * %d // marker-%03d\n\tfor range n {\n\t\ttotal++\n\t}\n"+
			"\tif total > n {\n\t\treturn total - 1\n\t}\n\treturn total }\n\n", i, i, i)
	}
	return src.String()
}

// addGoModule adds a real package of 2,000 tests, of which one in the middle fails.
func addGoModule(c *Claude) {
	var src strings.Builder
	src.WriteString("package lease\n\nimport \"testing\"\n\n")
	for i := range 2000 {
		if i == 1000 {
			src.WriteString("func TestRenewKeepsOwner(t *testing.T) { t.Errorf(\"owner = %q, want %q\", \"\", \"node-b\") }\n")
		} else {
			fmt.Fprintf(&src, "func TestCase%04d(*testing.T) {}\n", i)
		}
	}
	c.Write("lease/go.mod", "module example.com/lease\n\ngo 1.22\n")
	c.Write("lease/lease_test.go", src.String())
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		c.T.Fatal(err)
	}
	c.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
	c.Setenv("GOTOOLCHAIN", "local")
	c.Setenv("CGO_ENABLED", "0")
}

func addGit(c *Claude) {
	testbed.Need(c.T, "git")
	c.Write(filepath.Join(c.Home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
	shellRun(c, "git init -q && git add -A && git commit -qm start")
}

func shellRun(c *Claude, script string) string {
	c.T.Helper()
	r := c.Run("", "bash", "-c", script)
	if r.Status != 0 {
		c.T.Fatalf("%s: %+v", script, r)
	}
	return r.Stdout
}

func has(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, clip(text))
		}
	}
}

func lacks(t testing.TB, text string, unwanted ...string) {
	t.Helper()
	for _, word := range unwanted {
		if strings.Contains(text, word) {
			t.Errorf("%q should not be in:\n%s", word, clip(text))
		}
	}
}

func clip(text string) string {
	if len(text) > 1600 {
		text = text[:800] + " … " + text[len(text)-800:]
	}
	return fmt.Sprintf("%q", text)
}

// isDigest checks for a short digest that names the planted failure.
func isDigest(t testing.TB, r Result) {
	t.Helper()
	has(t, r.Text, "[spillway]", failure)
	if len(r.Text) >= 1200 {
		t.Errorf("%d characters:\n%s", len(r.Text), clip(r.Text))
	}
}

func copyIn(r Result) string { return regexp.MustCompile(`/\S+/spillway/\w+\.log`).FindString(r.Text) }

func taskIn(r Result) string { return regexp.MustCompile(`/\S+/tasks/\w+\.output`).FindString(r.Text) }

func entries(c *Claude) (all []ledger.Entry) {
	c.T.Helper()
	if err := ledger.In(policy.StateDir(c.Getenv)).Scan(time.Time{}, func(e ledger.Entry) { all = append(all, e) }); err != nil {
		c.T.Fatal(err)
	}
	return all
}

func savings(c *Claude, kind ledger.Kind) (found []ledger.Saving) {
	c.T.Helper()
	for _, e := range entries(c) {
		if e.Saving != nil && e.Saving.Kind == kind {
			found = append(found, *e.Saving)
		}
	}
	return found
}

func noFaults(c *Claude) {
	c.T.Helper()
	for _, e := range entries(c) {
		if e.Fault != nil {
			c.T.Errorf("fault: %+v", *e.Fault)
		}
	}
}
