package triage

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/secrets"
)

// marginLines is how soon a margin must start. A time in that form further on is a program's own.
const marginLines = 100

// A margin takes off what a CI service puts before every line: its time and, from `gh run view`,
// "job<TAB>step<TAB>" before that. What is left is the log as the tools wrote it.
type margin struct {
	found  bool
	names  string // the last job and step, with their tabs
	origin string // the same, as it is shown: see [line.origin]
}

func (m *margin) strip(l *line) {
	length := len(l.text)
	text, named := strings.CutPrefix(l.text, m.names)
	if m.names == "" || !named {
		if _, rest, ok := strings.Cut(text, "\t"); ok {
			if _, rest, ok = strings.Cut(rest, "\t"); ok && stampLength(rest) > 0 && len(text)-len(rest) <= narrowLine {
				m.names, text = strings.Clone(text[:len(text)-len(rest)]), rest
				m.origin = secrets.Redact(Clean(m.names)) + "[…] "
			}
		}
	}
	n := stampLength(text)
	if l.text, m.found = text[n:], m.found || n > 0; len(text) < length {
		l.origin = m.origin
	}
}

// job is the name of the line's CI job, if it is known.
func (l *line) job() string {
	job, _, _ := strings.Cut(l.origin, "\t")
	return job
}

// stampLength is the length of a leading time as GitHub Actions, Azure Pipelines or Jenkins writes it,
// with its space. A program's own times, which say when something happened to it, are in other forms.
func stampLength(s string) int {
	rest := strings.TrimPrefix(s, "\uFEFF")
	n := matchStart("%-%-%T%:%:%.%Z", rest)
	if n != len("2006-01-02T15:04:05.0000000Z") {
		n = matchStart("[%-%-%T%:%:%.%Z] ", rest) - 1
	}
	if n < 0 || byteAt(rest, n) != ' ' && rest[n] != '\r' {
		return 0
	}
	return min(len(s), len(s)-len(rest)+n+1)
}
