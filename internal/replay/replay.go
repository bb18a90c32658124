// Package replay prices past conversations, and shows what a context budget and the hooks would have saved.
package replay

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/report"
	"github.com/spillway-hook/spillway/policy"
)

// Report is what past conversations cost, and what would have made them cheaper.
//
// For the hooks, the best end of each range assumes that the model reads nothing again. The worst
// assumes that it reads the whole of every excerpt that it is seen to have needed more of.
type Report struct {
	Transcripts     int     `json:"transcripts"`
	ToolResults     int     `json:"tool_results"`
	ToolResultChars int64   `json:"tool_result_chars"`
	SavedBest       int64   `json:"saved_chars_best"`
	SavedWorst      int64   `json:"saved_chars_worst"`
	ShareBest       float64 `json:"saved_share_best"` // of ToolResultChars, from 0 to 1
	ShareWorst      float64 `json:"saved_share_worst"`
	// ModelledCost prices the recorded usage in uncached input tokens. It is 0 when none is recorded.
	ModelledCost   int64   `json:"modelled_cost"`
	CostShareBest  float64 `json:"cost_share_best"`
	CostShareWorst float64 `json:"cost_share_worst"`

	Bill    Bill     `json:"bill"`
	Budgets []Budget `json:"budgets"`
	// Budget is the one that was asked about, if any.
	Budget *Budget `json:"budget,omitempty"`
	// Recommended is the size of one of Budgets, or 0 if none would help.
	Recommended int64    `json:"recommended_budget"`
	Unused      []Unused `json:"unused"`
	prices      policy.Prices

	Shortened []Shortened `json:"shortened"`
	// NoteChars is what the notes at the start of conversations would have added.
	NoteChars int64 `json:"note_chars"`
	// HostCut counts the digests made from what is left of an output that the host had cut.
	HostCut int `json:"host_cut_results"`
	// NotReplayed counts the whole Reads of files that the transcript does not hold whole.
	NotReplayed int `json:"reads_not_replayed"`
	// Already counts the results that Spillway had shortened at the time.
	Already int `json:"already_shortened"`

	Tools    []Spent   `json:"by_tool"`
	Families []Spent   `json:"by_command_family"`
	Files    []Spent   `json:"by_file"` // the largest hundred
	Skipped  []Skipped `json:"skipped_files"`
}

// Shortened sums the excerpts of one kind. A miss is an excerpt that lacked something which the
// model went on to need. Each is counted once, by the first sign of it.
type Shortened struct {
	Kind       ledger.Kind `json:"kind"`
	Results    int         `json:"results"`
	Recorded   int64       `json:"recorded_chars"`
	Shown      int64       `json:"shown_chars"`
	Misses     int         `json:"misses"`
	Edits      int         `json:"misses_by_edit"`
	Overwrites int         `json:"misses_by_overwrite"`
	Names      int         `json:"misses_by_name"`
}

// Spent is the context that went to one tool, command family or file.
type Spent struct {
	Name    string `json:"name"`
	Results int    `json:"results"`
	Chars   int64  `json:"chars"`
	Saved   int64  `json:"saved_chars_best"`
}

// Skipped is a file or folder that was left out, in whole or in part.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	cause  error
}

// A replayer sums the transcripts that one worker reads.
type replayer struct {
	Report
	policy                 policy.Policy
	kinds                  map[ledger.Kind]*Shortened
	tools, families, files spending
	timelines              []*timeline
	invoked                map[transcript.Offer]bool
}

func newReplayer(p policy.Policy) *replayer {
	return &replayer{
		Report: Report{Shortened: []Shortened{}, Skipped: []Skipped{}},
		policy: p, kinds: map[ledger.Kind]*Shortened{}, tools: spending{}, families: spending{}, files: spending{},
		invoked: map[transcript.Offer]bool{},
	}
}

func (r *replayer) kind(kind ledger.Kind) *Shortened {
	if r.kinds[kind] == nil {
		r.kinds[kind] = &Shortened{Kind: kind}
	}
	return r.kinds[kind]
}

func (r *replayer) merge(o *replayer) {
	r.Transcripts += o.Transcripts
	r.ToolResults += o.ToolResults
	r.ToolResultChars += o.ToolResultChars
	r.SavedBest += o.SavedBest
	r.SavedWorst += o.SavedWorst
	r.timelines = append(r.timelines, o.timelines...)
	maps.Copy(r.invoked, o.invoked)
	r.NoteChars += o.NoteChars
	r.HostCut += o.HostCut
	r.NotReplayed += o.NotReplayed
	r.Already += o.Already
	r.Skipped = append(r.Skipped, o.Skipped...)
	for kind, from := range o.kinds {
		to := r.kind(kind)
		to.Results, to.Recorded, to.Shown = to.Results+from.Results, to.Recorded+from.Recorded, to.Shown+from.Shown
		to.Misses, to.Edits, to.Overwrites, to.Names = to.Misses+from.Misses, to.Edits+from.Edits, to.Overwrites+from.Overwrites, to.Names+from.Names
	}
	r.tools.merge(o.tools)
	r.families.merge(o.families)
	r.files.merge(o.files)
}

// price fills in all that is a share of the bill. asked is a further budget to simulate, or 0.
func (r *replayer) price(asked int64) {
	// In a fixed order, so that the workers' does not change who pays for a copy, or a sum's last digit.
	slices.SortFunc(r.timelines, func(a, b *timeline) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.agent, b.agent)) })
	markDuplicates(r.timelines)
	r.prices = r.policy.Prices
	r.Bill, r.ModelledCost = newBill(r.timelines, r.prices)
	for _, t := range r.timelines {
		for _, c := range t.calls {
			if !c.duplicate {
				r.CostShareBest += report.Share(c.savedBest, float64(r.ModelledCost))
				r.CostShareWorst += report.Share(c.savedWorst, float64(r.ModelledCost))
			}
		}
	}
	for _, tokens := range [...]int64{100_000, 130_000, 160_000, 200_000, 300_000, 400_000} {
		r.Budgets = append(r.Budgets, simulateBudget(r.timelines, r.prices, tokens, r.ModelledCost))
	}
	if r.Recommended = recommend(r.Budgets); asked > 0 {
		r.Budget = new(simulateBudget(r.timelines, r.prices, asked, r.ModelledCost))
	}
	r.Unused = findUnused(r.timelines, r.invoked, r.ModelledCost)
}

func (r *replayer) finish() Report {
	const filesKept = 100
	r.ShareBest, r.ShareWorst = report.Share(r.SavedBest, r.ToolResultChars), report.Share(r.SavedWorst, r.ToolResultChars)
	for _, kind := range slices.Sorted(maps.Keys(r.kinds)) {
		r.Shortened = append(r.Shortened, *r.kinds[kind])
	}
	r.Tools, r.Families, r.Files = r.tools.ranked(), r.families.ranked(), r.files.ranked()
	r.Files = r.Files[:min(len(r.Files), filesKept)]
	slices.SortFunc(r.Skipped, func(a, b Skipped) int { return cmp.Compare(a.Path, b.Path) })
	return r.Report
}

type spending map[string]Spent

func (s spending) add(more Spent) {
	sum := s[more.Name]
	name := strings.Clone(more.Name) // so that it does not keep its whole line in memory
	s[name] = Spent{name, sum.Results + more.Results, sum.Chars + more.Chars, sum.Saved + more.Saved}
}

func (s spending) merge(o spending) {
	for _, spent := range o {
		s.add(spent)
	}
}

func (s spending) ranked() []Spent {
	ranked := slices.AppendSeq([]Spent{}, maps.Values(s))
	slices.SortFunc(ranked, func(a, b Spent) int { return cmp.Or(cmp.Compare(b.Chars, a.Chars), cmp.Compare(a.Name, b.Name)) })
	return ranked
}
