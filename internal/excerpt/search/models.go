package search

import (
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
	// redactedBytes are redacted around what a model is shown, since part of a token is not recognised.
	redactedBytes = 4096
)

// Rerank lets an embedding model, which may be nil, reorder the best places, and reports whether it did.
// A lookup of a symbol needs none.
func (r *Result) Rerank(ctx context.Context, model excerpt.Embedder) bool {
	best := r.places[:min(len(r.places), reranked)]
	if model == nil || len(best) < 2 || best[0].score == 0 || best[0].score >= holdsSymbol {
		return false
	}
	texts := make([]string, len(best))
	for i := range best {
		texts[i] = best[i].gist()
	}
	question, vectors, err := model.Embed(ctx, secrets.Redact(r.text), texts)
	if err != nil || len(vectors) != len(best) {
		return false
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
		return false
	}
	// Models spread their cosines differently, so each counts by its distance from the mean.
	step := 0.05 * best[0].score / math.Sqrt(variance)
	for i := range best {
		best[i].score += step * (cosines[i] - mean)
	}
	slices.SortFunc(best, bestFirst)
	return true
}

// gist is a place as an embedding model reads it: its names as words, and the start of its text.
func (p *place) gist() string {
	var words []string
	names := p.owner + " " + p.name
	eachPart(names, func(start, end int) { words = append(words, lower(names[start:end])) })
	text := txt.OneLine(secrets.Redact(txt.Prefix(p.text, 2*redactedBytes)), 600)
	return strings.Join(words, " ") + "\n" + text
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
