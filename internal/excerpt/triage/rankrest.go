package triage

import (
	"strings"
)

// rankRest gives the remaining lines a worth by their rarity and their nearness to the end.
func (r *ranking) rankRest() {
	since := 0 // rare lines between here and the end
	for i := len(r.lines) - 1; i >= 0; i-- {
		l := &r.lines[i]
		switch {
		case r.whole && r.notNoise(i), r.others && !l.role.routine() && l.role != blank && !l.has(muted|listed):
			r.raise(i, asked)
		case l.has(muted) || l.role == blank || l.role.routine() || l.has(library|wordless) || r.recognised() && l.has(listed) || r.owner[i] == warned && r.best < warned:
		case l.has(elsewhere):
		case r.failed && r.reportsAfterPasses(i):
			r.raise(i, needed-10)
		case r.rare(l) && !r.fromLogger(l):
			r.raise(i, max(filler, optional-20-worth(since)*3))
			since++
		case r.failed && (r.roles[stepFailed] > 0 || r.best != named):
			r.raise(i, optional-40-worth(r.end-i)*2)
		}
	}
}

// reportsAfterPasses reports whether lines[i] is in the account that a test runner gives once its
// last test has passed, and outside any block that was recognised there.
func (r *ranking) reportsAfterPasses(i int) bool {
	return r.roles[passed] > 10 && i > r.lastPass && i < r.end && r.owner[i] > logged && !r.common(&r.lines[i])
}

// rankData keeps both ends of whatever is not routine, for output that holds data and that the host
// would cut. Unless it surely does, lines that are all alike are filler.
func (r *ranking) rankData(surely bool) {
	r.mixed, r.rows = true, surely
	var data []int
	for i := range r.lines {
		if l := &r.lines[i]; !l.role.routine() || i < 5 {
			data = append(data, i)
		}
	}
	for n, i := range data {
		if fromEnd := worth(min(n, len(data)-1-n)); fromEnd < 5 {
			r.raise(i, summary-fromEnd)
		} else {
			r.raise(i, optional-50-fromEnd/4)
		}
	}
}

// notNoise reports whether lines[i] says anything in a run of a few tests.
func (r *ranking) notNoise(i int) bool {
	switch l := &r.lines[i]; l.role {
	case passed, started:
		return r.roles[l.role] <= fewTests
	case progress:
		return !strings.HasPrefix(l.body, "Compiling ")
	default:
		return l.role != blank
	}
}

// lacksLocation reports whether the log names places in the project, yet no needed line does: the
// errors that were recognised may then be only the closing remarks.
func (r *ranking) lacksLocation() (lacks bool) {
	for i := range r.lines {
		if l := &r.lines[i]; l.inProject() && r.owner[i] != relayed {
			if r.worths[i] >= needed {
				return false
			}
			lacks = true
		}
	}
	return lacks
}

// allowance is the room, in characters, for lines that are not needed.
func (r *ranking) allowance(used int) int {
	room := min(int(r.size/16), 5000-used)
	switch {
	case r.mixed && r.failed:
		return int(r.size)
	case r.mixed:
		return previewBytes
	case r.roles[stepFailed] > 0 && r.margins && r.best <= found: // the failing step is known, and so is why
		return max(3500-used, 500)
	case r.roles[stepFailed] > 0: // a whole CI job, in which any tool may have failed
		return max(6000-used, 500)
	case !r.recognised():
		return max(room, 5500-used, 1000)
	case !r.failed:
		return min(room, 400)
	case r.lacksLocation():
		room = max(room, min(int(r.size/5), 2500))
	case r.roles[passed]*4 > len(r.lines) && r.best == named:
		room = min(room, 600)
	}
	return max(room, 400) + min(r.repeats*40, 600)
}
