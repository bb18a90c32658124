package index

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

var (
	// numbered matches a line's number, and the colon of a hit or the dash of its context.
	numbered = txt.Pattern(`^\d+[:=-]`)
	// complaint matches what follows the name in "/bin/sh: line 1: …" or "(eval):1: …".
	complaint = txt.Pattern(`^(?:\d+:)? \S`)
	// pathLike matches a name with a folder or an extension. Only one with both may hold spaces.
	pathLike = txt.Pattern(`^(?:[A-Za-z]:\\)?(?:[^\s:"{<=]*(?:[/\\][^\s:"{<=]+|\.[A-Za-z]\w*)|[^\s:"{<=][^:"{<=]*[/\\][^:"{<=]*\.[A-Za-z]\w*)$`)
)

// addHit reports whether a line is one of a search's results: NAME:TEXT or NAME:N:TEXT, the same
// with dashes for context, or N:TEXT under a heading.
func (x *Index) addHit(text string) bool {
	switch {
	case text == "--":
		return len(x.parts) > 0
	case txt.HasAnyPrefix(text, "grep: ", "rg: ", "fatal: ", "error: ", "warning: "):
		return false
	case x.addUnderHeading(text):
		return true
	}
	name, rest := splitHit(text)
	if len(x.parts) > 0 {
		if p := x.last(); name == p.lastName {
			p.hits++
			return true
		} else if isContext(text, p.lastName) {
			return true
		}
	}
	hasNumber := strings.HasSuffix(numbered().FindString(rest), ":") && name != "" && !txt.IsDigit(name[len(name)-1])
	if !pathLike().MatchString(name) && (!hasNumber || strings.TrimSpace(name) != name) {
		return false
	}
	if (x.Failed || strings.Contains(name, "bin/")) && complaint().MatchString(rest) {
		return false
	}
	x.begin(name, x.reclaimContext(name))
	x.last().hits++
	x.heading = false
	return true
}

// splitHit cuts at the first colon that is not a drive's.
func splitHit(text string) (name, rest string) {
	drive := 0
	if len(text) > 2 && text[1:3] == `:\` {
		drive = 2
	}
	name, rest, found := strings.Cut(text[drive:], ":")
	if !found || len(name) > nameBytes {
		return "", ""
	}
	return unquote(text[:drive+len(name)]), rest
}

// isContext reports whether a line is context from the named file, and not a hit in "name-more".
func isContext(text, name string) bool {
	rest, ok := strings.CutPrefix(text, name)
	if !ok || !txt.HasAnyPrefix(rest, "-", "=") {
		return false
	}
	return numbered().MatchString(rest[1:]) || strings.Contains(name[strings.LastIndexAny(name, `/\`)+1:], ".") || !strings.Contains(rest, ":")
}

// reclaimContext returns where a file's results start. The context before its first hit came when
// the name was not known, so it is loose or, if it holds a colon, was taken for another file.
func (x *Index) reclaimContext(name string) int {
	for first := x.number; ; {
		switch n := len(x.parts); {
		case isContext(x.before(first), name):
			first = x.reclaim()
		case n > 0 && n < maxParts && x.last().Last == first-1 && isContext(x.last().name+":", name):
			first, x.parts = x.last().First, x.parts[:n-1]
		default:
			return first
		}
	}
}

func (x *Index) addUnderHeading(text string) bool {
	mark := numbered().FindString(text)
	above := x.before(x.number)
	afterBreak := len(x.parts) == 0 || x.last().Last < x.number-1
	switch {
	case mark != "" && (pathLike().MatchString(above) || x.Headed && above != "" && !strings.Contains(above, ": ")):
		x.begin(above, x.reclaim())
		x.heading = true
	case mark == "" && x.Headed && !x.numbers && text != "" && (afterBreak || strings.Contains(text, "/")) && pathLike().MatchString(text):
		x.begin(text, x.number)
		x.heading = true
		return true
	case !x.heading || text == "" || mark == "" && (x.numbers || !x.Headed):
		return false
	}
	x.numbers = x.numbers || mark != "" && x.last().First == x.number-1
	if mark == "" || strings.HasSuffix(mark, ":") {
		x.last().hits++
	}
	return true
}
