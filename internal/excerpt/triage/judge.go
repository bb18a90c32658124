package triage

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// readsAsLog decides, for a command that is not known, whether it printed a log or results. Results
// may be regular and may mention errors, so only the marks of a runner or a compiler count.
func (r *ranking) readsAsLog(failed bool) bool {
	lines := len(r.lines) - r.roles[blank]
	routine := r.roles[passed] + r.roles[started] + r.roles[progress] + r.roles[subtotal]
	diagnostics := r.roles[source] + r.roles[frame] + r.roles[note]
	for _, b := range r.blocks {
		if b.kind != hinted && r.lines[b.first].has(located) {
			diagnostics++
		}
	}
	summed := r.roles[tally]+r.roles[subtotal] > 0
	if !failed {
		return summed && routine*2 > lines && r.runnerSigned() && !r.tabular()
	}
	if r.roles[stepFailed]+r.roles[exited] > 0 || summed && r.best <= found {
		return !r.tabular()
	}
	return (routine+diagnostics+r.levels+r.stamps)*3 > lines && !r.tabular()
}

// runnerSigned reports whether a real test runner printed the verdicts, which a script's results
// may also have: a row knows them, or the summary gives the time taken.
func (r *ranking) runnerSigned() bool {
	return slices.ContainsFunc(r.lines, func(l line) bool {
		return l.has(known) && (l.role == passed || l.role == subtotal) && len(l.body) > len("PASS") || l.role == tally && l.has(measured) && !strings.Contains(l.body, "%")
	})
}

// tabular reports whether many lines are rows of several figures, or records.
func (r *ranking) tabular() bool {
	rows := 0
	for i := range r.lines {
		l := &r.lines[i]
		if !l.has(numeric) || l.has(located|event) || l.role == progress || l.role == source && l.body[0] != '|' {
			continue
		}
		figures := 0
		for field := range strings.FieldsFuncSeq(l.body, func(c rune) bool { return c == ' ' || c == ',' || c == '\t' || c == '|' || c == '=' }) {
			if txt.IsDigit(field[0]) && txt.IsDigit(byteAt(strings.TrimRight(field, "%ms"), len(strings.TrimRight(field, "%ms"))-1)) && !strings.Contains(field, "/") {
				figures++
			}
		}
		if figures >= 3 || figures == 2 && !failingOrPassing(l) {
			rows++
		}
	}
	return rows*3 > len(r.lines)-r.roles[blank]
}

func failingOrPassing(l *line) bool { return l.role == passed || l.role == title || l.level != noLevel }

// notRun are what a summary counts besides the tests that ran.
var notRun = []string{"deselected", "filtered", "skipped", "ignored", "excluded", "assertions", "warnings", "total", "ms"}

// ranFewTests reports whether the verdicts and the summaries show a run of one or a few tests.
func (g *log) ranFewTests() bool {
	n := g.roles[passed] + (g.roles[title]+2)/3
	for i := range g.lines {
		if l := &g.lines[i]; l.role == tally && !g.fromLogger(l) {
			fields := strings.Fields(l.body + " .")
			for at, field := range fields[:len(fields)-1] {
				count, err := strconv.Atoi(strings.Trim(field, "(),;."))
				if err == nil && !slices.Contains(notRun, strings.Trim(fields[at+1], ",;.")) {
					n = max(n, count)
				}
			}
		}
	}
	return n > 0 && n <= fewTests
}
