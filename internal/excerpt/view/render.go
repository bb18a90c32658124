package view

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

// A page is the text of a view as it is written.
type page struct{ strings.Builder }

func (p *page) quote(n int, text string) { p.labelled(strconv.Itoa(n), text) }

func (p *page) labelled(label, text string) {
	p.WriteString(label)
	p.WriteByte('\t')
	p.say(text)
}

func (p *page) say(line string) {
	p.WriteString(line)
	p.WriteByte('\n')
}

func (d *document) header(l listing, slice excerpt.Span) string {
	text := excerpt.Header + " View of " + d.title() + ", " + txt.Plural(len(d.lines), "line") + "."
	if slice.First > 1 {
		text += " Lines " + slice.String() + " are in the Read result."
	}
	if len(d.decls) > 0 {
		text += " N-M is a folded declaration."
	}
	text += " " + d.waysToRead()
	if l.note != "" {
		text += " " + l.note
	}
	return text
}

func (d *document) waysToRead() string {
	part := "Read a range with " + d.host.RangeWords + "; "
	if int64(len(d.source)) > d.host.ReadBytes {
		return part + "it is too large for one Read."
	}
	return part + "repeat this Read for all of it."
}

func (d *document) title() string { return txt.OneLine(baseName(d.path), 80) }

// A renderer writes a view from top to bottom.
type renderer struct {
	*document
	out     page
	listing listing
	shown   []excerpt.Span // sorted; includes the slice
	slice   excerpt.Span   // is in the Read result, and so not written
	next    int            // the first line not yet accounted for
}

// render writes the shown lines, other than the slice, among the entries of the outline.
func (d *document) render(l listing, shown []excerpt.Span, slice excerpt.Span) string {
	r := renderer{document: d, listing: l, shown: shown, slice: slice, next: 1}
	r.out.say(d.header(l, slice))
	entries := slices.Clone(l.entries)
	for _, s := range shown {
		for ; len(entries) > 0 && entries[0].First <= s.Last; entries = entries[1:] {
			if e := &entries[0]; e.nameLine > s.Last { // only an annotation is shown
				e.First = e.nameLine
				break
			} else if e.First < s.First {
				r.fold(*e, s.First)
			}
		}
		r.gap(s.First)
		for n := s.First; n <= s.Last; n++ {
			if n < slice.First || n > slice.Last {
				r.out.quote(n, clip(d.line(n), maxLineChars))
			} else if n == slice.First && n > 1 {
				r.out.say(excerpt.Header + " Lines " + slice.String() + ": see the Read result.")
			}
		}
		r.next = s.Last + 1
	}
	for _, e := range entries {
		r.fold(e, len(d.lines)+1)
	}
	r.gap(len(d.lines) + 1)
	return r.out.String()
}

// fold writes an entry that starts before line upcoming, the next that is shown.
func (r *renderer) fold(e entry, upcoming int) {
	// The comment above a folded declaration is folded with it.
	r.gap(r.commentAbove(e.First, r.next))
	written := e.First
	switch {
	case e.bare && e.nameLine < upcoming:
		r.out.labelled(e.bareRange(), e.name)
		written = e.nameLine
	case e.nameLine > e.First && e.nameLine < upcoming:
		r.out.labelled(e.String(), r.signature(e, e.First))
		r.out.quote(e.nameLine, r.signature(e, e.nameLine))
		written = e.nameLine
	default:
		r.out.labelled(e.String(), r.signature(e, e.First))
	}
	if e.Last < upcoming {
		written = e.Last
	}
	r.next = max(r.next, written+1)
}

// gap marks the lines from r.next up to line n, unless they are blank or no longer than the mark.
func (r *renderer) gap(n int) {
	switch s := r.trim(excerpt.Span{First: r.next, Last: n - 1}); {
	case s.Len() == 0:
	case r.cost(s) > len(excerpt.Gap(s))+1:
		r.out.say(excerpt.Gap(s))
	default:
		for n := s.First; n <= s.Last; n++ {
			r.out.quote(n, r.line(n))
		}
	}
}

// trim drops the blank lines at both ends of s.
func (d *document) trim(s excerpt.Span) excerpt.Span {
	for s.Len() > 0 && d.blank(s.First) {
		s.First++
	}
	for s.Len() > 0 && d.blank(s.Last) {
		s.Last--
	}
	return s
}

// assemble puts the parts of a view together.
func (d *document) assemble(head, slice excerpt.Span, text string, shown []excerpt.Span) Result {
	r := Result{Text: text, Slice: slice, Replace: slice != head, Lines: len(d.lines)}
	width := maxLineChars
	if slice == head {
		width = headChars
	}
	var content []string
	var cut []excerpt.Span
	for _, s := range excerpt.Merge(append(slices.Clip(shown), slice)) {
		for n := s.First; n <= s.Last; n++ {
			short := clips(d.line(n), maxLineChars)
			if n >= slice.First && n <= slice.Last {
				short = clips(d.line(n), width)
				content = append(content, clip(d.line(n), width))
				r.Replace = r.Replace || short
			}
			if short {
				cut = append(cut, excerpt.Span{First: n, Last: n})
			}
		}
		r.Shown = append(r.Shown, excerpt.Gaps(cut, s)...)
	}
	r.Content = strings.Join(content, "\n")
	r.Chars = len(r.String())
	return r
}
