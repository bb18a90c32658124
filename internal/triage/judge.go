package triage

import (
	"strconv"
	"strings"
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
		return summed && routine*2 > lines && !r.tabular()
	}
	if r.roles[stepFailed]+r.roles[exited] > 0 || summed && r.best <= found {
		return !r.tabular()
	}
	return (routine+diagnostics+r.levels+r.stamps)*3 > lines && !r.tabular()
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
			if isDigit(field[0]) && isDigit(byteAt(strings.TrimRight(field, "%ms"), len(strings.TrimRight(field, "%ms"))-1)) && !strings.Contains(field, "/") {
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

// ranFewTests reports whether the verdicts and the summaries show a run of one or a few tests.
func (g *log) ranFewTests() bool {
	n, v := g.roles[passed]+(g.roles[title]+2)/3, loadVocabulary()
	for i := range g.lines {
		if l := &g.lines[i]; l.role == tally && !g.chatter(l) {
			fields := strings.Fields(l.body)
			for at := 1; at < len(fields); at++ {
				word := strings.Trim(fields[at], ",;.")
				if count, err := strconv.Atoi(fields[at-1]); err == nil && (v.senseOf(word)&passWord != 0 || word == "tests" || word == "examples") {
					n = max(n, count)
				}
			}
		}
	}
	return n > 0 && n <= fewTests
}
