package triage

import (
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// This file holds what lines say of their neighbours.

// testName is the name in a line such as "=== RUN name", "--- FAIL: name (1s)" or "[  OK ] name".
func testName(body string) string {
	if _, rest, ok := strings.Cut(body, "] "); ok && body[0] == '[' {
		body = rest
	} else if len(body) > 9 && (body[0] == '=' || body[0] == '-') {
		body = body[9:]
	}
	name, _, _ := strings.Cut(strings.TrimLeft(body, " "), " ")
	return strings.TrimSuffix(name, ",")
}

// attribute mutes what passing tests printed, and makes a title of each line that introduces a
// failing test's output: when tests run side by side, that may be far from the verdict.
func (g *log) attribute() {
	verdicts := map[string]role{}
	for i := range g.lines {
		if l := &g.lines[i]; l.role == passed && !l.has(known) && i > 0 && g.lines[i-1].role == started {
			l.role = plain // a runner that announces tests has verdicts of its own
		}
		if l := &g.lines[i]; g.roles[started] > 0 && (l.role == title || l.role == passed && !g.justStarted(i)) {
			name := testName(l.body)
			verdicts[name] = max(verdicts[name], l.role)
		}
	}
	for i := 0; i+1 < len(g.lines); i++ {
		switch l := &g.lines[i]; {
		case l.role == aside:
			g.muteAside(i)
		case l.role != started || !g.follows(i+1) || g.lines[i+1].role.routine() && g.lines[i+1].role != progress:
		case verdicts[testName(l.body)] == title && g.lines[i+1].role != title:
			l.role = title
			l.traits |= opening
		case verdicts[testName(l.body)] == passed:
			g.muteWhile(i+1, func(l *line) bool { return !l.has(known) || l.role != started && l.role != passed && l.role != title })
		}
	}
}

// doubtTicks takes a line that ends in a tick for a message, unless other verdicts stand near it.
func (g *log) doubtTicks() {
	for i := range g.lines {
		isVerdict := func(near line) bool { return near.role == passed && near.number != g.lines[i].number }
		if l := &g.lines[i]; l.role == passed && l.has(tickLast) && !l.has(known) && !slices.ContainsFunc(g.lines[max(0, i-2):min(i+3, len(g.lines))], isVerdict) {
			l.role = plain
		}
	}
}

// markLists finds routine that has no mark of its own: a suite's clean summary printed many times,
// and names of tests at the one depth that makes up most of a log.
func (g *log) markLists() {
	var depths [9]int
	for i := range g.lines {
		l := &g.lines[i]
		if l.role == tally && !l.has(failing) && g.common(l) && i < len(g.lines)-20 {
			l.role = subtotal
		}
		if l.role == plain && int(l.indent) < len(depths) {
			depths[l.indent]++
		}
	}
	for depth := 1; depth < len(depths); depth++ {
		for i := 0; depths[depth] > max(40, len(g.lines)/3) && i < len(g.lines); i++ {
			if l := &g.lines[i]; int(l.indent) == depth && l.role == plain && !l.has(located|compares) && !l.changed() {
				l.traits |= listed
			}
		}
	}
}

// markBullets finds tests that are listed as "- name" with no verdict when they pass. A failing
// test with the same bullet and depth, and no added line, tells them from the lines of a diff.
func (g *log) markBullets() {
	bulleted := func(l line) bool { return strings.HasPrefix(l.body, "- ") }
	at := slices.IndexFunc(g.lines, func(l line) bool { return l.role == title && bulleted(l) })
	if at < 0 || slices.ContainsFunc(g.lines, func(l line) bool { return l.indent == g.lines[at].indent && strings.HasPrefix(l.body, "+") }) {
		return
	}
	for i := range g.lines {
		if l := &g.lines[i]; l.role == plain && l.indent == g.lines[at].indent && bulleted(*l) && !l.has(located) {
			l.traits |= listed
		}
	}
}

// justStarted reports whether lines[i] ends a test that printed nothing.
func (g *log) justStarted(i int) bool {
	return i > 0 && g.lines[i-1].role == started && testName(g.lines[i-1].body) == testName(g.lines[i].body)
}

// muteAside mutes the lines indented below lines[at] or, when there are none, those up to a blank.
func (g *log) muteAside(at int) {
	indent, next := g.lines[at].indent, &g.lines[at+1]
	if next.indent > indent || next.role == blank {
		g.muteWhile(at+1, func(l *line) bool { return l.role == blank || l.indent > indent && l.role != passed && l.role != title })
	} else {
		g.muteWhile(at+1, func(l *line) bool { return l.role != blank && l.role != passed && l.role != title })
	}
}

func (g *log) muteWhile(from int, inside func(*line) bool) {
	for i := from; i < len(g.lines) && g.follows(i) && !g.lines[i].has(muted) && inside(&g.lines[i]); i++ {
		g.lines[i].traits |= muted
	}
}

// markFileLists finds messages that are listed under the name of their file, each starting with
// its line number.
func (g *log) markFileLists() {
	under := false
	for i := range g.lines {
		switch l := &g.lines[i]; {
		case l.body == "":
			under = under && g.lines[i-1].has(fileHeading)
		case l.role == plain && namesFile(l.body):
			l.traits |= fileHeading
			under = true
		case under && txt.IsDigit(l.body[0]) && (l.role == plain || l.role >= problem && l.role <= finding) && (l.indent > 0 || l.said > 0):
			l.traits |= underHeading | located
			if l.role == plain && strings.Count(l.body, " ") > 3 {
				l.role = finding
			}
		}
	}
}

// namesFile reports whether body is a file's path, after one word at most.
func namesFile(body string) bool {
	word, rest, _ := strings.Cut(body, " ")
	if rest = strings.TrimLeft(rest, " "); rest != "" {
		word = rest
	}
	return !strings.Contains(word, " ") && strings.Contains(word, ".") && isFile(word)
}

// isCall reports whether body is a function as a stack names it.
func isCall(body string) bool {
	return strings.HasSuffix(body, ")") || strings.Contains(body, "::") || strings.HasPrefix(body, "created by ") || strings.Count(body, " ") <= 1
}

// markListings finds the code that pytest quotes above the line that failed, which it marks with ">".
func (g *log) markListings() {
	for at := range g.lines {
		if !strings.HasPrefix(g.lines[at].body, ">   ") {
			continue
		}
		g.lines[at].traits &^= compares
		quoted := func(l *line) bool {
			return l.role == blank || l.indent >= g.lines[at].indent+4 || strings.Contains(l.text, "    #")
		}
		for i := at - 1; i >= 0 && g.follows(i+1) && quoted(&g.lines[i]); i-- {
			if l := &g.lines[i]; l.role != blank {
				l.role, l.level = source, noLevel
				l.traits &^= located | compares
			}
		}
	}
}

// inheritFrames puts the other line of a two-line frame in or out of the project with its location:
// Go and Rust name the function above it, and Python quotes the code below.
func (g *log) inheritFrames() {
	for i := 1; i < len(g.lines); i++ {
		above, l := &g.lines[i-1], &g.lines[i]
		switch {
		case !above.has(library) && !l.has(library) || l.indent <= above.indent && l.role != source:
		case l.role == frame && above.role == plain && !above.has(located) && isCall(above.body):
			above.traits |= library
		case above.has(library) && (above.role == frame || above.role == plain || above.role == source) && !l.has(located) && l.level == above.level && l.role != problem:
			l.traits |= library
		}
	}
}
