package view

import (
	"cmp"
	"slices"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

const (
	// signaturePercent is how much of the note an outline may fill with signatures while it is
	// unknown which code is needed.
	signaturePercent = 33
	// wholeChars is the longest declaration that is shown whole or not at all.
	wholeChars = 3500
	// minGuessChars is the room for pieces beside an outline that is itself as long as guessChars.
	minGuessChars = 1500
	// guessChars is as far as a view is filled when nothing points at the file.
	guessChars = 9_000
)

// A chooser fills a view. What it has taken stays.
type chooser struct {
	*document
	head    excerpt.Span
	ranking []float64 // for each piece, how likely it is to be needed for each byte that it costs

	listing listing
	taken   []bool         // for each piece
	singles []excerpt.Span // lines that are shown without their pieces

	folded []int // for each piece, what it costs when it is not taken
	marks  int   // the rest of the note: its header, and the marks of gaps
}

// begin makes a view of at most budget bytes that holds what is plainly wanted, and a little outline.
func (d *document) begin(head excerpt.Span, ranking []float64, w wanted, budget int) *chooser {
	c := &chooser{document: d, head: head, ranking: ranking, taken: make([]bool, len(d.pieces))}
	if head.Len() > 0 {
		c.taken[0] = true
	}
	c.listing = d.list(min(budget, d.host.NoteChars)/8, 0, ranking)
	for c.singles = w.hits; len(c.singles) > 0 && !c.fits(budget); {
		c.singles = c.singles[:len(c.singles)*9/10]
	}
	c.take(slices.Concat(w.named, w.pointed), budget)
	return c
}

// choose goes on from begin with the rest of the outline, and then with the likeliest pieces.
func (d *document) choose(head excerpt.Span, ranking []float64, w wanted, budget int) *chooser {
	c := d.begin(head, ranking, w, budget)
	room := min(budget, d.host.NoteChars)
	limit := room
	for c.listing = d.list(limit, 0, ranking); !c.fits(budget) && limit > 0; {
		limit = min(limit, d.listingCost(c.listing)) * 9 / 10
		c.listing = d.list(limit, 0, ranking)
	}
	least := 0.0
	if c.listing.partial { // it cannot be complete, so it makes way for pieces that stand out
		if least = outstanding(ranking); slices.Max(ranking) > least {
			c.listing = d.list(limit*2/3, 0, ranking)
		}
	}
	c.take(w.mentioned, budget)

	roomy := room * signaturePercent / 100
	if w.settled(c.result()) {
		roomy = room
	}
	for bare := c.listing; !bare.partial && roomy > d.listingCost(bare); roomy = roomy * 9 / 10 {
		if c.listing = d.list(limit, roomy, ranking); c.fits(budget) {
			break
		}
		c.listing = bare
	}

	if w.nothing {
		budget = min(budget, max(guessChars, c.result().Chars+minGuessChars))
	}
	var likely []excerpt.Span
	for _, i := range bestFirst(ranking) {
		if ranking[i] > least {
			likely = append(likely, d.pieces[i].Span)
		}
	}
	c.take(likely, budget)
	c.take(likely, budget) // with what the estimates left over
	return c
}

// outstanding is the value above which a piece stands out from the rest.
func outstanding(ranking []float64) float64 {
	return 2 * slices.Sorted(slices.Values(ranking))[len(ranking)/2]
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

// take shows, in order, each of the spans that fits in a view of budget bytes, and reports whether
// that added anything. It goes by estimates, and then undoes from the end what does not fit.
func (c *chooser) take(spans []excerpt.Span, budget int) bool {
	const mostMisses = 60
	if len(spans) == 0 {
		return false
	}
	c.measure()
	var steps [][]int
	for misses := 0; len(spans) > 0 && misses < mostMisses; spans = spans[1:] {
		added := c.missing(spans[0])
		if len(added) == 0 {
			continue
		}
		c.set(added, true)
		if _, size := c.layout(); size <= budget {
			steps = append(steps, added)
		} else {
			c.set(added, false)
			misses++
		}
	}
	for ; len(steps) > 0 && !c.fits(budget); steps = steps[:len(steps)-1] {
		c.set(steps[len(steps)-1], false)
	}
	return len(steps) > 0
}

func (c *chooser) set(pieces []int, taken bool) {
	for _, i := range pieces {
		c.taken[i] = taken
	}
}

// missing lists the pieces that it takes to show s and leave no declaration with a hole in it.
func (c *chooser) missing(s excerpt.Span) (pieces []int) {
	first, end := c.piecesOf(s)
	if first >= end {
		return nil
	}
	from, to := first, end
	for _, i := range [...]int{first, end - 1} {
		block := c.pieces[i].block
		whole := c.cost(block) <= wholeChars
		for k, stop := c.piecesOf(block); k < stop; k++ {
			if whole || c.taken[k] {
				from, to = min(from, k), max(to, k+1)
			}
		}
	}
	for i := from; i < to; i++ {
		if !c.taken[i] {
			pieces = append(pieces, i)
		}
	}
	return pieces
}

// shown is the lines that have been taken.
func (c *chooser) shown() []excerpt.Span {
	spans := slices.Clone(c.singles)
	for i, p := range c.pieces {
		if c.taken[i] {
			// New code goes in above the next declaration's comment, and Edit needs a line to hold on to.
			if i > 0 && p.Last < len(c.lines) && c.comment(p.Last+1) {
				p.Last++
			}
			spans = append(spans, p.Span)
		}
	}
	return excerpt.Merge(spans)
}
