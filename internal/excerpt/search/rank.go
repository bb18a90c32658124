package search

import (
	"math"
	"path"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt/outline"
)

// holdsSymbol is more than words alone can score.
const holdsSymbol = 1e4

// A ranker scores files and places, once the rarity of each term is known.
type ranker struct {
	*query
	rarity []float64
	names  terms // the last literal of each symbol that is on disk
}

func (r *ranker) sum(set terms) (total float64) {
	for t := range set.all() {
		total += r.rarity[t]
	}
	return total
}

func (r *ranker) termsOf(text string) (found terms) {
	r.words.scan(text, func(_ int, f form) { found.add(f.term) })
	return found
}

// fileFacts is what the places of one file share.
type fileFacts struct {
	path           string
	weight, ofTest float64
	inName, inPath terms
}

func (r *ranker) factsOf(s *fileScan) fileFacts {
	bare := strings.TrimSuffix(s.Path, path.Ext(s.Path))
	return fileFacts{bare, r.weight(s, false), r.weight(s, true), r.termsOf(path.Base(bare)), r.termsOf(path.Dir(bare))}
}

// rate scores a place by BM25F over its lines, name, owner and path, and then by rules about code.
func (r *ranker) rate(t *tally, file fileFacts) {
	const (
		saturation, byLength, usualWords = 2, 0.75, 75 // BM25's k1, b and mean length
		inName, inOwner, inFolder        = 4, 3, 0.5   // each as so many uses in the body; a file's name is an owner
		asLiteral                        = 0.5         // since its words count too
		wholeName, inOrder, bySize       = 0.2, 0.15, 0.08
		minor, notFunction               = 0.55, 0.6
	)
	var inFields [maxTerms]float64
	var named terms
	var namedWeight float64
	parts := r.words.scan(t.name, func(_ int, f form) {
		if !named.has(f.term) {
			named.add(f.term)
			inFields[f.term] = inName * f.weight
			namedWeight += f.weight * r.rarity[f.term]
		}
	})
	owned := r.termsOf(t.owner) | file.inName
	if t.holds |= named; t.holds == 0 {
		return
	}
	t.holds |= owned | file.inPath
	length := 1 - byLength + byLength*float64(t.words)/usualWords
	for term := range t.holds.all() {
		count := float64(t.counts[term])/length + inFields[term]
		if owned.has(term) {
			count += inOwner
		} else if file.inPath.has(term) {
			count += inFolder
		}
		weight := 1.0
		if term < len(r.literals) {
			weight = asLiteral
		}
		t.score += weight * r.rarity[term] * count * (saturation + 1) / (count + saturation)
	}
	// A name that the question spells out in full, and words in the question's order, are seldom chance.
	t.score += wholeName*namedWeight*float64(named.count())/float64(max(parts, 1)) + inOrder*r.sum(t.pairs)
	t.score *= 1 + bySize*math.Log(float64(min(t.Span.Len(), 200)))
	if t.decl.Line == 0 || t.decl.Kind == outline.KindVariable || t.Span.Len() == 1 {
		t.score *= minor
	} else if !t.decl.IsFunc() && t.decl.Kind != outline.KindTest && t.decl.Kind != outline.KindBlock {
		t.score *= notFunction
	}
	if t.inTests {
		t.score *= file.ofTest
	} else {
		t.score *= file.weight
	}
	r.rateSymbols(t, file)
}

// rateSymbols puts first, in a lookup, the declaration of a symbol and then the places that use it.
func (r *ranker) rateSymbols(t *tally, file fileFacts) {
	const exactly, declares, qualified = holdsSymbol, 10 * holdsSymbol, 10 * holdsSymbol
	for _, s := range r.symbols {
		if !r.isLookup() || !s.certain && len(r.plain) > 0 || !r.names.has(s.name) {
			continue
		}
		declared := t.declaresName(s.text) || t.declaresName(r.literals[s.name].text)
		if t.holds.has(s.name) {
			t.score += holdsSymbol
		}
		if declared && r.aboutUses {
			continue
		}
		if t.exact.has(s.name) {
			t.score += exactly
		}
		if !declared {
			continue
		}
		t.declares = true
		t.score += declares
		for part := range (s.literals &^ (1 << s.name)).all() {
			qualifier := r.literals[part].text
			if qualifier == t.owner || t.owner == "" && (qualifier == path.Base(file.path) || qualifier == path.Base(path.Dir(file.path))) {
				t.score += qualified
			}
		}
	}
}

// declaresName also looks among the names of a group of variables.
func (t *tally) declaresName(name string) bool {
	return t.name == name || t.decl.Kind == outline.KindVariable && slices.Contains(strings.Split(t.name, ", "), name)
}
