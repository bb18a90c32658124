package view

import (
	"math"
	"slices"
)

// rank gives each piece its value for each byte that it costs.
func (d *document) rank(c *cues) []float64 {
	all := d.signals(c)
	odds := make([]float64, len(all))
	for i := range all {
		odds[i] = math.Exp(all[i].dot(&weights)) / float64(d.pieces[i].cost+pieceOverhead)
	}
	// An edit runs on into what is next to it.
	ranking := slices.Clone(odds)
	for i := 1; i < len(odds); i++ {
		shared := math.Sqrt(odds[i-1] * odds[i])
		ranking[i-1] += shared
		ranking[i] += shared
	}
	return ranking
}

// pieceOverhead is added to a piece's cost, so that a tiny piece does not win by size alone.
const pieceOverhead = 40
