package view

import (
	"math"
	"slices"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

// rank gives each piece its value for each byte that it costs, and says whether any is plainly wanted.
func (d *document) rank(c *cues) (ranking []float64, pinned bool) {
	all := d.signals(c)
	odds := make([]float64, len(all))
	for i := range all {
		odds[i] = math.Exp(all[i].dot(&weights)) / float64(d.pieces[i].cost+pieceOverhead)
	}
	// An edit runs on into what is next to it.
	const spill = 0.3
	ranking = slices.Clone(odds)
	for i := 1; i < len(odds); i++ {
		shared := spill * math.Sqrt(odds[i-1]*odds[i])
		ranking[i-1] += shared
		ranking[i] += shared
	}
	return ranking, d.pin(ranking, all, c)
}

// pieceOverhead is added to a piece's cost, so that a tiny piece does not win by size alone.
const pieceOverhead = 40

// pin lifts above all others the pieces that are plainly wanted, whatever else was said: merge
// conflicts, lines just pointed at, and declarations that a short prompt names.
func (d *document) pin(ranking []float64, all []signals, c *cues) bool {
	const (
		longest = 150 // lines
		fresh   = 0.7 // the weight of this turn's last few steps
		fewHits = 8
	)
	var spans, hits []excerpt.Span
	for _, p := range c.places {
		switch {
		case p.weight < fresh || p.Len() > longest || p.First < 1 || p.lineSource == byRead:
		case p.lineSource == bySearch:
			hits = append(hits, p.Span)
		default:
			spans = append(spans, p.Span)
		}
	}
	if len(hits) <= fewHits {
		spans = append(spans, hits...)
	}
	if len(c.prompt) < shortPrompt {
		var named termTable
		named.add(c.prompt, fromUser, 1, true) // "renew is broken" names renew
		for _, decl := range d.decls {
			if _, ok := named.find(nameTerm(decl.Name)); ok && decl.Span.Len() <= longest && !isQuestionWord(decl.Name) {
				spans = append(spans, decl.Span)
			}
		}
	}
	for i, p := range d.pieces {
		if all[i][sigConflict] > 0 {
			spans = append(spans, p.Span)
		}
	}
	if len(spans) == 0 || len(ranking) == 0 {
		return false
	}
	top := slices.Max(ranking)
	for _, s := range excerpt.Merge(spans) {
		for i, to := d.piecesOf(s); i < to; i++ {
			ranking[i] += top
		}
	}
	return true
}
