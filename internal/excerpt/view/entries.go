package view

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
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
	depth    int
}

// A listing is as much of the outline as fits.
type listing struct {
	entries []entry
	brief   bool   // signatures end soon after the name
	note    string // what was folded, for the header
}

// list fits the outline into limit bytes. It gives up, in turn, the ends of signatures, the inner
// levels, and the declarations that rank lowest.
func (d *document) list(limit int, ranking []float64) listing {
	if len(d.decls) == 0 {
		return d.sampleLines(limit / 4)
	}
	var l listing
	deepest := 0
	for _, decl := range d.decls {
		if n := len(l.entries); n == 0 || decl.Span.First > l.entries[n-1].nameLine {
			l.entries = append(l.entries, entry{decl.Span, decl.Line, decl.Name, decl.Depth})
			deepest = max(deepest, decl.Depth)
		}
	}
	if d.listingCost(l) <= limit {
		return l
	}
	if l.brief = true; d.listingCost(l) <= limit {
		return l
	}
	// What overflows is incomplete anyway, so more of the room goes to whole code.
	all := l.entries
	l.entries = d.mostWanted(l, limit*2/3, ranking)
	what := "Inner levels are folded"
	if deepest == 0 {
		what = "The outline is folded"
	}
	l.note = what + ": " + txt.Count(len(all)-len(l.entries)) + " of " + txt.Count(len(all)) +
		" declarations are not listed; grep -n finds one."
	return l
}

// mostWanted keeps the outer levels that fit. Of the next level it keeps the entries that stand out
// in the ranking, and then some spread over the whole file.
func (d *document) mostWanted(l listing, limit int, ranking []float64) (entries []entry) {
	outstanding := 2 * slices.Sorted(slices.Values(ranking))[len(ranking)/2]
	value := make([]float64, len(l.entries))
	order := make([]int, len(l.entries))
	for i, e := range l.entries {
		value[i], order[i] = max(outstanding, ranking[d.pieceAt(e.nameLine)]), i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(l.entries[a].depth, l.entries[b].depth), cmp.Compare(value[b], value[a]),
			cmp.Compare(bits.Reverse(uint(a)), bits.Reverse(uint(b))))
	})
	for _, i := range order {
		if limit -= d.entryCost(l.entries[i], l.brief) + gapChars; limit < 0 {
			break
		}
		entries = append(entries, l.entries[i])
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.First, b.First) })
	return entries
}

// sampleLines stands in for an outline: evenly spread lines that start a piece, with no ranges.
func (d *document) sampleLines(limit int) listing {
	l := listing{brief: true, note: d.unlisted}
	const typicalChars = 60
	step := max(2, len(d.pieces)*typicalChars/max(limit, 1)+1)
	for from := 0; from < len(d.pieces); from += step {
		best := slices.MinFunc(d.pieces[from:min(from+step, len(d.pieces))], func(a, b piece) int {
			return cmp.Compare(d.indent(a.First), d.indent(b.First))
		}).First
		e := entry{Span: excerpt.Span{First: best, Last: best}, nameLine: best}
		if limit -= d.entryCost(e, true) + gapChars; limit >= 0 && !d.blank(best) {
			l.entries = append(l.entries, e)
		}
	}
	return l
}

func (d *document) listingCost(l listing) int {
	cost := 0
	for _, e := range l.entries {
		cost += d.entryCost(e, l.brief)
	}
	return cost
}

func (d *document) entryCost(e entry, brief bool) int {
	cost := digits(e.First) + len(d.signature(e, e.First, brief)) + len("\t\n")
	if e.Len() > 1 {
		cost += len("-") + digits(e.Last)
	}
	if e.nameLine > e.First {
		cost += digits(e.nameLine) + len(d.signature(e, e.nameLine, brief)) + len("\t\n")
	}
	return cost
}

// signature is line n of an entry, cut if it is long, but not before the end of the name.
func (d *document) signature(e entry, n int, brief bool) string {
	const briefChars = 24
	width := signatureChars
	if brief || n != e.nameLine {
		width = briefChars
	}
	line := d.line(n)
	if at := strings.Index(line[:min(len(line), 2*signatureChars)], e.name); at >= 0 {
		width = max(width, at+len(e.name)+1)
	}
	if e.name == "" {
		width += d.indent(n) + briefChars
	}
	return clip(line, width)
}
