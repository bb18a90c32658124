package triage

import (
	"slices"
	"strings"
)

// This file holds what is known of the steps of a CI job.

const (
	groupStart = "##[group]"
	groupEnd   = "##[endgroup]"
	errorMark  = "##[error]"
)

// variations is how many failures of one template a job shows in full, and twice as many if they
// are tests with values of their own. Its other tools need room too.
const variations = 5

// markPreambles mutes the script and the settings that GitHub Actions echoes before a step. A group
// named "Run ..." that has none was opened by a script, inside its step.
func (g *log) markPreambles() {
	for i := range g.lines {
		if l := &g.lines[i]; l.role != step || !strings.HasPrefix(l.body, groupStart) {
			continue
		}
		rest := g.lines[i+1:]
		n := slices.IndexFunc(rest, func(l line) bool { return l.body == groupEnd || strings.HasPrefix(l.body, groupStart) })
		echoed := func(l line) bool {
			return l.text == "with:" || l.text == "env:" || strings.HasPrefix(l.text, "shell: ")
		}
		if n >= 0 && rest[n].number != g.lines[i].number+n+1 { // not all of it was kept
			continue
		}
		if n < 0 || n > 1 && !slices.ContainsFunc(rest[:n], echoed) {
			g.lines[i].role = progress
			continue
		}
		for j := range n {
			if rest[j].traits |= muted; rest[j].role != blank {
				rest[j].role = progress
			}
		}
	}
}

// markLastErrors finds the steps that failed with no exit code: an action says why, and ends.
// A job that was cancelled failed only if no other did.
func (g *log) markLastErrors() {
	var cancelled []*line
	for i := range g.lines {
		l := &g.lines[i]
		if l.role == stepFailed || l.role == blank || !strings.HasPrefix(l.text, errorMark) {
			continue
		}
		next := i + 1
		for next < len(g.lines) && g.lines[next].role == blank {
			next++
		}
		switch {
		case next < len(g.lines) && g.lines[next].role != step && g.lines[next].origin == l.origin:
		case l.body == "The operation was canceled.":
			cancelled = append(cancelled, l)
		default:
			l.role = stepFailed
			g.roles[stepFailed]++
		}
	}
	if g.roles[stepFailed] == 0 && len(cancelled) > 0 {
		cancelled[0].role = stepFailed
		g.roles[stepFailed]++
	}
}

// markSteps marks the lines outside the steps that a CI job says have failed, and returns the index
// after the last of those; with no such step, the end of the log.
func (g *log) markSteps() int {
	end, inside := len(g.lines), false
	if g.roles[stepFailed] == 0 {
		return end
	}
	var failure *line
	said := 0 // lines that the failing step printed
	for i := len(g.lines) - 1; i >= 0; i-- {
		switch l := &g.lines[i]; {
		case l.role == stepFailed:
			if inside, failure, said = true, l, 0; end == len(g.lines) {
				end = i + 1
			}
		case !inside || l.origin != "" && l.job() != failure.job():
			l.traits |= elsewhere
			inside = false
		case l.role == step && g.margins && said < 2: // it only checked how the step before it went
		case l.role == stepPassed, l.role == step && (l.body[0] != '$' || strings.Contains(failure.body, `"`+l.body[2:min(len(l.body), 20)])):
			inside = false
		case l.role != blank && !l.has(muted|known):
			said++
		}
	}
	return end
}

// rankSteps keeps the command and the status of each step that failed.
func (r *ranking) rankSteps() {
	w := foremost
	for i := range r.lines {
		if l := &r.lines[i]; l.role == stepFailed {
			r.raise(i, w)
			w = max(filler, w-50)
		} else if l.role == step && l.body[0] == '#' && !l.has(elsewhere) && r.roles[stepFailed] > 0 {
			r.raise(i, w-50)
		}
	}
}

// beside reports whether a block outside the failing steps is beside the point. An error before them
// may be their cause, if they give none; failing tests count wherever they are.
func (r *ranking) beside(b *block) bool {
	return b.kind == hinted || r.margins && (b.kind > found || b.kind > named && (b.first >= r.end || r.best <= found))
}
