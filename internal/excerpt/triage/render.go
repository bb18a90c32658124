package triage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

// The most bytes shown of a line that states a failure, and of any other.
const (
	wideLine   = 900
	narrowLine = 300
)

// A page is the lines chosen from a log, as they will be shown.
type page struct {
	*log
	numbered bool
	shown    map[int]string // by index
	used     int            // bytes, with the marks for gaps
	gapBytes int            // the most that one such mark takes
	capped   bool           // a needed line did not fit
}

func newPage(g *log, numbered bool) *page {
	p := &page{log: g, numbered: numbered, shown: map[int]string{}}
	p.gapBytes = len(excerpt.Gap(excerpt.Span{First: g.total, Last: g.total + 1})) + 1
	p.used = p.gapBytes
	return p
}

// add shows lines[i] if the page then takes at most limit bytes.
func (p *page) add(i, width, limit int) bool {
	if _, ok := p.shown[i]; ok {
		return true
	}
	l := &p.lines[i]
	cost := 1 + p.gapBytes
	if _, ok := p.shown[i-1]; ok && p.follows(i) {
		cost -= p.gapBytes
	}
	if _, ok := p.shown[i+1]; ok && p.follows(i+1) {
		cost -= p.gapBytes
	}
	if p.used+cost+min(len(l.text), width)/2 > limit { // spares the work of redacting
		return false
	}
	text := p.display(l, width, p.spared)
	if p.numbered {
		text = strconv.Itoa(l.number) + "\t" + text
	}
	if cost += len(text); p.used+cost > limit {
		return false
	}
	p.shown[i] = text
	p.used += cost
	return true
}

// fill adds lines by their worth: the needed ones up to limit, then others within the allowance.
// The others also stop at ample, past which a digest would not be worth having.
func (p *page) fill(r *ranking, limit, ample int) {
	var order []int
	for i, w := range r.worths {
		if w >= filler-100 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(r.worths[b], r.worths[a]) })
	said := map[string]int{}
	room, misses := limit, 0
	for n, i := range order {
		w, l := r.worths[i], &p.lines[i]
		if w < needed && (n == 0 || r.worths[order[n-1]] >= needed) {
			room, misses = min(limit, ample, p.used+r.allowance(p.used)), 0
		}
		if misses > 20 || r.redundant(i, said[l.body]) {
			continue
		}
		width := narrowLine
		if w >= evidence-100 {
			width = wideLine
		}
		if p.add(i, width, room) || w >= evidence && p.add(i, narrowLine/2, room) {
			said[l.body]++
		} else {
			misses++
			p.capped = p.capped || w >= needed
		}
	}
	p.bridge(r, limit)
}

// redundant reports whether lines[i], whose text has been shown that many times, adds nothing.
func (r *ranking) redundant(i, times int) bool {
	l := &r.lines[i]
	switch {
	case times == 0 || r.prints || r.mixed:
		return false
	case r.owner[i] == named && l.role != title && r.worths[i] >= evidence-100:
		return l.has(located) && r.worths[i] < summary
	}
	return len(l.body) > 12 && (r.worths[i] < summary || l.has(located) || r.owner[i] == named)
}

// bridge shows the lines of each gap whose mark would be about as long, or that is a short repeat
// inside a failure: a hole there would read as a difference.
func (p *page) bridge(r *ranking, limit int) {
	indexes := p.indexes()
	for n := 1; n < len(indexes); n++ {
		from, to := indexes[n-1], indexes[n]
		if to-from > 4 || p.lines[to].number-p.lines[from].number != to-from {
			continue
		}
		length := 0
		for _, l := range p.lines[from+1 : to] {
			length += len(strings.TrimRight(l.text, " ")) + 1
		}
		for i := from + 1; i < to && (length <= p.gapBytes+8 || length < 60 && to-from == 2 && r.worths[i] >= needed); i++ {
			p.add(i, narrowLine, limit)
		}
	}
}

func (p *page) indexes() []int {
	indexes := make([]int, 0, len(p.shown))
	for i := range p.shown {
		indexes = append(indexes, i)
	}
	slices.Sort(indexes)
	return indexes
}

// render writes the lines in order, with a mark for every gap.
func (p *page) render(header string) (string, []excerpt.Span) {
	var out strings.Builder
	var spans []excerpt.Span
	out.WriteString(header)
	next := 1
	gapTo := func(number int) {
		if number > next {
			out.WriteString(excerpt.Gap(excerpt.Span{First: next, Last: number - 1}) + "\n")
		}
	}
	for _, i := range p.indexes() {
		number := p.lines[i].number
		gapTo(number)
		out.WriteString(p.shown[i] + "\n")
		spans = append(spans, excerpt.Span{First: number, Last: number})
		next = number + 1
	}
	gapTo(p.total + 1)
	return out.String(), excerpt.Merge(spans)
}
