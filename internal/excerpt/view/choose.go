package view

import (
	"cmp"
	"slices"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

const (
	// outlinePercent is the most of a view's text that the outline may take from likely pieces.
	outlinePercent = 70
	// minGuessChars is the room for pieces beside an outline that is itself as long as the aim.
	minGuessChars = 1500
	// minSliceChars is the least for which the head gives up its place in the Read result.
	minSliceChars = 1200
)

// A chooser fills a view with pieces.
type chooser struct {
	*document
	ranking []float64 // for each piece, how likely it is to be needed
	order   []int     // the pieces, best value for their cost first
	extra   []int     // for each piece, what it costs beyond the entries that it replaces
}

// view shows the outline and the best pieces in budget bytes, head included. It adds pieces only
// up to aim bytes.
func (d *document) view(head excerpt.Span, ranking []float64, budget, aim int) Result {
	headCost := len(d.result(head, head, "", nil).String())
	room := min(budget-headCost, d.host.NoteChars)
	limit := room - len(d.header(listing{}, head))
	if aim == budget {
		limit = limit * outlinePercent / 100
	}
	l := d.list(limit, ranking)
	c := newChooser(d, l, ranking)

	slice, taken := head, make([]bool, len(d.pieces))
	if head.Len() > 0 {
		taken[0] = true
	}
	if spare := aim - d.host.NoteChars; spare-headCost >= minSliceChars && d.cost(head) == headCost {
		from, to := c.bestWindow(spare, d.host.NoteChars-d.listingCost(l))
		slice = excerpt.Span{First: d.pieces[from].First, Last: d.pieces[to].Last}
		room = min(budget-d.cost(slice), d.host.NoteChars)
		for i := from; i <= to; i++ {
			taken[i] = true
		}
	}

	render := func() string { return d.render(l, d.spansOf(taken), slice) }
	text := render()
	for len(text) > room && len(l.entries) > 0 { // gaps between entries cost more than foreseen
		l = d.list(d.listingCost(l)*3/4, ranking)
		text = render()
	}
	unspent := max(0, room-max(aim-d.cost(slice), len(text)+minGuessChars))
	// Costs are estimates, so the text is measured after each round, and the round undone from its
	// end until it fits.
	for range 2 {
		added := c.fill(taken, room-len(text)-unspent)
		for text = render(); len(text) > room && len(added) > 0; text = render() {
			taken[added[len(added)-1]] = false
			added = added[:len(added)-1]
		}
	}
	return d.result(head, slice, text, d.spansOf(taken))
}

func newChooser(d *document, l listing, ranking []float64) *chooser {
	c := &chooser{document: d, ranking: ranking, order: bestFirst(ranking), extra: make([]int, len(d.pieces))}
	for i, p := range d.pieces {
		c.extra[i] = p.cost
	}
	for _, e := range l.entries {
		c.extra[d.pieceAt(e.First)] -= d.entryCost(e, l.brief)
	}
	return c
}

// bestFirst orders the indexes of ranking by falling value.
func bestFirst(ranking []float64) []int {
	order := make([]int, len(ranking))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(ranking[b], ranking[a]), cmp.Compare(a, b)) })
	return order
}

// fill takes the best pieces that fit in room bytes, and returns them.
func (c *chooser) fill(taken []bool, room int) (added []int) {
	for _, i := range c.order {
		if cost := c.extra[i] + gapChars/2; !taken[i] && cost <= room {
			taken[i], room = true, room-cost
			added = append(added, i)
		}
	}
	return added
}

// bestWindow finds the run of pieces, of about width bytes, that makes the best view together with
// the best other pieces that fit in room bytes.
func (c *chooser) bestWindow(width, room int) (from, to int) {
	const tries = 40
	best, seen := -1.0, map[int]bool{}
	taken := make([]bool, len(c.pieces))
	top := &chooser{c.document, c.ranking, c.order[:min(len(c.order), 4*tries)], c.extra}
	for _, anchor := range c.order[:min(len(c.order), tries)] {
		for _, step := range [...]int{1, -1} {
			first, last := c.window(anchor, step, width)
			if seen[first] {
				continue
			}
			seen[first] = true
			clear(taken)
			value, left := 0.0, room
			for i := first; i <= last; i++ {
				taken[i] = true
				value += c.worth(i)
				left += c.pieces[i].cost - c.extra[i]
			}
			for _, i := range top.fill(taken, left) {
				value += c.worth(i)
			}
			if value > best {
				best, from, to = value, first, last
			}
		}
	}
	return from, to
}

// worth is the value of showing piece i: the ranking is a value for each byte.
func (c *chooser) worth(i int) float64 { return c.ranking[i] * float64(c.pieces[i].cost) }

// window grows from a piece in one direction, then in the other, up to about width bytes.
func (c *chooser) window(anchor, step, width int) (first, last int) {
	first, last = anchor, anchor
	width -= c.pieces[anchor].cost
	for _, step := range [...]int{step, -step} {
		for i := anchor + step; i >= 0 && i < len(c.pieces) && c.pieces[i].cost/2 <= width; i += step {
			first, last = min(first, i), max(last, i)
			width -= c.pieces[i].cost
		}
	}
	return first, last
}

func (d *document) spansOf(taken []bool) []excerpt.Span {
	var spans []excerpt.Span
	for i, p := range d.pieces {
		if taken[i] {
			// New code goes in above the next declaration's comment, and Edit needs a line to hold on to.
			if i > 0 && p.Last < len(d.lines) && d.comment(p.Last+1) {
				p.Last++
			}
			spans = append(spans, p.Span)
		}
	}
	return excerpt.Merge(spans)
}
