package search

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	reranked = 20
	maxPicks = 6
	// firmPlaces are the rules' first, which a chat model cannot displace, and an embedding model only on strong evidence.
	firmPlaces = 5
	// redactedBytes are redacted around what a model is shown, since part of a token is not recognised.
	redactedBytes = 4096
)

// Rerank lets an embedding model, which may be nil, reorder the best places. A lookup of a symbol needs none.
func (r *Result) Rerank(ctx context.Context, model excerpt.Embedder) {
	best := r.places[:min(len(r.places), reranked)]
	if model == nil || len(best) < 2 || best[0].score == 0 || best[0].score >= holdsSymbol {
		return
	}
	texts := make([]string, len(best))
	for i := range best {
		texts[i] = best[i].gist()
	}
	question, vectors, err := model.Embed(ctx, secrets.Redact(r.text), texts)
	if err != nil || len(vectors) != len(best) {
		return
	}
	cosines := make([]float64, len(best))
	var mean, variance float64
	for i, vector := range vectors {
		for j := range min(len(vector), len(question)) {
			cosines[i] += float64(vector[j] * question[j])
		}
		mean += cosines[i] / float64(len(best))
	}
	for _, c := range cosines {
		variance += (c - mean) * (c - mean) / float64(len(best))
	}
	if !(variance > 1e-12) { // also true of NaN
		return
	}
	// Models spread their cosines differently, so each counts by its distance from the mean.
	const perDeviation, lead = 0.06, 0.15 // shares of the best score; the rules' first places have the lead
	rules := slices.Clone(best)
	for i := range best {
		best[i].score = rules[i].score/rules[0].score + perDeviation*(cosines[i]-mean)/math.Sqrt(variance)
		if i < firmPlaces {
			best[i].score += lead
		}
	}
	slices.SortFunc(best, bestFirst)
	for i := range best { // so that as many are worth citing as before
		best[i].score = rules[i].score
	}
}

// gist is a place as an embedding model reads it best: as plain words, its names first.
func (p *place) gist() string {
	owner := cmp.Or(p.owner, strings.TrimSuffix(path.Base(p.Path), path.Ext(p.Path)))
	asWords := func(text string, most int) string {
		var words []string
		text = secrets.Redact(txt.Prefix(text, 2*redactedBytes))
		eachPart(text, func(start, end int) { words = append(words, lower(text[start:end])) })
		return strings.Join(words[:min(len(words), most)], " ")
	}
	return asWords(owner+" "+p.name, 20) + ": " + asWords(p.text, 150)
}

// picks offers a chat model the places, also those that share no word with the question, and returns
// the indexes of those that it picks. They are numbered by rank, since line numbers repeat between files.
func (r *Result) picks(ctx context.Context, model excerpt.Picker) (picked []int) {
	if model == nil || len(r.places) < 2 {
		return nil
	}
	question := excerpt.Question{
		Task:     "Each line is one place in the code. Pick the places that answer this question: " + txt.OneLine(r.text, 600),
		MaxSpans: maxPicks,
	}
	for i := range r.places {
		question.Candidates = append(question.Candidates, []excerpt.Line{{Number: i + 1, Text: r.places[i].summary()}})
	}
	spans, err := model.Pick(ctx, question)
	if err != nil {
		return nil
	}
	for _, s := range spans {
		for n := max(s.First, 1); n <= min(s.Last, len(r.places)) && len(picked) < maxPicks; n++ {
			picked = append(picked, n-1)
		}
	}
	return picked
}

// summary is a citation as a chat model sees it.
func (p *place) summary() string {
	var quotes []string
	for _, l := range p.lines() {
		at := max(strings.Index(l.text, l.match), 0)
		l.text = secrets.Redact(l.text[max(at-redactedBytes, 0):min(at+redactedBytes, len(l.text))])
		quotes = append(quotes, l.quote())
	}
	return txt.OneLine(path.Base(p.Path), 80) + ": " + strings.Join(quotes, " … ")
}
