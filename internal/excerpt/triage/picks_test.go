package triage

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

type pickFunc func(excerpt.Question) ([]excerpt.Span, error)

func (f pickFunc) Pick(_ context.Context, q excerpt.Question) ([]excerpt.Span, error) { return f(q) }

const placeless = "=== RUN   TestLease\n    no owner\n--- FAIL: TestLease (0.00s)\n"

// unsure is a failure with no place, after more lines of chatter than a digest holds.
func unsure() string {
	words := strings.Fields("amber birch cedar dune elm fern grove heath iris juniper kelp larch")
	random, chatter := rand.New(rand.NewPCG(1, 2)), ""
	for range 300 {
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		chatter += strings.Join(words[:5], " ") + "\n"
	}
	return chatter + passes(100) + placeless
}

func TestRandomPicksLoseNothing(t *testing.T) {
	random, asked := rand.New(rand.NewPCG(3, 4)), 0
	for _, c := range recordings(t, "logs") {
		c.options.Policy.MaxChars = 1000 + random.IntN(7000)
		rules := digest(t, c.output, c.options)
		c.options.Picker = pickFunc(func(q excerpt.Question) (spans []excerpt.Span, _ error) {
			asked++
			for range q.MaxSpans {
				group := q.Candidates[random.IntN(len(q.Candidates))]
				spans = append(spans, excerpt.Span{First: group[0].Number, Last: group[len(group)-1].Number})
			}
			return spans, nil
		})
		r := digest(t, c.output, c.options)
		if r.Text != "" {
			checkFaithful(t, string(c.output), r, c.options)
		}
		for line := range strings.Lines(rules.Text) {
			if !strings.HasPrefix(line, "[… ") && !strings.HasPrefix(line, excerpt.Header) {
				wantAll(t, r, line)
			}
		}
	}
	if asked < 5 {
		t.Errorf("only %d questions were asked", asked)
	}
}

func TestTheQuestion(t *testing.T) {
	var asked []excerpt.Question
	o := options("go test ./lease", 1)
	o.Picker = pickFunc(func(q excerpt.Question) ([]excerpt.Span, error) {
		asked = append(asked, q)
		return nil, nil
	})
	if digest(t, strings.Replace(unsure(), placeless, failure, 1), o); len(asked) > 0 {
		t.Fatalf("asked of a failure with a message and a place: %s", asked[0].Task)
	}
	if digest(t, unsure(), o); len(asked) != 1 {
		t.Fatalf("%d questions", len(asked))
	}
	wantAll(t, Result{Text: asked[0].Task}, o.Command, "> no owner", "> --- FAIL: TestLease")
	if slices.ContainsFunc(asked[0].Candidates[:3], func(group []excerpt.Line) bool { return len(group) < 2 }) {
		t.Errorf("a line is offered alone: %v", asked[0].Candidates[:3])
	}
}

func TestPicksOnlyAddOfferedLines(t *testing.T) {
	c := recording{options: options("go test", 1), output: []byte(unsure())}
	rules := digest(t, c.output, c.options)
	var offered []excerpt.Span
	c.options.Picker = pickFunc(func(q excerpt.Question) ([]excerpt.Span, error) {
		for _, l := range slices.Concat(q.Candidates...) {
			offered = append(offered, excerpt.Span{First: l.Number, Last: l.Number})
		}
		return []excerpt.Span{{First: -5, Last: 1 << 30}}, nil
	})
	r := digest(t, c.output, c.options)
	checkFaithful(t, string(c.output), r, c.options)
	for _, s := range rules.Shown {
		if !excerpt.Covers(r.Shown, s) {
			t.Errorf("lines %v were lost", s)
		}
	}
	for _, s := range r.Shown {
		if !excerpt.Covers(slices.Concat(rules.Shown, offered), s) {
			t.Errorf("lines %v were not offered", s)
		}
	}
	if added := len(r.Text) - len(rules.Text); added <= 0 || added > pickBytes+100 {
		t.Errorf("the picks added %d bytes", added)
	}

	c.options.Picker = pickFunc(func(excerpt.Question) ([]excerpt.Span, error) { return offered, errors.New("busy") })
	if r := digest(t, c.output, c.options); r.Text != rules.Text {
		t.Errorf("a failed Picker changed the digest:\n%s", r.Text)
	}
}

func TestMoreGivesOnlyNewLines(t *testing.T) {
	output := "the disk went sideways\nthe cache is cold\n" + passes(100) + placeless
	o := options("go test", 1)
	more := func() string {
		text, err := More(t.Context(), strings.NewReader(output), int64(len(output)), []excerpt.Span{{First: 2, Last: 205}}, o)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	if text := more(); text != "" {
		t.Errorf("with no Picker: %q", text)
	}
	o.Picker = pickFunc(func(excerpt.Question) ([]excerpt.Span, error) { return []excerpt.Span{{First: 1, Last: 205}}, nil })
	if header, lines, _ := strings.Cut(more(), "\n"); !strings.HasPrefix(header, excerpt.Header) || lines != "1\tthe disk went sideways\n" {
		t.Errorf("got %q, %q", header, lines)
	}
}
