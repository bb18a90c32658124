package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/txt"
)

// wanted is what a conversation plainly points at in a file, whatever else was said.
type wanted struct {
	hits      []excerpt.Span // the lines that the last search found
	named     []excerpt.Span // by a short request, or by the model's last words
	asked     int            // how many of those, from the first, the request names
	pointed   []excerpt.Span // merge conflicts, and lines that were just given
	mentioned []excerpt.Span // what a long text names, and the code around the hits; after the outline
	nothing   bool           // there is none of these, and no other talk of the file
}

func (d *document) wanted(c *cues, ranking []float64) wanted {
	const (
		longest = 150 // lines
		fresh   = 0.7 // the weight of this turn's last few steps
		fewHits = 8   // come before the outline, with the code around them
	)
	w := wanted{hits: d.hits(c.file, c.search), pointed: d.conflicts()}
	hear := func(text string) {
		named := d.likeliestFirst(d.named(c.file, text), ranking)
		if len(text) < shortPrompt {
			w.named = append(w.named, named...)
		} else {
			w.mentioned = append(w.mentioned, named...)
		}
	}
	hear(c.prompt)
	w.asked = len(w.named)
	hear(c.remark)

	var found []excerpt.Span
	for _, p := range c.places {
		switch {
		case p.weight < fresh || p.Len() > longest || p.First < 1 || p.First > len(d.lines):
		case p.lineSource == bySearch:
			found = append(found, p.Span)
		default:
			w.pointed = append(w.pointed, p.Span)
		}
	}
	if len(found) <= fewHits {
		w.pointed = append(w.pointed, found...)
	}
	w.mentioned = append(w.mentioned, d.likeliestFirst(slices.Clone(w.hits), ranking)...)
	w.nothing = len(w.named)+len(w.pointed)+len(w.mentioned)+len(c.about)+len(c.places) == 0
	return w
}

// likeliestFirst sorts spans by their best pieces.
func (d *document) likeliestFirst(spans []excerpt.Span, ranking []float64) []excerpt.Span {
	best := func(s excerpt.Span) float64 {
		from, to := d.piecesOf(s)
		return slices.Max(ranking[from:to])
	}
	slices.SortStableFunc(spans, func(a, b excerpt.Span) int { return cmp.Compare(best(b), best(a)) })
	return spans
}

// everydayWords name a declaration only where they are quoted or called.
const everydayWords = "add all and any call check class code constructor default error file find fix for from function get has let line list " +
	"look make method name need new next not now open read run see set show start test that the then this type update use value what when where with"

// named lists the declarations, fields and documents whose names are in text. In a long text, a
// name must be quoted or spelt like one.
func (d *document) named(file target, text string) (spans []excerpt.Span) {
	text = strings.ReplaceAll(txt.Prefix(text, passageChars), file.base, " ")
	var symbols, words termTable
	if symbols.add(text, fromUser, 1, false); len(text) < shortPrompt {
		words.add(text, fromUser, 1, true) // "renew is broken" names renew
	}
	said := func(name string) bool {
		if end, _ := wordEnd(name, 0); end < len(name) { // a title, or billing-worker
			return len(name) > 2*minWord && strings.Contains(text, name)
		}
		return symbols.has(nameTerm(name)) || words.has(nameTerm(name)) && !txt.Listed(everydayWords, name)
	}
	for i, decl := range d.decls {
		names := []string{decl.Name}
		if decl.Kind == outline.KindVariable {
			names = strings.Split(decl.Name, ", ")
		}
		if !slices.ContainsFunc(names, said) {
			continue
		}
		if d.cost(decl.Span) > d.host.NoteChars && d.holdsOthers(i) {
			decl.Span = decl.Signature // the outline says what is in it
		}
		spans = append(spans, decl.Span)
	}
	for _, m := range d.members {
		if m.Kind != outline.KindLabel && (m.Kind != outline.KindField || symbols.has(nameTerm(m.Name))) && said(m.Name) {
			spans = append(spans, m.Span)
		}
	}
	return spans
}

// settled reports whether the request itself names declarations, and a view holds them.
func (w wanted) settled(r Result) bool { return w.asked > 0 && r.shows(w.named[:w.asked]) }

// shows reports whether all the lines of the spans are in the view.
func (r Result) shows(spans []excerpt.Span) bool {
	return !slices.ContainsFunc(spans, func(s excerpt.Span) bool { return !excerpt.Covers(r.Shown, s) })
}

func (d *document) conflicts() (spans []excerpt.Span) {
	first := 0
	for n := 1; n <= len(d.lines); n++ {
		if line := d.line(n); strings.HasPrefix(line, "<<<<<<< ") {
			first = n
		} else if first > 0 && strings.HasPrefix(line, ">>>>>>> ") {
			spans, first = append(spans, excerpt.Span{First: first, Last: n}), 0
		}
	}
	return spans
}
