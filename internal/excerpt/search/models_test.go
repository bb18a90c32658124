package search

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

type pickerFunc func(excerpt.Question) []excerpt.Span

func (f pickerFunc) Pick(_ context.Context, q excerpt.Question) ([]excerpt.Span, error) {
	return f(q), nil
}

// picking picks the candidates that hold some text.
func picking(text string) pickerFunc {
	return func(q excerpt.Question) (spans []excerpt.Span) {
		for _, group := range q.Candidates {
			if l := group[0]; strings.Contains(l.Text, text) {
				spans = append(spans, excerpt.Span{First: l.Number, Last: l.Number})
			}
		}
		return spans
	}
}

// A liking finds the texts that hold its word close to any question, and the others far.
type liking struct {
	word string
	err  error
	seen []string
}

func (l *liking) Embed(_ context.Context, query string, texts []string) (ofQuery []float32, vectors [][]float32, err error) {
	l.seen = slices.Concat(texts, []string{query})
	for _, text := range texts {
		vector := []float32{0, 1}
		if strings.Contains(text, l.word) {
			vector = []float32{1, 0}
		}
		vectors = append(vectors, vector)
	}
	return []float32{1, 0}, vectors, l.err
}

func TestAPickIsAddedAfterTheRulesPlaces(t *testing.T) {
	a := sample().ask(t, "where is a deadline given up", picking("def release"))
	if !a.ByModel || !strings.HasPrefix(a.Text, "py/lease.py:L6-L8") || !strings.Contains(a.Text, "L10-L11 def release(self):\n") {
		t.Errorf("answer:\n%s", a.Text)
	}
	if a := sample().ask(t, "quantum banana", picking("step002")); !strings.HasPrefix(a.Text, "store.go:L8-L10 ") || a.Sure {
		t.Errorf("words that only a model can place:\n%s", a.Text)
	}
}

func TestRandomPicksMoveNoneOfTheFirstPlaces(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	r := sample().find(t, "where is the store flushed")
	for tokens := 50; tokens < 1000; tokens += 25 {
		rules := r.Answer(t.Context(), tokens, nil).Citations
		rules = rules[:min(len(rules), 5)]
		a := r.Answer(t.Context(), tokens, pickerFunc(func(q excerpt.Question) []excerpt.Span {
			first := random.IntN(len(q.Candidates) + 9)
			return []excerpt.Span{{First: first, Last: first + 3}, {First: -1, Last: 1 << 40}}
		}))
		if len(a.Citations) < len(rules) || !slices.Equal(a.Citations[:len(rules)], rules) || len(rules) > 1 && len(a.Text) > tokens*21/10 {
			t.Errorf("in %d tokens the rules cite %v, but with picks:\n%s", tokens, rules, a.Text)
		}
	}
}

func TestEmbeddingsReorderOnlyTheBestAndOnlyWhenTheyWork(t *testing.T) {
	const question = "where is the store flushed"
	source := "package store\n" // the rules rank these in order
	for i, word := range strings.Fields(strings.Repeat("other ", 7) + "near other other " + strings.Repeat("half ", 10) + "far") {
		source += fmt.Sprintf("func step%03d(s *Store) {\n\ts.flush(%s)\n}\n", i, word)
	}
	tr := tree{"store.go": source}
	for _, c := range []struct {
		question string
		model    liking
		want     string
	}{
		{question, liking{word: "near"}, "step007"},
		{question, liking{word: "far"}, "step000"},
		{question, liking{word: "half"}, "step000"}, // no one place stands out
		{question, liking{word: "near", err: errors.New("slow")}, "step000"},
		{"s.flush", liking{word: "near"}, "step000"},
	} {
		r := tr.find(t, c.question)
		r.Rerank(t.Context(), &c.model)
		if first, _, _ := strings.Cut(r.Answer(t.Context(), DefaultTokens, nil).Text, "\n"); !strings.Contains(first, c.want) {
			t.Errorf("%s, liking %s (%v): %s", c.question, c.model.word, c.model.err, first)
		}
	}
}

func TestQuotesAreTheFilesOwnTextButAModelSeesNoToken(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	line := `SAMPLE_TOKEN = "` + token + `"`
	cut := "SAMPLE_TOKEN_2 = f(" + strings.Repeat("0, ", 40) + `"` + token + `", ` + strings.Repeat("0, ", 40) + ")"
	r, embedder, offered := tree{"a.py": line + "\n" + cut + "\n"}.find(t, "sample tokens"), liking{}, ""
	r.Rerank(t.Context(), &embedder)
	a := r.Answer(t.Context(), DefaultTokens, pickerFunc(func(q excerpt.Question) []excerpt.Span {
		offered = fmt.Sprint(q.Candidates)
		return nil
	}))
	if !strings.HasPrefix(a.Text, "a.py:L1-L1 "+line+"\n") {
		t.Errorf("answer:\n%s", a.Text)
	}
	for _, seen := range []string{offered, fmt.Sprint(embedder.seen)} {
		if seen := lower(seen); !strings.Contains(seen, "sample") || strings.Contains(seen, "ghp") || strings.Contains(seen, "ab3de6gh9") {
			t.Errorf("a model saw %s", seen)
		}
	}
}
