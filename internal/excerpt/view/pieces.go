package view

import (
	"slices"
	"sort"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

// The size of a piece. A declaration within these bounds is shown whole or not at all.
const (
	minPieceLines = 5
	maxPieceLines = 36
	maxPieceChars = 1800
)

// A piece is the unit that is ranked and shown: a short declaration with its comment, part of a
// long one, or what lies between them. The pieces of a file hold each of its lines once.
type piece struct {
	excerpt.Span
	cost  int
	owner int // index of the innermost declaration that it is part of, or -1
	// block is the lines of the pieces that make up one declaration with it, and belong together.
	block excerpt.Span
}

func (d *document) cutPieces(head int) {
	if head > 0 {
		d.addPiece(excerpt.Span{First: 1, Last: head})
	}
	first := head + 1
	for _, next := range d.boundaries() {
		if next-first >= minPieceLines || next > first && (next > len(d.lines) || next == d.imports.Last+1) {
			d.split(excerpt.Span{First: first, Last: next - 1})
			first = next
		}
	}
	for i, decl := range d.decls {
		for p := d.pieceAt(decl.Span.First); p < len(d.pieces) && d.pieces[p].First <= decl.Span.Last; p++ {
			// A declaration that is a small part of a piece does not take it from its parent.
			if piece := &d.pieces[p]; piece.owner < 0 || 2*overlap(piece.Span, decl.Span) >= piece.Len() {
				piece.owner = i
			}
		}
	}
}

// findBlocks joins the pieces of each declaration, but for classes and the like, whose members
// stand alone, and for those that are longer than a note.
func (d *document) findBlocks() {
	for i, decl := range d.decls {
		from, to := d.piecesOf(excerpt.Span{First: d.tops[i], Last: decl.Span.Last})
		block := excerpt.Span{First: d.pieces[from].block.First, Last: d.pieces[to-1].block.Last}
		if d.holdsOthers(i) || block == d.pieces[from].block || d.cost(block) > d.host.NoteChars {
			continue
		}
		for p, end := d.piecesOf(block); p < end; p++ {
			d.pieces[p].block = block
		}
	}
}

// holdsOthers reports whether declaration i is little more than a list of other declarations.
func (d *document) holdsOthers(i int) bool {
	return !d.decls[i].IsFunc() && i+1 < len(d.decls) && d.decls[i+1].Depth > d.decls[i].Depth
}

// boundaries lists, in order, the lines at which a declaration's comment starts, those that follow
// a declaration, and the line after the last.
func (d *document) boundaries() []int {
	lines := append([]int{d.imports.Last + 1, len(d.lines) + 1}, d.tops...)
	ended := map[int]bool{}
	for _, decl := range d.decls {
		if ended[decl.Span.Last] {
			continue
		}
		ended[decl.Span.Last] = true
		next := decl.Span.Last + 1
		for next <= len(d.lines) && d.blank(next) {
			next++
		}
		lines = append(lines, next)
	}
	slices.Sort(lines)
	return lines
}

// split adds s as pieces, halving it at the most natural break near its middle until they are small.
func (d *document) split(s excerpt.Span) {
	const manyPieces = 1 << 14 // past these, short lines make longer pieces instead of more
	if s.Len() == 1 || s.Len() <= max(maxPieceLines, len(d.lines)/manyPieces) && d.cost(s) <= maxPieceChars {
		d.addPiece(s)
		return
	}
	middle := s.First + s.Len()/2
	reach := min(s.Len()/4, maxPieceLines)
	best, bestPenalty := middle, d.breakPenalty(middle)
	for step := 1; step <= reach; step++ {
		for _, n := range [...]int{middle - step, middle + step} {
			if penalty := d.breakPenalty(n); penalty < bestPenalty {
				best, bestPenalty = n, penalty
			}
		}
	}
	d.split(excerpt.Span{First: s.First, Last: best - 1})
	d.split(excerpt.Span{First: best, Last: s.Last})
}

// breakPenalty is low where a piece may well start at line n: after a blank line, and not deep
// inside a statement.
func (d *document) breakPenalty(n int) int {
	switch indent := d.indent(n); {
	case d.blank(n) || txt.HasAnyPrefix(trimIndent(d.line(n)), "}", ")", "]", "</", "end"):
		return 1000
	case d.blank(n - 1):
		return indent
	default:
		return indent + 10
	}
}

func (d *document) addPiece(s excerpt.Span) {
	d.pieces = append(d.pieces, piece{Span: s, cost: d.cost(s), owner: -1, block: s})
}

// pieceAt is the index of the piece that holds line n, or len(d.pieces) past the end.
func (d *document) pieceAt(n int) int {
	return sort.Search(len(d.pieces), func(i int) bool { return d.pieces[i].Last >= n })
}

// piecesOf is the range of indexes of the pieces that hold a line of s.
func (d *document) piecesOf(s excerpt.Span) (from, to int) {
	return d.pieceAt(s.First), min(d.pieceAt(s.Last)+1, len(d.pieces))
}

func overlap(a, b excerpt.Span) int {
	return excerpt.Span{First: max(a.First, b.First), Last: min(a.Last, b.Last)}.Len()
}

func trimIndent(line string) string {
	for line != "" && (line[0] == ' ' || line[0] == '\t') {
		line = line[1:]
	}
	return line
}
