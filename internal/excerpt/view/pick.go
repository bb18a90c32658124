package view

import (
	"context"
	"slices"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	maxPicks      = 6
	maxCandidates = 400
	// candidateChars is where a line that is offered to a model is cut.
	candidateChars = 80
	// pickPercent is how far a model's picks may take a view beyond its budget.
	pickPercent = 50
)

// A part is what a model may add to a view, and the lines that tell it what that is.
type part struct {
	excerpt.Span
	lines []excerpt.Line
}

// consult adds what a model picks from the parts that the rules left out, and reports whether it did.
func (c *chooser) consult(ctx context.Context, picker excerpt.Picker, talk *cues, w wanted, rules Result, budget int) bool {
	if picker == nil || talk.prompt == "" && talk.remark == "" {
		return false
	}
	if w.settled(rules) {
		return false
	}
	for i, to := c.piecesOf(rules.Slice); i < to; i++ {
		c.taken[i] = true // and so stays if the slice moves
	}
	parts := c.parts(&talk.terms)
	if len(parts) == 0 {
		return false
	}
	q := excerpt.Question{Task: c.task(talk), MaxSpans: maxPicks}
	for _, p := range parts {
		q.Candidates = append(q.Candidates, p.lines)
	}
	picks, err := picker.Pick(ctx, q)
	if err != nil {
		return false
	}
	var picked []excerpt.Span
	for _, s := range picks {
		for _, p := range parts {
			if slices.ContainsFunc(p.lines, func(l excerpt.Line) bool { return s.First <= l.Number && l.Number <= s.Last }) {
				picked = append(picked, p.Span)
			}
		}
	}
	return c.take(picked, budget*(100+pickPercent)/100)
}

// parts lists what is not shown, the likeliest first. A part is a declaration or, if that is very
// long, a piece of it. It is told by the line with its name, and by its most telling other line.
func (c *chooser) parts(terms *termTable) (parts []part) {
	offered := slices.Clone(c.taken)
	for _, i := range bestFirst(c.ranking) {
		p := c.pieces[i]
		if offered[i] || c.trim(p.Span).Len() == 0 || len(parts) == maxCandidates {
			continue
		}
		s := p.Span
		if p.block.Len() <= 3*maxPieceLines {
			s = p.block
		}
		for k, to := c.piecesOf(s); k < to; k++ {
			offered[k] = true
		}
		name := c.trim(p.Span).First
		if p.owner >= 0 {
			name = c.decls[p.owner].Line
		}
		lines := []excerpt.Line{c.offer(name)}
		if n := c.telling(p.Span, name, terms); n > 0 {
			lines = append(lines, c.offer(n))
		}
		parts = append(parts, part{s, lines})
	}
	return parts
}

func (d *document) offer(n int) excerpt.Line {
	return excerpt.Line{Number: n, Text: txt.Prefix(trimIndent(d.line(n)), candidateChars)}
}

// telling is the line of s, other than the name's, that has the most words, counting double those
// that the conversation used. It is 0 if none has any.
func (d *document) telling(s excerpt.Span, name int, terms *termTable) (best int) {
	most := 0
	for n := s.First; n <= s.Last; n++ {
		value := 0
		scanTerms(d.offer(n).Text, true, func(x term) {
			if x.kind() == stem {
				value += 1 + int(oneIf(terms.has(x)))
			}
		})
		if value > most && n != name {
			best, most = n, value
		}
	}
	return best
}

func (d *document) task(c *cues) string {
	task := "These lines are from parts of " + d.title() + ". Pick a line of each part that a programmer must read for this work."
	if c.remark != "" {
		task += "\nThe programmer's last words: " + txt.OneLine(c.remark, 300)
	}
	if len(c.about) > 0 && (c.prompt == "" || len(c.prompt) >= shortPrompt) {
		task += "\nSaid about this file: " + txt.OneLine(string(c.about), 600)
	}
	if c.prompt != "" {
		task += "\nThe request: " + txt.OneLine(c.prompt, passageChars)
	}
	return task
}
