package triage

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spillway-hook/spillway/internal/txt"
)

// The room, in characters, for prints that no flag asked for, and for the unusual ones among too many.
const (
	unaskedPrints = 2000
	rarePrints    = 600
)

// rankPrints keeps what the code under test printed: all of it if it fits, and otherwise the lines that
// are unlike the rest, as one that was just added would be.
func (r *ranking) rankPrints() {
	if r.printRoom == 0 || r.roles[stepFailed] > 0 {
		return
	}
	prints, room, alike := r.markPrints(), r.printRoom, templateCounts{}
	for _, i := range prints {
		alike.add(r.lines[i].lead)
		alike.add(r.lines[i].ending())
	}
	for most := int32(8); r.sizeOf(prints) > room; most /= 2 {
		room = min(room, rarePrints)
		prints = slices.DeleteFunc(prints, func(i int) bool { return max(alike[r.lines[i].lead], alike[r.lines[i].ending()]) > most })
	}
	for _, i := range prints {
		r.raise(i, needed+10)
		if r.follows(i) && (r.lines[i-1].role == started || r.lines[i-1].role == aside) { // whose it is
			r.raise(i-1, optional)
		}
	}
}

// ending is a hash of the line's last word.
func (l *line) ending() uint32 {
	text := strings.TrimRightFunc(l.body, func(c rune) bool { return !unicode.IsLetter(c) })
	return hashText(text[strings.LastIndexByte(text, ' ')+1:])
}

func (g *log) sizeOf(indexes []int) (size int) {
	for _, i := range indexes {
		size += min(len(g.lines[i].text), narrowLine) + 1
	}
	return size
}

// markPrints returns the lines that are neither the runner's own nor its account of a failure.
func (r *ranking) markPrints() (prints []int) {
	captured := false // the failure at hand is quoting its test's output
	for i := range r.lines {
		l := &r.lines[i]
		if l.role == title || r.owner[i] != named {
			captured = l.has(opening) || strings.HasSuffix(l.body, " stdout ----")
		}
		switch {
		case l.role == blank || l.has(event) && l.role.routine() || l.has(known) && l.role != problem || l.role == title && !l.has(muted):
		case r.owner[i] == named && strings.Contains(l.body, "- Captured "):
			captured = true
		case l.has(muted) && l.role != frame && l.role != source, captured && !l.has(library), r.strays(i):
			l.traits |= printed
			prints = append(prints, i)
		}
	}
	return prints
}

// strays reports whether lines[i] is a print that the runner let through without saying whose it is.
// A runner indents the names of suites, and gives its own account only after the last test.
func (r *ranking) strays(i int) bool {
	l := &r.lines[i]
	mark, _, _ := strings.Cut(l.text, " ") // some build tools put one before all their own lines
	logger := r.fromLogger(l) || l.level != noLevel && !txt.Listed("[INFO] [WARNING] [ERROR] [info] [warn] [error] npm", mark)
	switch {
	case r.owner[i] <= relayed || r.owner[i] == warned && !logger || l.has(listed|library) || isBanner(l.body) || l.text[0] == '>':
		return false
	case mark == "#" && i+1 < len(r.lines) && (r.lines[i+1].role == passed || r.lines[i+1].role == title): // TAP names a test so
		return false
	case i > r.lastPass && r.roles[passed] > fewTests || l.level != noLevel && !logger:
		return false
	case l.role == progress:
		return l.indent == 0 && !l.has(measured|wordless) && l.body[0] != '[' && !strings.HasSuffix(l.body, "]")
	}
	return (l.role == plain || logger) && (l.indent == 0 || i > 0 && r.lines[i-1].has(printed) || logger)
}

// unshownPrints counts the prints that are not on a page.
func (r *ranking) unshownPrints(p *page) (n int) {
	for i := range r.lines {
		if r.lines[i].has(printed) && p.shown[i] == "" {
			n++
		}
	}
	return n
}
