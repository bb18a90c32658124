package view

import (
	"context"
	"math"
	"slices"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	maxPicks      = 6
	maxCandidates = 400
	// candidateChars is where a line that is offered to a model is cut.
	candidateChars = 160
)

// consult lets a model choose among the declarations that the rules are not sure of, and raises
// its choice in the ranking. Each gets a third of the view, so a poor model costs little.
func (d *document) consult(ctx context.Context, picker excerpt.Picker, c *cues, ranking []float64, budget int) bool {
	if picker == nil || c.prompt == "" && c.remark == "" {
		return false
	}
	order := bestFirst(ranking)
	sure := 0
	for room := budget / 3; sure < len(order) && room > 0; sure++ {
		room -= d.pieces[order[sure]].cost
	}
	if sure == len(order) {
		return false
	}
	q := excerpt.Question{Task: d.task(c), MaxSpans: maxPicks}
	offered := map[int]excerpt.Span{} // a line, and what picking it shows
	for _, i := range order[sure:min(len(order), sure+maxCandidates)] {
		if n, s := d.representative(i); n > 0 && offered[n].First == 0 {
			offered[n] = s
			q.Candidates = append(q.Candidates, []excerpt.Line{{Number: n, Text: clip(d.line(n), candidateChars)}})
		}
	}
	picks, err := picker.Pick(ctx, q)
	if err != nil {
		return false
	}
	raised, used := math.Nextafter(ranking[order[sure]], math.Inf(1)), false
	room := budget / 3
	for _, group := range q.Candidates {
		if n := group[0].Number; slices.ContainsFunc(picks, func(s excerpt.Span) bool { return s.First <= n && n <= s.Last }) {
			for i, to := d.piecesOf(offered[n]); i < to && room > 0; i++ {
				room -= d.pieces[i].cost
				ranking[i], used = max(ranking[i], raised), true
			}
		}
	}
	return used
}

// representative is the line that stands for piece i, and the lines that it stands for: the
// declaration that the piece belongs to or, if that is very long, the piece alone.
func (d *document) representative(i int) (int, excerpt.Span) {
	p := d.pieces[i]
	if p.owner >= 0 {
		decl := d.decls[p.owner]
		if decl.Span.Len() <= 3*maxPieceLines {
			return decl.Line, decl.Span
		}
		if p.First <= decl.Line && decl.Line <= p.Last {
			return decl.Line, p.Span
		}
	}
	if s := d.trim(p.Span); s.Len() > 0 {
		return s.First, s
	}
	return 0, excerpt.Span{}
}

func (d *document) task(c *cues) string {
	task := "These lines each start a part of " + d.title() + ". Pick the parts that a programmer must read for this work."
	if c.prompt != "" {
		task += "\nThe request: " + txt.OneLine(c.prompt, 600)
	}
	if len(c.about) > 0 && len(c.prompt) > 600 {
		task += "\nSaid about this file: " + txt.OneLine(string(c.about), 600)
	}
	if c.remark != "" {
		task += "\nThe programmer's last words: " + txt.OneLine(c.remark, 300)
	}
	return task
}
