package triage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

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
	shown    map[int]string  // by index
	used     int             // characters, with the marks for gaps
	gapBytes int             // the most that one such mark takes
	spare    int             // how many more bytes than characters the host leaves room for
	origins  map[string]bool // of the lines shown
	capped   bool            // a needed line did not fit
	tight    bool            // room is short, so rules and repeats get none
}

func newPage(g *log, o Options) *page {
	p := &page{log: g, numbered: o.Numbered, shown: map[int]string{}, origins: map[string]bool{}, spare: o.hostRoom() - o.limit()}
	p.gapBytes = len(excerpt.Gap(excerpt.Span{First: g.total, Last: g.total + 1})) + 1
	p.used = p.gapBytes
	return p
}

// add shows lines[i] if the page then takes at most limit characters.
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
	if p.used+cost+min(len(l.text), width)/4 > limit { // spares the work of redacting
		return false
	}
	text := trimRules(p.display(l, width, p.spared), p.tight)
	if p.numbered {
		text = strconv.Itoa(l.number) + "\t" + text
	}
	if !p.origins[l.origin] {
		cost += len(l.origin)
	}
	free := min(p.spare, len(text)-utf8.RuneCountInString(text))
	if cost += len(text) - free; p.used+cost > limit {
		return false
	}
	p.shown[i], p.origins[l.origin] = text, true
	p.used += cost
	p.spare -= free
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
	said, alike := map[string]int{}, map[uint32]int{}
	room, misses := limit, 0
	for n, i := range order {
		w, l := r.worths[i], &p.lines[i]
		if w < needed && (n == 0 || r.worths[order[n-1]] >= needed) {
			room, misses = min(limit, ample, p.used+r.allowance(p.used)), 0
		}
		if misses > 20 || r.redundant(i, said[l.body]) || alike[l.shape] >= 3 && r.isFiller(i) || p.tight && r.dispensable(i, said[l.body]) {
			continue
		}
		width := narrowLine
		if w >= evidence-100 && (!p.tight || p.used < limit/2) {
			width = wideLine
		}
		if p.add(i, width, room) || w >= evidence && p.add(i, narrowLine/2, room) {
			said[l.body]++
			alike[l.shape]++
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
	case times == 0 || r.whole || r.mixed || l.has(printed) || l.role == stepFailed || r.latest(i):
		return false
	case r.owner[i] == named && l.role != title && r.worths[i] >= evidence-100:
		return l.has(located) && r.worths[i] < summary
	}
	return len(l.body) > 12 && (r.worths[i] < summary || l.has(located) || r.owner[i] == named)
}

// isFiller reports whether lines[i] is one of very many alike, and only near something that matters.
func (r *ranking) isFiller(i int) bool {
	l := &r.lines[i]
	return !r.whole && !r.rows && !r.others && !l.has(printed|located) && (r.owner[i] > logged && r.worths[i] < summary || r.worths[i] < needed) &&
		(l.role.routine() || l.role == plain && r.counts[l.shape] >= 30 && l.shape != l.lead)
}

// dispensable reports whether lines[i], whose text has been shown that many times, gives way at the cap.
func (r *ranking) dispensable(i, times int) bool {
	l := &r.lines[i]
	repeat := times > 0 && l.role == plain || times > 2 && len(l.body) > 60
	return !r.mixed && (l.has(wordless) && l.role != source && len(l.body) > 12 || repeat && !l.isValue() && !l.changed())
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
	next, named := 1, map[string]bool{}
	gapTo := func(number int) {
		if number > next {
			out.WriteString(excerpt.Gap(excerpt.Span{First: next, Last: number - 1}) + "\n")
		}
	}
	for _, i := range p.indexes() {
		number := p.lines[i].number
		gapTo(number)
		if origin := p.lines[i].origin; !named[origin] && !p.numbered {
			named[origin] = true
			out.WriteString(origin)
		}
		out.WriteString(p.shown[i] + "\n")
		spans = append(spans, excerpt.Span{First: number, Last: number})
		next = number + 1
	}
	gapTo(p.total + 1)
	return out.String(), excerpt.Merge(spans)
}
