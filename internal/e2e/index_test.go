//go:build real

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestAnIndexLeadsToAFileInTheSavedCopy(t *testing.T) {
	c := installed(t)
	for i := range 30 {
		c.Write(fmt.Sprintf("old/f%02d.txt", i), strings.Repeat("the line as it was\n", 50))
		c.Write(fmt.Sprintf("new/f%02d.txt", i), strings.Repeat("the line as it is\n", 50))
	}
	r := c.Play(Allow("Bash", "Read"),
		Bash("diff -ru old new"),
		Then(func(r []Result) Step {
			row := regexp.MustCompile(`(\d+)-\d+\] new/f15.txt: \+50 -50`).FindStringSubmatch(r[0].Text)
			if row == nil {
				return Bash("true")
			}
			return Read(copyIn(r[0]), `"offset":`+row[1], `"limit":1`)
		}),
		Bash("grep -rn line old gone new"))
	has(t, r[0].Text, "A diff of 30 files")
	has(t, r[1].Text, "diff -ru old/f15.txt new/f15.txt")
	has(t, r[2].Text, "new/f15.txt: 50 hits", "gone: No such file")
	noFaults(c)
}
