package triage

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	files "github.com/spillway-hook/spillway/internal/excerpt/index"
	"github.com/spillway-hook/spillway/internal/shell"
	"github.com/spillway-hook/spillway/internal/txt"
)

// indexed lists the files of a diff or of search results that the host would cut, among the lines
// that belong to no file. Other output gets no text.
func indexed(ctx context.Context, src io.ReaderAt, size int64, class shell.Class, o Options) (Result, error) {
	if !o.cuts(size) || o.Cut || size > wholeBytes || class.Kind == shell.Log || class.Kind == shell.Fetched {
		return Result{}, nil
	}
	x := files.Index{
		Search: class.Kind == shell.Data && shell.Searches(o.Command), Headed: strings.Contains(o.Command, "--heading"), Failed: o.Status != 0,
	}
	reading, stop := context.WithCancel(ctx)
	defer stop()
	r := newReader(src, size)
	err := r.each(reading, func(l line) {
		if text, _ := clean(l.text); !x.Add(text) {
			stop()
		}
	})
	if reading.Err() != nil {
		return Result{}, ctx.Err()
	} else if err != nil || !x.Found() {
		return Result{}, err
	}

	g, inKey := &log{total: r.number, size: size, spared: o.Spared(src, size)}, 0
	for _, loose := range x.Loose {
		l := line{number: loose.Number, text: loose.Text, body: strings.TrimSpace(loose.Text)}
		inKey = markKey(&l, inKey)
		g.lines = append(g.lines, l)
	}
	header := excerpt.Header + " " + x.Summary() + ", too long to show whole. Each range is lines of the output, which has " +
		txt.Count(g.total) + "." + savedNote(o) + "\n"
	p, room := newPage(g, o), o.limit()-len(header)
	p.spare = 0 // rows are counted in bytes
	p.addEnds(wideLine, room/2)
	if len(p.shown) < len(g.lines) && (o.Status != 0 || class.Kind != shell.Data) {
		return Result{}, nil // any of them may be the error, which a digest can find
	}
	rows := x.Rows(room - p.used)
	if rows == nil {
		return Result{}, nil
	}
	text, spans := p.among(rows)
	return Result{Text: header + text, Shown: spans, Lines: g.total, Recognised: true, Family: class.Family}, nil
}

// among writes the page's lines and an index's rows in order, with a mark for the lines that had no room.
func (p *page) among(rows []files.Row) (string, []excerpt.Span) {
	var spans, covered []excerpt.Span
	for _, row := range rows {
		covered = append(covered, row.Span)
	}
	covered = excerpt.Merge(covered)
	for i, l := range p.lines {
		s := excerpt.Span{First: l.number, Last: l.number}
		_, afterShown := p.shown[i-1]
		if text, shown := p.shown[i]; shown {
			rows, spans = append(rows, files.Row{Span: s, Text: text}), append(spans, s)
		} else if i == 0 || afterShown {
			s.Last = p.lines[i+len(p.lines)-len(p.shown)-1].number // all that are left out are in one run
			if !excerpt.Covers(covered, s) {
				rows = append(rows, files.Row{Span: s, Text: excerpt.Gap(s)})
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b files.Row) int { return a.First - b.First })
	var out strings.Builder
	for _, row := range rows {
		out.WriteString(row.Text + "\n")
	}
	return out.String(), excerpt.Merge(spans)
}
