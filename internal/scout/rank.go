package scout

import (
	"math"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/outline"
)

// The signals by which a piece is ranked, as indexes of a signals value.
const (
	sigTerms   = 0                                     // for each voice and kind of term: how many the piece shares
	sigNamed   = sigTerms + int(voices)*int(termKinds) // for each voice: it names the piece's declaration
	sigPointed = sigNamed + int(voices)                // for each pointer: it gives a line of the piece
	sigNear    = sigPointed + int(pointers)            // for each pointer: it gives a line nearby
	sigShape   = sigNear + int(pointers)
)

const (
	sigImports  = sigShape + iota // the piece imports things
	sigLast                       // it ends the file, where new code is added
	sigLastTest                   // and the file is a test
	sigOpens                      // it holds the first line of a declaration
	sigType                       // it belongs to a type
	sigConflict                   // it is part of a merge conflict
	sigLong                       // its declaration is long
	sigEarly                      // it is near the top
	sigSize                       // the logarithm of its cost
	sigNameStem
	sigNamedOpens
	sigInDecl
	sigTest
	signalCount
)

type signals [signalCount]float32

var (
	rarity      = 0.5
	spillNext   = 0.15
	spillSame   = 0.3
	spillDecl   = 0.2
	costPower   = 1.0
	nearLines   = 25.0
	namedLength = 120.0
)

// rank gives each piece its value for each byte that it costs.
func (d *document) rank(c *cues) []float64 { return d.rankBy(d.signals(c), &weights) }

func (d *document) rankBy(all []signals, w *signals) []float64 {
	odds := make([]float64, len(all))
	for i := range all {
		odds[i] = math.Exp(all[i].dot(w)) / float64(d.pieces[i].cost+40)
	}
	// An edit runs on into what is next to it, and more so inside one declaration.
	inDecl := make([]float64, len(d.decls))
	for i, p := range d.pieces {
		if p.owner >= 0 {
			inDecl[p.owner] = max(inDecl[p.owner], odds[i])
		}
	}
	ranking := slices.Clone(odds)
	for i, p := range d.pieces {
		for _, j := range [...]int{i - 1, i + 1} {
			if j >= 0 && j < len(odds) {
				share := spillNext
				if p.owner == d.pieces[j].owner {
					share = spillSame
				}
				ranking[i] += share * math.Sqrt(odds[j]*odds[i])
			}
		}
		if p.owner >= 0 {
			ranking[i] += spillDecl * math.Sqrt(inDecl[p.owner]*odds[i])
		}
	}
	return ranking
}

func (s *signals) dot(w *signals) float64 {
	var sum float32
	for i := range s {
		sum += s[i] * w[i]
	}
	return float64(sum)
}

func (d *document) signals(c *cues) []signals {
	all := make([]signals, len(d.pieces))
	found := d.findTerms(&c.terms)
	found.score(all, &c.terms)
	d.scoreNames(all, &c.terms)
	d.scorePlaces(all, c.places)
	d.scoreShape(all)
	return all
}

// occurrences says which of a table's terms each piece holds.
type occurrences struct {
	inPiece [][]int32 // without repeats
	pieces  []int32   // for each term, the number of pieces that hold it
}

func (d *document) findTerms(table *termTable) occurrences {
	o := occurrences{inPiece: make([][]int32, len(d.pieces)), pieces: make([]int32, len(table.terms))}
	if len(table.terms) == 0 {
		return o
	}
	lastSeen := make([]int, len(table.terms))
	var found []int32
	for i, p := range d.pieces {
		from := len(found)
		for _, line := range d.lines[p.First-1 : p.Last] {
			scanTerms(line[:min(len(line), maxLineChars)], true, func(x term) {
				if t, ok := table.find(x); ok && lastSeen[t] != i+1 {
					lastSeen[t] = i + 1
					o.pieces[t]++
					found = append(found, t)
				}
			})
		}
		o.inPiece[i] = found[from:]
	}
	return o
}

// score gives each piece the weight of the terms that it holds. A term counts for less the more
// pieces have it.
func (o occurrences) score(all []signals, table *termTable) {
	share := make([]float32, len(o.pieces))
	for t, n := range o.pieces {
		if n > 0 {
			share[t] = float32(math.Pow(float64(n), -rarity) * math.Log(float64(len(all)+1)/float64(n)) / math.Log(float64(len(all)+1)))
		}
	}
	var most [sigNamed]float32
	for i, terms := range o.inPiece {
		for _, t := range terms {
			for v, weight := range table.weights[t] {
				all[i][sigTerms+v*int(termKinds)+int(table.terms[t].kind())] += weight * share[t]
			}
		}
		for k := range most {
			most[k] = max(most[k], all[i][k])
		}
	}
	for i := range all {
		for k := range most {
			if all[i][k] > 0 {
				all[i][k] = float32(math.Sqrt(float64(all[i][k] / (most[k] + damping))))
			}
		}
	}
}

var damping float32 = 0.5

// scoreNames marks the pieces of each declaration whose name was used.
func (d *document) scoreNames(all []signals, table *termTable) {
	for _, decl := range d.decls {
		var said [voices]float32
		if t, ok := table.find(newTerm(hashOf(decl.Name, 0), identifier)); ok {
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
		spread := float32(math.Sqrt(min(1, namedLength/float64(decl.Span.Len()))))
		from, to := d.piecesOf(decl.Span)
		for i := from; i < to; i++ {
			for v, weight := range said {
				all[i][sigNamed+v] = max(all[i][sigNamed+v], weight*spread)
			}
			all[i][sigNameStem] = max(all[i][sigNameStem], spread*shared/(stems+1))
		}
		all[from][sigNamedOpens] = max(all[from][sigNamedOpens], slices.Max(said[:]))
	}
}

func (d *document) scorePlaces(all []signals, places []place) {
	for _, p := range places {
		if p.First < 1 || p.First > len(d.lines) {
			continue
		}
		weight := p.weight * float32(math.Sqrt(min(1, 100/float64(p.Len()))))
		from, to := d.piecesOf(excerpt.Span{First: p.First - int(nearLines), Last: p.Last + int(nearLines)})
		for i := from; i < to; i++ {
			away := max(0, d.pieces[i].First-p.Last, p.First-d.pieces[i].Last)
			if away == 0 {
				all[i][sigPointed+int(p.pointer)] = max(all[i][sigPointed+int(p.pointer)], weight)
			}
			near := &all[i][sigNear+int(p.pointer)]
			*near = max(*near, weight*(1-float32(float64(away)/nearLines)))
		}
		if owner := d.pieces[d.pieceAt(p.First)].owner; owner >= 0 && p.pointer != byRead {
			s := d.decls[owner].Span
			for i, to := d.piecesOf(s); i < to; i++ {
				all[i][sigInDecl] = max(all[i][sigInDecl], weight*float32(math.Sqrt(min(1, namedLength/float64(s.Len())))))
			}
		}
	}
}

func (d *document) scoreShape(all []signals) {
	inConflict := false
	name := strings.ToLower(baseName(d.path))
	test := strings.Contains(name, "test") || strings.Contains(name, "spec")
	for i, p := range d.pieces {
		s := &all[i]
		conflict := inConflict
		for _, line := range d.lines[p.First-1 : p.Last] {
			if p.owner < 0 && i < 8 && hasAnyPrefix(line, "import ", "from ", "use ", "using ", "#include", "require", "} from ", "\t\"") {
				s[sigImports] = 1
			}
			if strings.HasPrefix(line, "<<<<<<< ") {
				conflict, inConflict = true, true
			}
			inConflict = inConflict && !strings.HasPrefix(line, ">>>>>>> ")
		}
		s[sigConflict] = flag(conflict)
		s[sigLast] = flag(i == len(d.pieces)-1)
		s[sigLastTest] = flag(test && p.Last > len(d.lines)-10)
		s[sigEarly] = 1 - float32(p.First)/float32(len(d.lines))
		s[sigSize] = float32(math.Log(float64(p.cost+40) / 500))
		if p.owner >= 0 {
			decl := d.decls[p.owner]
			s[sigOpens] = flag(decl.Span.First >= p.First)
			s[sigType] = flag(decl.IsType())
			s[sigLong] = float32(math.Log(float64(min(decl.Span.Len(), 300)+20) / 20))
			s[sigTest] = flag(!test && (decl.Kind == outline.KindTest || strings.HasPrefix(decl.Name, "test")))
		}
	}
}

func flag(b bool) float32 {
	if b {
		return 1
	}
	return 0
}

var weights = func() (w signals) {
	for i := range sigShape {
		w[i] = 0.6
	}
	w[sigPointed], w[sigConflict], w[sigImports], w[sigLast], w[sigSize] = 2, 5, 2, 2, 0.5
	return w
}()
