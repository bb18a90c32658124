//go:build real

package e2e

import (
	"strings"
	"testing"
)

func TestRedactionKeepsAFailureReadable(t *testing.T) {
	const values = `got "Bearer q7Rt2x` + `Vb9Lm4Zp0Ks8", want "Bearer w3Hn5c` + `Jd1Fy6Ge8Ua2"`
	failure := "=== RUN   TestAuth\n    auth_test.go:8: " + values + "\n    auth_test.go:9: got ghp_" + strings.Repeat("a1", 18) +
		", want ghp_" + strings.Repeat("b2", 18) + "\n--- FAIL: TestAuth (0.00s)\n"
	c := installed(t)
	c.Write("Makefile", "shown hidden:\n\t@cat $@.log; exit 1\n.PHONY: shown hidden\n")
	c.Write("shown.log", passingLog(0, 20)+failure+passingLog(20, 900))
	c.Write("hidden.log", passingLog(0, 200)+failure+passingLog(200, 900))
	r := c.Play(Allow("Bash", "Read"),
		Bash("SPILLWAY=off make shown"), Bash("make shown"),
		Bash("SPILLWAY=off make hidden"), Bash("make hidden"),
		Read(c.Path("hidden.log"), `"limit":450`), Read(c.Path("shown.log")))
	for _, plain := range []Result{r[0], r[4]} {
		has(t, plain.Text, values)
	}
	has(t, r[1].Text, "[spillway]", values, "got [redacted], want [redacted 2]")
	lacks(t, r[2].Text, values)
	has(t, r[3].Text, `got "Bearer [redacted]", want "Bearer [redacted 2]"`, "got [redacted 3], want [redacted 4]")
	has(t, r[5].All(), "[spillway]", values, "got [redacted], want [redacted 2]")
	noFaults(c)
}
