package view

import (
	"math"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

// The signals by which a piece is ranked, as indexes of a signals value. Most lie between 0 and 1.
const (
	sigIdentifier = 0                               // for each cueSource: the piece shares identifiers with it
	sigStem       = sigIdentifier + int(cueSources) // for each source of prose: it shares word stems
	sigPhrase     = sigStem + int(inSearch)         // it shares phrases with any source
	sigNear       = sigPhrase + 1                   // for each lineSource: it gives a line in or near the piece
)

const (
	sigPointed  = sigNear + int(lineSources) + iota // someone gave a line of the piece
	sigNamed                                        // its declaration was named by the user, or in talk of the file
	sigSearched                                     // or searched for
	sigNameSaid                                     // the words in that name were said
	sigImports                                      // it imports things; from here on, signals need no conversation
	sigLast                                         // it ends the file, where new code is added
	sigLastTest                                     // it ends a file of tests
	sigOpens                                        // it holds the first line of a declaration
	sigSize                                         // the logarithm of its cost
	signalCount
)

type signals [signalCount]float32

func (s *signals) dot(w *signals) float64 {
	var sum float32
	for i := range s {
		sum += s[i] * w[i]
	}
	return float64(sum)
}

// raise sets signal k to at least value.
func (s *signals) raise(k int, value float32) { s[k] = max(s[k], value) }

func (d *document) signals(c *cues) []signals {
	all := make([]signals, len(d.pieces))
	d.scoreTerms(all, &c.terms)
	d.scoreNames(all, &c.terms)
	d.scorePlaces(all, c.places)
	d.scoreShape(all)
	return all
}

// findTerms lists the table's terms that each piece holds, and counts the pieces that hold each.
func (d *document) findTerms(table *termTable) (inPiece [][]int32, holders []int) {
	inPiece, holders = make([][]int32, len(d.pieces)), make([]int, len(table.terms))
	if len(table.terms) == 0 {
		return inPiece, holders
	}
	lastSeen := make([]int, len(table.terms))
	var found []int32
	for i, p := range d.pieces {
		from := len(found)
		for n := p.First; n <= p.Last; n++ {
			line := d.line(n)
			scanTerms(trimIndent(line[:min(len(line), maxLineChars)]), true, func(x term) {
				if t, ok := table.find(x); ok && lastSeen[t] != i+1 {
					lastSeen[t] = i + 1
					holders[t]++
					found = append(found, t)
				}
			})
		}
		inPiece[i] = found[from:]
	}
	return inPiece, holders
}

// scoreTerms gives each piece the weight of the terms that it holds, as a share of the best
// piece's. A term counts for less the more pieces have it.
func (d *document) scoreTerms(all []signals, table *termTable) {
	inPiece, holders := d.findTerms(table)
	rarity := make([]float32, len(holders))
	for t, n := range holders {
		if n > 0 {
			rarity[t] = float32((1 - math.Log(float64(n))/math.Log(float64(len(all)+1))) / math.Sqrt(float64(n)))
		}
	}
	var most [sigNear]float32
	for i, terms := range inPiece {
		for _, t := range terms {
			for v, weight := range table.weights[t] {
				switch kind := table.terms[t].kind(); {
				case kind == identifier:
					all[i][sigIdentifier+v] += weight * rarity[t]
				case kind == phrase:
					all[i][sigPhrase] += weight * rarity[t]
				case cueSource(v) < inSearch:
					all[i][sigStem+v] += weight * rarity[t]
				}
			}
		}
		for k := range most {
			most[k] = max(most[k], all[i][k])
		}
	}
	const damping = 0.5 // keeps the best of some weak matches from counting as a strong one
	for i := range all {
		for k := range most {
			all[i][k] = sqrt(all[i][k] / (most[k] + damping))
		}
	}
}

// scoreNames marks the pieces of each declaration whose name, or the words in it, were used.
func (d *document) scoreNames(all []signals, table *termTable) {
	for _, decl := range d.decls {
		var said [cueSources]float32
		if t, ok := table.find(nameTerm(decl.Name)); ok {
			said = table.weights[t]
		}
		var stems, shared float32
		scanTerms(decl.Name, false, func(x term) {
			if x.kind() == stem {
				stems++
				if t, ok := table.find(x); ok {
					shared += max(table.weights[t][aboutFile], table.weights[t][fromUser], table.weights[t][fromModel])
				}
			}
		})
		for i, to := d.piecesOf(decl.Span); i < to; i++ {
			all[i].raise(sigNamed, dilution(decl.Span)*max(said[aboutFile], said[fromUser]))
			all[i].raise(sigSearched, dilution(decl.Span)*said[inSearch])
			all[i].raise(sigNameSaid, dilution(decl.Span)*shared/(stems+1))
		}
	}
}

func (d *document) scorePlaces(all []signals, places []place) {
	const near = 25 // lines
	for _, p := range places {
		if p.First < 1 || p.First > len(d.lines) {
			continue
		}
		weight := p.weight * dilution(p.Span)
		for i, to := d.piecesOf(excerpt.Span{First: p.First - near, Last: min(p.Last, len(d.lines)) + near}); i < to; i++ {
			away := max(0, d.pieces[i].First-p.Last, p.First-d.pieces[i].Last)
			all[i].raise(sigPointed, weight*oneIf(away == 0 && p.lineSource == bySpeech))
			all[i].raise(sigNear+int(p.lineSource), weight*(1-float32(away)/near))
		}
	}
}

// dilution is how much it says about one piece that all of s was mentioned.
func dilution(s excerpt.Span) float32 {
	const undiluted = 120 // lines
	return sqrt(min(1, undiluted/float32(s.Len())))
}

func (d *document) scoreShape(all []signals) {
	const typicalCost, lastLines = 500, 10
	tests := isTest(d.path)
	for i, p := range d.pieces {
		s := &all[i]
		s[sigImports] = oneIf(overlap(p.Span, d.imports) > 0)
		s[sigLast] = oneIf(i == len(d.pieces)-1)
		s[sigLastTest] = oneIf(tests && p.Last > len(d.lines)-lastLines)
		s[sigOpens] = oneIf(p.owner >= 0 && d.decls[p.owner].Span.First >= p.First)
		s[sigSize] = float32(math.Log(float64(p.cost+pieceOverhead) / typicalCost))
	}
}

func isTest(path string) bool {
	name := baseName(path)
	return strings.HasPrefix(name, "test") || strings.Contains(name, "Test") ||
		txt.AnyListed("test tests spec", strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '_' || r == '-' }))
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func oneIf(b bool) float32 {
	if b {
		return 1
	}
	return 0
}
