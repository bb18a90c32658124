package triage

import (
	"context"
	"io"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/shell"
	"github.com/spillway-hook/spillway/internal/txt"
)

// previewBytes is the room for the two ends of data that the host would cut.
const previewBytes = 2000

// endLines is how many lines at each end of some data are candidates for its preview.
const endLines = 100

// readEnds reads the first and last lines of an output, and counts the rest.
func readEnds(ctx context.Context, src io.ReaderAt, size int64, o Options) (*log, error) {
	r, g := newReader(src, size), &log{size: size, spared: o.Spared(src, size)}
	ring := make([]line, endLines)
	inKey := 0
	err := r.each(ctx, func(l line) {
		l.text, _ = clean(l.text)
		l.body = strings.TrimSpace(l.text)
		if inKey = markKey(&l, inKey); len(g.lines) < endLines {
			g.lines = append(g.lines, l)
		} else {
			ring[l.number%endLines] = l
		}
	})
	g.total = r.number
	for n := max(endLines, g.total-endLines) + 1; n <= g.total; n++ {
		if l := ring[n%endLines]; l.number == n {
			g.lines = append(g.lines, l)
		}
	}
	return g, err
}

// preview shows the head and the tail of data.
func preview(g *log, class shell.Class, o Options) Result {
	header := func(shown int) string {
		return excerpt.Header + " The first and last " + txt.Count(shown) + " of " + txt.Count(g.total) + " lines (" +
			txt.Count(g.size) + " bytes), too long to show whole." + savedNote(o) + "\n"
	}
	p := newPage(g, o)
	room := min(previewBytes+200, o.limit()) - len(header(g.total))
	width := narrowLine
	if g.total <= 2 {
		width = max(50, room/max(1, g.total)-150)
	}
	p.addEnds(width, room)
	if len(p.shown) == 0 {
		return Result{}
	}
	text, spans := p.render(header(len(p.shown)))
	return Result{Text: text, Shown: spans, Lines: g.total, Recognised: true, Family: class.Family}
}

// addEnds shows the first lines and then the last, in room characters.
func (p *page) addEnds(width, room int) {
	for i := 0; i < len(p.lines) && p.add(i, width, min(room, max(room*3/5, width+100))); {
		i++
	}
	for i := len(p.lines) - 1; i >= 0 && p.add(i, width, room); {
		i--
	}
}

// WouldPreview reports whether an output of this size is all there, and is data from a command that
// succeeded, which the host would cut and the policy lets Spillway shorten.
func (o Options) WouldPreview(size int64) bool {
	class, wanted := o.classify()
	return wanted && class.Kind == shell.Data && o.Status == 0 && !o.Cut && o.cuts(size)
}
