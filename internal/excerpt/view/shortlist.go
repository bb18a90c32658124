package view

import (
	"cmp"
	"math"
	"slices"
)

// sharedPlaces are kept for a question's files together, beyond maxCandidates for each.
const sharedPlaces = 20_000

// A shortlist counts all the places of a search, and keeps the best of each file.
type shortlist struct {
	query   query
	table   *termTable
	perFile int

	files   [][]finding
	current []finding
	places  int
	holders []float64 // for each term, the places that hold it
	matched bool      // some place holds part of the question
	dropped int       // such places that were not kept
}

func newShortlist(q query, table *termTable, files int) *shortlist {
	return &shortlist{query: q, table: table, perFile: maxCandidates + sharedPlaces/files, holders: make([]float64, len(table.terms))}
}

func (l *shortlist) add(f finding) {
	l.places++
	for _, t := range f.terms {
		l.holders[t]++
	}
	l.matched = l.matched || f.best > 0
	if l.current = append(l.current, f); len(l.current) == 2*l.perFile {
		l.prune()
	}
}

func (l *shortlist) endFile() {
	l.prune()
	slices.SortFunc(l.current, func(a, b finding) int { return cmp.Compare(a.order, b.order) })
	l.files, l.current = append(l.files, slices.Clone(l.current)), l.current[:0]
}

// prune keeps the places that are best by what has been counted so far.
func (l *shortlist) prune() {
	if len(l.current) <= l.perFile {
		return
	}
	l.rate(l.current)
	slices.SortFunc(l.current, func(a, b finding) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.order, b.order)) })
	for _, f := range l.current[l.perFile:] {
		l.dropped += min(f.best, 1)
	}
	l.current = l.current[:l.perFile]
}

// rate scores some places of one file.
func (l *shortlist) rate(places []finding) {
	strayTest := len(places) > 0 && isTest(places[0].doc.path) && !slices.ContainsFunc(l.query.words, isTest)
	rarity := func(t int32) float64 { return math.Log(1 + float64(l.places)/max(l.holders[t], 1)) }
	for i := range places {
		places[i].rate(l.query, l.table, rarity, strayTest)
	}
}
