package secrets

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

// Marks gives equal secrets the same mark and different secrets different ones. They are numbered
// as they are met, since a hash would let a reader test guesses. The zero value is ready to use.
type Marks struct {
	numbers map[string]int
	last    int
}

// Reserve keeps the marks that text already holds from standing for anything else.
func (m *Marks) Reserve(text string) {
	for _, n := range excerpt.Redactions(text) {
		m.last = max(m.last, n)
	}
}

// For returns a mark for each line of a secret.
func (m *Marks) For(secret string) string {
	if m.numbers == nil {
		m.numbers = map[string]int{}
	}
	lines := strings.Split(secret, "\n")
	for i, line := range lines {
		if line = strings.TrimSpace(line); m.numbers[line] == 0 {
			m.last++
			m.numbers[line] = m.last
		}
		lines[i] = excerpt.Redaction(m.numbers[line])
	}
	return strings.Join(lines, "\n")
}
