package gputest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// QuietLog is a failing run of go test, with the message "no owner" and no place, so the rules are
// not sure of it. It starts with more prints than fit, which they leave for a model to pick from.
func QuietLog() string {
	words := strings.Fields("amber birch cedar dune elm fern grove heath iris juniper kelp larch moss nettle oak pine quince reed sage thyme")
	random := rand.New(rand.NewPCG(1, 2))
	var log strings.Builder
	for range 300 {
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		log.WriteString(strings.Join(words[:5], " ") + "\n")
	}
	for i := range 300 {
		fmt.Fprintf(&log, "=== RUN   TestCase%03d\n--- PASS: TestCase%03[1]d (0.00s)\n", i)
	}
	return log.String() + "=== RUN   TestRenew\n    no owner\n--- FAIL: TestRenew (0.00s)\nFAIL\nFAIL\texample.com/lease\t0.4s\n"
}
