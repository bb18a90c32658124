package search

import (
	"math"
	"path"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/txt"
)

// windowBytes is about the size of a function. Counting in windows tells how rare a term is, and
// where terms meet, with no outline.
const windowBytes = 1024

// A fileScan is what one quick pass finds in a file. It keeps none of the text.
type fileScan struct {
	File
	class    outline.Class // "" if it could not be read
	size     int
	windows  []terms
	holds    terms
	exact    terms // the literals that it holds as whole words
	declares terms // those that it seems to declare
	promise  float64
}

func (q *query) scanFile(f File) fileScan {
	s := fileScan{File: f}
	source, ok := f.Read()
	if !ok {
		return s
	}
	if s.class = outline.Classify(f.Path, source); !s.searched() {
		return s
	}
	text := string(txt.Decode(source))
	s.size, s.windows = len(text), make([]terms, len(text)/windowBytes+1)
	q.scanLiterals(text, func(at, t int, exact bool) {
		if s.windows[at/windowBytes].add(t); exact {
			s.exact.add(t)
			if !s.declares.has(t) && seemsDeclared(text, at) {
				s.declares.add(t)
			}
		}
	})
	// The words of a name matter only where the name is, and scanning for them is most of the work.
	if !q.onlyNames() || slices.Max(s.windows) != 0 {
		q.words.scan(text, func(at int, f form) { s.windows[at/windowBytes].add(f.term) })
	}
	for _, w := range s.windows {
		s.holds |= w
	}
	return s
}

func (q *query) scanLiterals(text string, visit func(at, term int, exact bool)) {
	if len(q.literals) == 0 {
		return
	}
	folded := lower(text)
	for t, l := range q.literals {
		eachIndex(folded, l.lower, func(at int) { visit(at, t, isWordAt(text, at, l.text)) })
	}
}

// seemsDeclared guesses from its line whether the name at an offset is declared there.
func seemsDeclared(text string, at int) bool {
	const reach = 120
	const keywords = "func def fn fun function class struct interface enum trait type const var let val pub export public private " +
		"protected internal static module #define typedef"
	before := text[max(0, at-reach):at]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	first, _, _ := strings.Cut(strings.TrimLeft(before, " \t"), " ")
	return before == "" || txt.Listed(keywords, first) && !strings.ContainsAny(before, "=.") && strings.Count(before, "(") == strings.Count(before, ")")
}

func (s *fileScan) searched() bool {
	return s.class != "" && s.class != outline.Binary && (s.Named || !s.generated())
}

func (s *fileScan) generated() bool {
	return s.class == outline.Generated || s.class == outline.Minified || s.class == outline.Lock
}

// rarities gives each term its inverse document frequency, with windows for documents.
func (q *query) rarities(files []fileScan) []float64 {
	const unseen = 400.0 // in a few files, even a rare word is in a large share of the windows
	holders, windows := make([]float64, q.size()), unseen
	for i := range files {
		windows += float64(len(files[i].windows))
		for _, w := range files[i].windows {
			for t := range w.all() {
				holders[t]++
			}
		}
	}
	for t, n := range holders {
		holders[t] = math.Log(1 + (windows-n+0.5)/(n+0.5))
	}
	return holders
}

// promise orders files by how likely they are to hold the answer.
func (r *ranker) promise(s *fileScan) float64 {
	var best float64
	for _, w := range s.windows {
		best = max(best, r.sum(w))
	}
	promise := (2*best + r.sum(s.holds) + 2*r.sum(r.termsOf(s.Path)) + r.sum(s.exact) + 2*r.sum(s.declares)) * r.weight(s, false)
	if r.isLookup() {
		promise *= float64(1 + (s.exact & r.names).count() + 4*(s.declares&r.names).count())
	}
	return promise
}

// weight puts source above tests, examples and prose. Rust keeps its tests inline, among the source.
func (q *query) weight(s *fileScan, inlineTest bool) float64 {
	const aside, notCode = 0.5, 0.6
	weight := 1.0
	folders := strings.Split(lower(path.Dir(s.Path)), "/")
	isTest := inlineTest || isTestName(path.Base(s.Path)) || txt.AnyListed("test tests __tests__ spec specs testdata fixtures __mocks__ e2e", folders)
	if isTest != q.aboutTests || txt.AnyListed("example examples samples benches benchmarks dist", folders) {
		weight = aside
	}
	if s.class != outline.Code {
		weight *= notCode
	}
	return weight
}

// isTestName is true of db_test.go, db.spec.ts, DBTests.cs and TestOpen, but not of latest.go.
func isTestName(name string) (is bool) {
	eachPart(name, func(start, end int) {
		part := name[start:end]
		is = is || txt.Listed("test tests conftest", lower(part)) || part == "spec" && start > 0
	})
	return is
}
