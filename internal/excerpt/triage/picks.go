package triage

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

const (
	maxCandidates = 400  // lines offered to a Picker
	groupLines    = 12   // the most in one group
	maxPicks      = 5    // spans in its answer
	pickBytes     = 1500 // the most that they may add
	pickTask      = "These numbered lines were left out of a digest of a command's log. Pick only the lines that a developer " +
		"needs in order to find and fix what went wrong: error messages, their locations and their causes. " +
		"Do not pick progress, passing tests or routine logging. Pick nothing if no line is needed."
)

// candidates returns the lines that the rules left out and that are not routine, in groups of
// neighbours, the most promising group first. The picker may be in the cloud, so none is spared a guess.
func (p *page) candidates(r *ranking) [][]excerpt.Line {
	var order []int
	for i := range p.lines {
		if _, shown := p.shown[i]; !shown && r.worths[i] > 0 && !p.lines[i].role.routine() && !p.lines[i].has(wordless) {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(r.worths[b], r.worths[a]) })
	order = order[:min(len(order), maxCandidates)]
	slices.Sort(order)

	type group struct {
		lines []excerpt.Line
		best  worth
	}
	var groups []group
	for n, i := range order {
		if n == 0 || i-order[n-1] > 2 || len(groups[len(groups)-1].lines) == groupLines {
			groups = append(groups, group{})
		}
		g := &groups[len(groups)-1]
		g.lines = append(g.lines, excerpt.Line{Number: p.lines[i].number, Text: p.display(&p.lines[i], narrowLine/2, nil)})
		g.best = max(g.best, r.worths[i])
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(b.best, a.best) })
	candidates := make([][]excerpt.Line, len(groups))
	for i, g := range groups {
		candidates[i] = g.lines
	}
	return candidates
}

// addPicks adds the offered lines that o.Picker chooses, and returns their indexes. A run with no
// failure is not worth a model's time, and any error leaves the rules' result.
func (p *page) addPicks(ctx context.Context, r *ranking, o Options, limit int) (added []int) {
	limit = min(limit, p.used+pickBytes)
	if !r.failed || limit-p.used < 80 {
		return nil
	}
	candidates := p.candidates(r)
	if len(candidates) == 0 {
		return nil
	}
	spans, err := o.Picker.Pick(ctx, excerpt.Question{Task: pickTask, Candidates: candidates, MaxSpans: maxPicks})
	if err != nil {
		return nil
	}
	for _, offered := range slices.Concat(candidates...) {
		if slices.ContainsFunc(spans, func(s excerpt.Span) bool { return s.First <= offered.Number && offered.Number <= s.Last }) {
			if i := p.indexOf(offered.Number); p.add(i, narrowLine, limit) {
				added = append(added, i)
			}
		}
	}
	return added
}

// indexOf returns the index of the first kept line with at least that number.
func (g *log) indexOf(number int) int {
	i, _ := slices.BinarySearchFunc(g.lines, number, func(l line, number int) int { return cmp.Compare(l.number, number) })
	return i
}

// More returns the lines that o.Picker adds to a digest that showed the given spans, each after its
// number, or "" if it adds none.
func More(ctx context.Context, src io.ReaderAt, size int64, shown []excerpt.Span, o Options) (string, error) {
	if o.Picker == nil {
		return "", nil
	}
	g, err := readLog(ctx, src, size, o)
	if err != nil {
		return "", err
	}
	p := newPage(g, true)
	for _, s := range shown {
		for i := g.indexOf(s.First); i < len(g.lines) && g.lines[i].number <= s.Last; i++ {
			p.shown[i] = ""
		}
	}
	added := p.addPicks(ctx, rank(g, request{failed: o.Status != 0}), o, o.limit())
	if len(added) == 0 {
		return "", nil
	}
	slices.Sort(added)
	text := excerpt.Header + " The local model picked these further lines of that output." + savedNote(o) + "\n"
	for _, i := range added {
		text += p.shown[i] + "\n"
	}
	return text, nil
}
