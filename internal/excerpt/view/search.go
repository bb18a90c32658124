package view

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/txt"
)

// A search is the files of one question.
type search struct{ files []searched }

type searched struct {
	*document
	lower string
}

// A finding is a place that may answer a question: a declaration, or a piece outside any.
type finding struct {
	doc   *document
	span  excerpt.Span
	name  string
	owner string
	line  int  // of the name; 0 outside a declaration
	minor bool // a variable, or a declaration with no body

	terms     []int32 // the question's terms that it holds
	best      int     // the line that holds most of them
	bestValue int
	match     string // a symbol on that line
	score     float64

	declares bool // it is the declaration of a symbol
	literal  bool // it holds a symbol
	picked   bool
	order    int // among those of its file
}

func (s search) holds(ctx context.Context, text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(s.files, func(f searched) bool { return ctx.Err() == nil && strings.Contains(f.lower, text) })
}

// check splits a query into what the files hold, in any case and even inside a longer word, and
// the symbols that they do not. A question in plain words is missing when all its words are.
func (s search) check(ctx context.Context, q query) (present query, missing []string) {
	for _, symbol := range q.symbols {
		if slices.ContainsFunc(partsOf(symbol), func(part string) bool { return !s.holds(ctx, part) }) {
			missing = append(missing, symbol)
		} else {
			present.symbols = append(present.symbols, symbol)
		}
	}
	for _, word := range q.words {
		if s.holds(ctx, stemOf(word)) {
			present.words = append(present.words, word)
		}
	}
	if len(q.symbols) == 0 && len(present.words) == 0 {
		missing = []string{strings.Join(q.words, " ")}
	}
	return present, missing
}

// inexact warns of the symbols that are there only in another case or inside a longer name.
func (s search) inexact(ctx context.Context, symbols []string) (notes []string) {
	for _, symbol := range symbols {
		name := lastOf(partsOf(symbol))
		if looksLikeCode(symbol) && !slices.ContainsFunc(s.files, func(f searched) bool { return ctx.Err() != nil || hasWord(f.text, name) }) {
			notes = append(notes, excerpt.Header+" Nothing is spelt exactly "+txt.OneLine(name, 60)+".")
		}
	}
	return notes
}

func lastOf(parts []string) string { return parts[len(parts)-1] }

func hasWord(text, word string) bool {
	for at := 0; ; at++ {
		i := strings.Index(text[at:], word)
		if i < 0 {
			return false
		}
		at += i
		if end := at + len(word); (at == 0 || !isWordByte(text[at-1])) && (end == len(text) || !isWordByte(text[end])) {
			return true
		}
	}
}

// find returns the places in the files, best first, and the number of matching ones that were too
// many to keep.
func (s search) find(ctx context.Context, q query) (all []*finding, dropped int) {
	var table termTable
	table.add(strings.Join(q.words, " "), fromUser, 1, false)
	var literals []string
	for _, symbol := range q.symbols {
		table.add(symbol, fromUser, 1, true)
		literals = append(literals, lastOf(partsOf(symbol)))
	}
	list := s.shortlist(ctx, q, &table, literals)
	if !list.matched { // the words are inside longer ones
		for _, word := range q.words {
			literals = append(literals, stemOf(word))
		}
		list = s.shortlist(ctx, q, &table, literals)
	}
	// Among places that match equally, or not at all, those in a file that matches well come first.
	best := map[*document]float64{}
	for _, kept := range list.files {
		list.rate(kept)
		for i := range kept {
			f := &kept[i]
			all, best[f.doc] = append(all, f), max(best[f.doc], f.score)
		}
	}
	slices.SortStableFunc(all, func(a, b *finding) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(best[b.doc], best[a.doc]))
	})
	return all, list.dropped
}

func (s search) shortlist(ctx context.Context, q query, table *termTable, literals []string) *shortlist {
	list := newShortlist(q, table, len(s.files))
	for _, f := range s.files {
		if ctx.Err() == nil {
			f.findings(ctx, list, literals)
			list.endFile()
		}
	}
	return list
}

// findings gives each line to the declaration that it names, or else to the innermost one around
// it or below its comment, and lists each place with what it holds of a question.
func (f searched) findings(ctx context.Context, list *shortlist, literals []string) {
	d := *f.document // a copy, so that the outlines of many files are not all kept
	d.parse(0)
	declared := make([]finding, len(d.decls))
	named := map[int]int{} // for a line, the first declaration whose name it holds
	for i, decl := range slices.Backward(d.decls) {
		declared[i] = finding{doc: f.document, span: decl.Span, name: decl.Name, owner: decl.Owner, line: decl.Line, order: i}
		declared[i].minor = decl.Kind == outline.KindVariable || decl.Span.Len() == 1
		named[decl.Line] = i
	}
	var open []int // the declarations that have begun, the innermost last
	var loose finding
	n, begun := 0, 0
	endLoose := func() {
		if loose.best > 0 {
			list.add(loose)
		}
		loose = finding{doc: f.document}
	}
	for lower := range strings.Lines(f.lower) {
		if n++; ctx.Err() != nil {
			return
		}
		for ; begun < len(d.decls) && d.tops[begun] <= n; begun++ {
			open = append(open, begun)
		}
		for len(open) > 0 && d.decls[open[len(open)-1]].Span.Last < n {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			holder, ok := named[n]
			if !ok {
				holder = open[len(open)-1]
			}
			declared[holder].note(n, lower, list.table, literals)
			continue
		}
		if loose.best == 0 || loose.literal || d.pieceAt(n) != d.pieceAt(loose.span.First) {
			endLoose()
		}
		if loose.note(n, lower, list.table, literals); loose.best == n {
			loose.span = excerpt.Span{First: cmp.Or(loose.span.First, n), Last: n}
			loose.order = len(d.decls) + loose.span.First
		}
	}
	endLoose()
	for _, found := range declared {
		list.add(found)
	}
}

// note takes in line n.
func (f *finding) note(n int, lower string, table *termTable, literals []string) {
	const inAnyCase, exactly = 100, 1000
	value, match, line := 0, "", f.doc.line(n)
	var seen []int32
	scanTerms(line, true, func(x term) {
		if t, ok := table.find(x); ok && !slices.Contains(seen, t) {
			seen = append(seen, t)
			value++
			if !slices.Contains(f.terms, t) {
				f.terms = append(f.terms, t)
			}
		}
	})
	for _, literal := range literals {
		if strings.Contains(lower, strings.ToLower(literal)) {
			f.literal, match = true, literal
			value += inAnyCase + exactly*int(oneIf(hasWord(line, literal)))
		}
	}
	if value > f.bestValue || value > 0 && value == f.bestValue && n == f.line {
		f.best, f.bestValue, f.match = n, value, match
	}
}

// rate scores the terms by their rarity, more in a name and less in a long declaration, a minor
// one or a test. Each counts once in a name, which for a group of variables is all of theirs.
func (f *finding) rate(q query, table *termTable, rarity func(int32) float64, strayTest bool) {
	const inName, inMinor, inTests, holdsSymbol, declaresSymbol = 1.5, 0.7, 0.5, 10, 100
	f.score = 0
	for _, t := range f.terms {
		f.score += rarity(t) / (1 + math.Log1p(float64(f.span.Len())/100))
	}
	var named []int32
	scanTerms(f.name, true, func(x term) {
		if t, ok := table.find(x); ok && !slices.Contains(named, t) {
			named = append(named, t)
			f.score += inName * rarity(t)
		}
	})
	if f.minor {
		f.score *= inMinor
	}
	if strayTest {
		f.score *= inTests
	}
	f.score += holdsSymbol * float64(oneIf(f.literal))
	for _, symbol := range q.symbols {
		if f.name == "" || !strings.Contains(symbol, f.name) {
			continue
		}
		parts := partsOf(symbol)
		if f.name == symbol || f.name == lastOf(parts) {
			f.declares = true
			f.score += declaresSymbol * float64(1+oneIf(slices.Contains(parts, f.owner)))
		}
	}
}

// citation is the place and its signature, and then the matching line if that is another.
func (f *finding) citation() string {
	first := cmp.Or(f.line, f.best)
	text := txt.OneLine(f.doc.path, 300) + ":L" + strconv.Itoa(f.span.First) + "-L" + strconv.Itoa(f.span.Last) + " " + f.quote(f.doc.line(first))
	if f.best > 0 && f.best != first && !f.declares {
		text += "\n  L" + strconv.Itoa(f.best) + " " + f.quote(f.doc.line(f.best))
	}
	return text
}

// summary is the citation as a model that picks among places sees it. A line is redacted before it
// is cut, since part of a token is not recognised later, and only once, since places can share it.
func (f *finding) summary(redacted map[Citation]string) string {
	const reach = 4096 // keeps quote from counting a huge line's characters for each place in it
	quote := func(n int) string {
		key := Citation{f.doc.path, excerpt.Span{First: n, Last: n}}
		if _, ok := redacted[key]; !ok {
			redacted[key] = secrets.Redact(strings.TrimSpace(f.doc.line(n)))
		}
		line := redacted[key]
		at := strings.Index(line, cmp.Or(f.match, f.name))
		return f.quote(line[max(at-reach, 0):min(at+reach, len(line))])
	}
	first := cmp.Or(f.line, f.best)
	text := f.doc.title() + ": " + quote(first)
	if f.best > 0 && f.best != first {
		text += " … " + quote(f.best)
	}
	return text
}

// quote is a line or, if that is long, its start or the part around the match.
func (f *finding) quote(line string) string {
	line, skipped := strings.TrimSpace(line), ""
	if at := strings.Index(line, cmp.Or(f.match, f.name)); at > candidateChars {
		for at -= candidateChars / 4; at > 0 && !utf8.RuneStart(line[at]); {
			at--
		}
		line, skipped = line[at:], excerpt.Cut(utf8.RuneCountInString(line[:at]))
	}
	return skipped + txt.Printable(clip(line, candidateChars))
}
