package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	// maxPlaces is how many are kept, and so the most that a chat model is offered.
	maxPlaces = 400
	// maxLooseLines bounds a place outside any declaration.
	maxLooseLines = 16
)

// A place may answer a question. It is a declaration, or some lines outside any.
type place struct {
	Citation
	name, owner string
	text        string // all of it, from its comment on
	head, best  line   // the one that holds the name, if any, and the one that matches best

	score    float64
	holds    terms
	declares bool // a symbol that was looked up
}

type line struct {
	number int
	text   string
	match  string // what a quote of it must show
}

// A tally is a place whose lines are being counted.
type tally struct {
	place
	decl      outline.Decl // zero outside a declaration
	start     int          // the offset of its text
	inTests   bool         // it is a module of tests, or lies in one
	counts    [maxTerms]float32
	exact     terms
	words     int
	pairs     terms // the terms that directly follow the one before them in the question
	bestValue float64
}

// A ranking is the best places so far. Which those are does not depend on the order of adding.
type ranking struct {
	places  []place
	full    bool // the first maxPlaces are sorted, and a place must beat the last of them
	holders int  // the places that hold a symbol, kept or not
}

func (k *ranking) add(p place) {
	if k.full && bestFirst(p, k.places[maxPlaces-1]) >= 0 {
		return
	}
	if k.places = append(k.places, p); len(k.places) == 2*maxPlaces {
		k.sort()
	}
}

func (k *ranking) sort() {
	slices.SortFunc(k.places, bestFirst)
	k.places, k.full = k.places[:min(len(k.places), maxPlaces)], len(k.places) >= maxPlaces
}

func bestFirst(a, b place) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Or(strings.Compare(a.Path, b.Path), a.Span.First-b.Span.First, strings.Compare(a.name, b.name))
}

// rankFile gives each line to the declaration that it names, or else to the innermost one around it
// or below its comment, and scores each place as it ends.
func (r *ranker) rankFile(s *fileScan) (k ranking) {
	source, _ := s.Read()
	text, decls := string(txt.Decode(source)), outline.File(s.Path, source).Decls
	file := r.factsOf(s)
	var open []tally // the innermost last
	n, at := 0, 0
	finish := func() {
		t := &open[len(open)-1]
		if open = open[:len(open)-1]; t.name == "" && t.holds == 0 {
			return
		}
		if len(open) > 0 && open[len(open)-1].decl.IsFunc() {
			open[len(open)-1].absorb(t)
		}
		t.Path, t.text = s.Path, text[t.start:at]
		k.holders += min(1, (t.holds & r.names).count())
		r.rate(t, file)
		k.add(t.place)
	}
	tops, next, looseFrom := commentTops(text, decls), 0, 0
	for raw := range strings.Lines(text) {
		n++
		for len(open) > 0 {
			t := &open[len(open)-1]
			ended := t.decl.Span.Last < n
			if t.decl.Line == 0 {
				ended = next < len(decls) && tops[next] <= n || t.exact&r.names != 0 || n-looseFrom >= maxLooseLines
			}
			if !ended {
				break
			}
			finish()
		}
		for ; next < len(decls) && tops[next] <= n; next++ {
			d := decls[next]
			inTests := d.Kind == outline.KindModule && isTestName(d.Name) || len(open) > 0 && open[len(open)-1].inTests
			open = append(open, tally{place: place{Citation: Citation{Span: d.Span}, name: d.Name, owner: d.Owner}, decl: d, start: at, inTests: inTests})
		}
		if len(open) == 0 {
			open, looseFrom = append(open, tally{start: at}), n
		}
		holder := &open[len(open)-1]
		for i := len(open) - 1; i >= 0; i-- {
			if t := &open[i]; t.decl.Line == n {
				holder, t.head = t, line{n, raw, t.name}
			}
		}
		r.count(holder, line{number: n, text: raw})
		at += len(raw)
	}
	for len(open) > 0 {
		finish()
	}
	return k
}

// commentTops gives for each declaration the first line of its comment, or else its own.
func commentTops(text string, decls []outline.Decl) []int {
	tops := make([]int, 0, len(decls))
	n, top := 0, 1
	for line := range strings.Lines(text) {
		n++
		starts := false
		for len(tops) < len(decls) && decls[len(tops)].Span.First <= n {
			tops, starts = append(tops, top), true
		}
		if starts || !txt.HasAnyPrefix(strings.TrimLeft(line, " \t"), "//", "/*", "*", "# ", "#\n", "--") {
			top = n + 1
		}
	}
	return tops
}

// count takes in a line.
func (r *ranker) count(t *tally, l line) {
	const inexact = 0.3 // what a literal counts for in another case, or inside a longer name
	var found, exact terms
	before := -2
	t.words += r.words.scan(l.text, func(_ int, f form) {
		found.add(f.term)
		t.counts[f.term] += float32(f.weight)
		if f.term == before+1 {
			t.pairs.add(f.term)
		}
		before = f.term
	})
	r.scanLiterals(l.text, func(at, term int, isExact bool) {
		if found.add(term); exact == 0 && r.names.has(term) {
			l.match = l.text[at : at+len(r.literals[term].text)]
		}
		if isExact {
			exact.add(term)
			t.counts[term]++
		} else {
			t.counts[term] += inexact
		}
	})
	if found == 0 {
		return
	}
	t.holds, t.exact = t.holds|found, t.exact|exact
	if t.decl.Line == 0 {
		t.Span = excerpt.Span{First: cmp.Or(t.Span.First, l.number), Last: l.number}
	}
	if value := r.sum(found) + r.sum(exact); value > t.bestValue || value == t.bestValue && l.number == t.decl.Line {
		t.best, t.bestValue = l, value
	}
}

// absorb counts a local declaration as part of its function.
func (t *tally) absorb(inner *tally) {
	for term := range inner.holds.all() {
		t.counts[term] += inner.counts[term]
	}
	t.holds, t.exact, t.pairs, t.words = t.holds|inner.holds, t.exact|inner.exact, t.pairs|inner.pairs, t.words+inner.words
	if inner.bestValue > t.bestValue {
		t.best, t.bestValue = inner.best, inner.bestValue
	}
}
