// Package replay runs the hooks over past conversations, to show what they would have saved.
package replay

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/report"
	"github.com/spillway-hook/spillway/policy"
)

// Report is what the hooks would have done to past conversations.
//
// The best end of each range assumes that the model reads nothing again. The worst assumes that
// it reads the whole of every excerpt that it is seen to have needed more of.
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
}

// A replayer sums the transcripts that one worker reads.
type replayer struct {
	Report
	policy                 policy.Policy
	kinds                  map[ledger.Kind]*Shortened
	tools, families, files spending
	// The costs saved are whole numbers, so that the order of adding does not change them.
	costBest, costWorst int64
}

func newReplayer(p policy.Policy) *replayer {
	return &replayer{
		Report: Report{Shortened: []Shortened{}, Skipped: []Skipped{}},
		policy: p, kinds: map[ledger.Kind]*Shortened{}, tools: spending{}, families: spending{}, files: spending{},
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
	r.ModelledCost += o.ModelledCost
	r.costBest += o.costBest
	r.costWorst += o.costWorst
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

func (r *replayer) finish() Report {
	const filesKept = 100
	r.ShareBest, r.ShareWorst = report.Share(r.SavedBest, r.ToolResultChars), report.Share(r.SavedWorst, r.ToolResultChars)
	r.CostShareBest, r.CostShareWorst = report.Share(r.costBest, r.ModelledCost), report.Share(r.costWorst, r.ModelledCost)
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
