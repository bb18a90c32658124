package triage

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/shell"
)

const (
	maxCandidates = 400  // lines offered to a Picker
	groupLines    = 12   // the most in one group
	maxPicks      = 5    // spans in its answer
	pickBytes     = 1500 // the most that they may add
	quotedBytes   = 900  // of the digest, in the question
	pickTask      = "These lines were left out of a digest of a failed run. Pick only those that add an error, its place or its cause, or none."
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
	for _, i := range order { // a line alone may not say what it is about
		for _, near := range [...]int{i - 1, i + 1} {
			if _, shown := p.shown[near]; !shown && near >= 0 && near < len(p.lines) && p.follows(max(i, near)) && p.lines[near].role != blank && !p.lines[near].role.routine() {
				order = append(order, near)
			}
		}
	}
	slices.Sort(order)
	order = slices.Compact(order)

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
		g.lines = append(g.lines, excerpt.Line{Number: p.lines[i].number, Text: p.display(&p.lines[i], narrowLine*2/3, nil)})
		g.best = max(g.best, r.worths[i])
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(b.best, a.best) })
	candidates := make([][]excerpt.Line, len(groups))
	for i, g := range groups {
		candidates[i] = g.lines
	}
	return candidates
}

// task gives the command and the digest so far, its weightiest lines first: a Picker that is short of
// time cuts the end.
func (p *page) task(r *ranking, command string) string {
	task := pickTask
	if command != "" {
		task += "\nCommand: " + excerpt.Clip(secrets.RedactLog(command, nil), narrowLine/2)
	}
	task += "\nThe digest has:"
	shown := p.indexes()
	slices.SortStableFunc(shown, func(a, b int) int { return cmp.Compare(r.worths[b], r.worths[a]) })
	for limit := len(task) + quotedBytes; len(shown) > 0 && len(task) < limit; shown = shown[1:] {
		if l := &p.lines[shown[0]]; l.role != blank {
			task += "\n> " + strings.TrimSpace(p.display(l, narrowLine/2, nil))
		}
	}
	return task
}

// sure reports whether the page already has a failure with its place in the project, and leaves out
// no other line that reports one.
func (p *page) sure(r *ranking) (sure bool) {
	for i := range p.lines {
		_, shown := p.shown[i]
		if !shown && r.worths[i] >= evidence && !r.redundant(i, 1) {
			return false
		}
		sure = sure || shown && r.owner[i] <= found && p.lines[i].inProject()
	}
	return sure && r.best <= found
}

// addPicks adds the offered lines that o.Picker chooses, and returns their indexes. A run with no
// failure, or with a plain one, is not worth a model's time, and any error leaves the rules' result.
func (p *page) addPicks(ctx context.Context, r *ranking, o Options, limit int) (added []int) {
	limit = min(limit, p.used+pickBytes)
	if !r.failed || limit-p.used < 80 || p.sure(r) {
		return nil
	}
	candidates := p.candidates(r)
	if len(candidates) == 0 {
		return nil
	}
	spans, err := o.Picker.Pick(ctx, excerpt.Question{Task: p.task(r, o.Command), Candidates: candidates, MaxSpans: maxPicks})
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
	o.Numbered = true
	p := newPage(g, o)
	for _, s := range shown {
		for i := g.indexOf(s.First); i < len(g.lines) && g.lines[i].number <= s.Last; i++ {
			p.shown[i] = ""
		}
	}
	added := p.addPicks(ctx, rank(g, o.request(g, shell.Classify(o.Command))), o, o.limit())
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
