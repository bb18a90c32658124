package view

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	// signatureChars is where a signature is cut when there is room.
	signatureChars = 120
	// gapChars is about the cost of the mark for a gap.
	gapChars = 14
)

// An entry is one item of the outline: a declaration or, in a file that has none, a single line
// that helps a reader to find the way.
type entry struct {
	excerpt.Span
	nameLine int
	name     string
	level    int  // the lowest are the last to be left out
	bare     bool // its name stands for its signature
}

// bareRange has two ends even for one line, so that a name is not taken for the line's text.
func (e entry) bareRange() string { return strconv.Itoa(e.nameLine) + "-" + strconv.Itoa(e.Last) }

// A listing is as much of the outline as fits.
type listing struct {
	entries []entry
	partial bool
	note    string // what was left out, for the header
}

// list fits the outline into limit bytes. It gives the likeliest entries their signatures while it
// is under roomy bytes. If even names do not fit, it gives up the fields, the inner levels, and the
// declarations that rank lowest.
func (d *document) list(limit, roomy int, ranking []float64) listing {
	if len(d.decls) == 0 {
		return d.sampleLines(limit / 4)
	}
	l := listing{entries: d.entries()}
	value := make([]float64, len(l.entries))
	for i, e := range l.entries {
		value[i] = ranking[d.pieceAt(e.nameLine)]
	}
	cost := d.listingCost(l)
	if cost > limit {
		all := len(l.entries)
		l.entries, l.partial = d.mostWanted(l.entries, value, outstanding(ranking), limit), true
		l.note = txt.Count(all-len(l.entries)) + " of " + txt.Count(all) + " declarations are not listed; grep -n finds one."
		return l
	}
	for _, i := range bestFirst(value) {
		full := l.entries[i]
		full.bare = false
		if more := d.entryCost(full) - d.entryCost(l.entries[i]); cost+more <= roomy {
			l.entries[i], cost = full, cost+more
		}
	}
	return l
}

// entries is the complete outline at its shortest, with at most one entry for a line.
func (d *document) entries() []entry {
	all := make([]entry, 0, len(d.decls)+len(d.members))
	for _, decl := range d.decls {
		// The value of a key says as much as its name.
		all = append(all, entry{decl.Span, decl.Line, decl.Name, decl.Depth, decl.Kind != outline.KindKey})
	}
	for _, m := range d.members {
		e := entry{Span: m.Span, nameLine: m.Span.First, name: m.Name, level: -1}
		if m.Kind == outline.KindField {
			e.level, e.bare = math.MaxInt, true
		}
		all = append(all, e)
	}
	slices.SortStableFunc(all, func(a, b entry) int { return cmp.Or(cmp.Compare(a.First, b.First), cmp.Compare(a.level, b.level)) })
	entries := all[:0]
	for _, e := range all {
		if n := len(entries); n == 0 || e.First > entries[n-1].nameLine {
			line := txt.Prefix(d.line(e.nameLine), maxLineChars)
			e.bare = e.bare && strings.Contains(line, e.name) && len(e.name)+len(e.bareRange()) < len(line)
			entries = append(entries, e)
		}
	}
	return entries
}

// mostWanted keeps the outer levels that fit. Of the next level it keeps the entries whose value is
// over floor, and then some spread over the whole file.
func (d *document) mostWanted(all []entry, value []float64, floor float64, limit int) (entries []entry) {
	order := make([]int, len(all))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(all[a].level, all[b].level), cmp.Compare(max(value[b], floor), max(value[a], floor)),
			cmp.Compare(bits.Reverse(uint(a)), bits.Reverse(uint(b))))
	})
	for _, i := range order {
		if limit -= d.entryCost(all[i]); limit < 0 {
			break
		}
		entries = append(entries, all[i])
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.First, b.First) })
	return entries
}

// sampleLines stands in for an outline: evenly spread lines that start a piece, with no ranges.
func (d *document) sampleLines(limit int) listing {
	l := listing{note: d.unlisted}
	const typicalChars = 60
	step := max(2, len(d.pieces)*typicalChars/max(limit, 1)+1)
	for from := 0; from < len(d.pieces); from += step {
		best := slices.MinFunc(d.pieces[from:min(from+step, len(d.pieces))], func(a, b piece) int {
			return cmp.Compare(d.indent(a.First), d.indent(b.First))
		}).First
		e := entry{Span: excerpt.Span{First: best, Last: best}, nameLine: best}
		if limit -= d.entryCost(e) + gapChars; limit >= 0 && !d.blank(best) {
			l.entries = append(l.entries, e)
		}
	}
	return l
}

func (d *document) listingCost(l listing) int {
	cost := 0
	for _, e := range l.entries {
		cost += d.entryCost(e)
	}
	return cost
}

func (d *document) entryCost(e entry) int {
	if e.bare {
		return digits(e.nameLine) + digits(e.Last) + len(e.name) + len("-\t\n")
	}
	cost := digits(e.First) + len(d.signature(e, e.First)) + len("\t\n")
	if e.Len() > 1 {
		cost += len("-") + digits(e.Last)
	}
	if e.nameLine > e.First {
		cost += digits(e.nameLine) + len(d.signature(e, e.nameLine)) + len("\t\n")
	}
	return cost
}

// signature is line n of an entry, cut if it is long, but not before the end of the name.
func (d *document) signature(e entry, n int) string {
	width := signatureChars
	if n != e.nameLine || e.name == "" { // an annotation, or a line that stands in for an outline
		width = d.indent(n) + signatureChars/3
	}
	line := d.line(n)
	if at := strings.Index(line[:min(len(line), 2*signatureChars)], e.name); at >= 0 {
		width = max(width, at+len(e.name)+1)
	}
	return clip(line, width)
}
