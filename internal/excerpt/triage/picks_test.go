package triage

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

type pickFunc func(excerpt.Question) ([]excerpt.Span, error)

func (f pickFunc) Pick(_ context.Context, q excerpt.Question) ([]excerpt.Span, error) { return f(q) }

func TestPicksOnlyAddOfferedLines(t *testing.T) {
	c := readRecording(t, "testdata/logs/gxx-template-errors")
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
	output := "the disk went sideways\nthe cache is cold\n" + passes(100) + failure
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
