package scout

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/outline"
	"github.com/spillway-hook/spillway/internal/secrets"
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
}

func (s search) holds(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(s.files, func(f searched) bool { return strings.Contains(f.lower, text) })
}

// check splits a query into what the files hold, in any case and even inside a longer word, and
// the symbols that they do not. A question in plain words is missing when all its words are.
func (s search) check(q query) (present query, missing []string) {
	for _, symbol := range q.symbols {
		if slices.ContainsFunc(partsOf(symbol), func(part string) bool { return !s.holds(part) }) {
			missing = append(missing, symbol)
		} else {
			present.symbols = append(present.symbols, symbol)
		}
	}
	for _, word := range q.words {
		if s.holds(stemOf(word)) {
			present.words = append(present.words, word)
		}
	}
	if len(q.symbols) == 0 && len(present.words) == 0 {
		missing = []string{strings.Join(q.words, " ")}
	}
	return present, missing
}

// inexact warns of the symbols that are there only in another case or inside a longer name.
func (s search) inexact(symbols []string) (notes []string) {
	for _, symbol := range symbols {
		name := lastOf(partsOf(symbol))
		if looksLikeCode(symbol) && !slices.ContainsFunc(s.files, func(f searched) bool { return hasWord(f.text, name) }) {
			notes = append(notes, excerpt.Header+" Nothing is spelt exactly "+excerpt.OneLine(name, 60)+".")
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

// find returns every place in the files, best first.
func (s search) find(q query) []*finding {
	var table termTable
	table.add(strings.Join(q.words, " "), fromUser, 1, false)
	var literals []string
	for _, symbol := range q.symbols {
		table.add(symbol, fromUser, 1, true)
		literals = append(literals, lastOf(partsOf(symbol)))
	}
	var all []*finding
	for _, f := range s.files {
		all = append(all, f.findings(&table, literals)...)
	}
	if !slices.ContainsFunc(all, func(f *finding) bool { return f.best > 0 }) { // the words are inside longer ones
		all = nil
		for _, word := range q.words {
			literals = append(literals, stemOf(word))
		}
		for _, f := range s.files {
			all = append(all, f.findings(&table, literals)...)
		}
	}
	holders := make([]float64, len(table.terms))
	for _, f := range all {
		for _, t := range f.terms {
			holders[t]++
		}
	}
	for _, f := range all {
		f.rate(q, &table, func(t int32) float64 { return math.Log(1 + float64(len(all))/max(holders[t], 1)) })
	}
	// Among places that match equally, or not at all, those in a file that matches well come first.
	best := map[*document]float64{}
	for _, f := range all {
		best[f.doc] = max(best[f.doc], f.score)
	}
	slices.SortStableFunc(all, func(a, b *finding) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(best[b.doc], best[a.doc]))
	})
	return all
}

// findings gives each line to the innermost declaration around it or below its comment, and notes
// what each holds of a question.
func (f searched) findings(table *termTable, literals []string) []*finding {
	f.parse(0)
	var all []*finding
	holder := make([]*finding, len(f.lines)+1)
	for _, decl := range f.decls {
		found := &finding{doc: f.document, span: decl.Span, name: decl.Name, owner: decl.Owner, line: decl.Line}
		found.minor = decl.Kind == outline.KindVariable || decl.Span.Len() == 1
		all = append(all, found)
		for n := f.commentAbove(decl.Span.First, 1); n <= decl.Span.Last; n++ {
			if holder[n] == nil || holder[n].line != n {
				holder[n] = found
			}
		}
	}
	var loose *finding
	n := 0
	for lower := range strings.Lines(f.lower) {
		n++
		if holder[n] != nil {
			holder[n].note(n, lower, table, literals)
			continue
		}
		if loose == nil || loose.literal || f.pieceAt(n) != f.pieceAt(loose.span.First) {
			loose = &finding{doc: f.document}
		}
		first := loose.best == 0
		if loose.note(n, lower, table, literals); loose.best == n {
			loose.span.Last = n
			if first {
				loose.span.First = n
				all = append(all, loose)
			}
		}
	}
	return all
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
func (f *finding) rate(q query, table *termTable, rarity func(int32) float64) {
	const inName, inMinor, inTests, holdsSymbol, declaresSymbol = 1.5, 0.7, 0.5, 10, 100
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
	if isTest(f.doc.path) && !slices.ContainsFunc(q.words, isTest) {
		f.score *= inTests
	}
	f.score += holdsSymbol * float64(oneIf(f.literal))
	for _, symbol := range q.symbols {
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
	text := excerpt.OneLine(f.doc.path, 300) + ":L" + strconv.Itoa(f.span.First) + "-L" + strconv.Itoa(f.span.Last) + " " + f.quote(first)
	if f.best > 0 && f.best != first && !f.declares {
		text += "\n  L" + strconv.Itoa(f.best) + " " + f.quote(f.best)
	}
	return text
}

// summary is the citation as a model that picks among places sees it.
func (f *finding) summary() string {
	first := cmp.Or(f.line, f.best)
	text := f.doc.title() + ": " + f.quote(first)
	if f.best > 0 && f.best != first {
		text += " … " + f.quote(f.best)
	}
	return text
}

// quote is line n or, if that is long, its start or the part around the match.
func (f *finding) quote(n int) string {
	line, skipped := secrets.Redact(strings.TrimSpace(f.doc.line(n))), ""
	if at := strings.Index(line, cmp.Or(f.match, f.name)); at > candidateChars {
		for at -= candidateChars / 4; at > 0 && !utf8.RuneStart(line[at]); {
			at--
		}
		line, skipped = line[at:], excerpt.Cut(utf8.RuneCountInString(line[:at]))
	}
	return skipped + excerpt.Printable(clip(line, candidateChars))
}
