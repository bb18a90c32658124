package view

import (
	"math"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

// sliceMarkChars covers what the note says of a slice, and the gaps at its two ends.
const sliceMarkChars = 130

// measure makes the estimates of layout exact for what has been taken so far.
func (c *chooser) measure() {
	c.folded = make([]int, len(c.pieces))
	for _, e := range c.listing.entries {
		c.folded[c.pieceAt(e.First)] += c.entryCost(e)
	}
	for _, s := range c.singles {
		i := c.pieceAt(s.First)
		c.folded[i] = min(c.folded[i]+c.cost(s), c.pieces[i].cost)
	}
	c.marks = len(c.render(c.listing, c.shown(), excerpt.Span{}))
	for i := range c.pieces {
		c.marks -= c.noteCost(i)
	}
}

func (c *chooser) noteCost(i int) int {
	if c.taken[i] {
		return c.pieces[i].cost
	}
	return c.folded[i]
}

// layout says which lines go in the Read result, and estimates the size of the view. They are the
// head while the rest fits in the note. After that they are the run of whole declarations that makes
// enough room with the fewest lines that nobody chose, since a Read result cannot have gaps.
func (c *chooser) layout() (slice excerpt.Span, size int) {
	all := c.marks
	for i := range c.pieces {
		all += c.noteCost(i)
	}
	if all-c.cost(c.head) <= c.host.NoteChars {
		return c.head, all
	}
	all += sliceMarkChars
	slice, size = c.head, math.MaxInt
	freed, filler, end := 0, 0, 0 // of the pieces from first up to end
	for first, p := range c.pieces {
		for ; end < len(c.pieces) && (all-freed > c.host.NoteChars || !c.startsBlock(end)); end++ {
			freed, filler = freed+c.noteCost(end), filler+c.pieces[end].cost-c.noteCost(end)
		}
		if all-freed > c.host.NoteChars {
			break
		}
		if c.startsBlock(first) && all+filler < size {
			slice, size = excerpt.Span{First: p.First, Last: c.pieces[end-1].Last}, all+filler
		}
		freed, filler = freed-c.noteCost(first), filler-p.cost+c.noteCost(first)
	}
	return slice, size
}

func (c *chooser) startsBlock(i int) bool { return c.pieces[i].First == c.pieces[i].block.First }

func (c *chooser) result() Result {
	c.measure()
	slice, _ := c.layout()
	shown := excerpt.Merge(append(c.shown(), slice))
	return c.assemble(c.head, slice, c.render(c.listing, shown, slice), shown)
}

func (c *chooser) fits(budget int) bool {
	r := c.result()
	return len(r.Text) <= c.host.NoteChars && r.Chars <= budget
}
