package report

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/transcript"
	"github.com/spillway-hook/spillway/policy"
)

// Replay is what the hooks would have done to past conversations.
//
// The best end of each range assumes that the model reads nothing again. The worst assumes that
// it reads the whole of every excerpt that it is seen to have needed more of.
type Replay struct {
	Transcripts     int     `json:"transcripts"`
	ToolResults     int     `json:"tool_results"`
	ToolResultChars int64   `json:"tool_result_chars"`
	SavedBest       int64   `json:"saved_chars_best"`
	SavedWorst      int64   `json:"saved_chars_worst"`
	ShareBest       float64 `json:"saved_share_best"` // of ToolResultChars, from 0 to 1
	ShareWorst      float64 `json:"saved_share_worst"`
	// ModelledCost prices the recorded usage in uncached input tokens. It is 0 when none is recorded.
	ModelledCost   float64 `json:"modelled_cost"`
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

// Rerun runs the hooks over transcripts, and over the *.jsonl files below folders. It writes
// nothing, asks no model and opens no other file. progress is told the bytes read so far.
func Rerun(paths []string, p policy.Policy, progress func(done, total int64)) (Replay, error) {
	r := replayer{
		Replay: Replay{Shortened: []Shortened{}, Skipped: []Skipped{}},
		policy: p, kinds: map[ledger.Kind]*Shortened{}, tools: spending{}, families: spending{}, files: spending{},
	}
	sizes, err := r.gather(paths)
	if err != nil {
		return Replay{}, err
	}
	var done, total int64
	for _, size := range sizes {
		total += size
	}
	for _, path := range slices.Sorted(maps.Keys(sizes)) {
		if err := r.replayFile(path, func(at int64) { progress(done+at, total) }); err != nil {
			r.skip(path, err)
		}
		done += sizes[path]
	}
	if r.Transcripts == 0 {
		if len(r.Skipped) > 0 {
			return Replay{}, fmt.Errorf("%q: %s", r.Skipped[0].Path, r.Skipped[0].Reason)
		}
		return Replay{}, fmt.Errorf("no transcripts (*%s) under %q", transcript.Extension, strings.Join(paths, ", "))
	}
	return r.finish(), nil
}

type replayer struct {
	Replay
	policy                 policy.Policy
	kinds                  map[ledger.Kind]*Shortened
	tools, families, files spending
	costBest, costWorst    float64
}

// gather returns the size of each transcript. One that is named twice counts once.
func (r *replayer) gather(paths []string) (map[string]int64, error) {
	sizes := map[string]int64{}
	for _, given := range paths {
		root, err := filepath.EvalSymlinks(given)
		if err != nil {
			return nil, fmt.Errorf("%q: %w; give a transcript or a folder of them", given, cause(err))
		}
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && (path == root || strings.HasSuffix(path, transcript.Extension)) {
				err = addFile(sizes, path)
			}
			if err != nil {
				r.skip(path, err)
			}
			return nil
		})
	}
	return sizes, nil
}

func addFile(sizes map[string]int64, path string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err == nil {
		sizes[path] = info.Size()
	}
	return err
}

func (r *replayer) skip(path string, err error) {
	r.Skipped = append(r.Skipped, Skipped{path, cause(err).Error()})
}

// cause drops the path from a file's error.
func cause(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		return inner
	}
	return err
}

func (r *replayer) replayFile(path string, progress func(at int64)) error {
	f, _, err := disk.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	agents, seen := map[string]*agent{}, map[string]bool{}
	err = transcript.Each(f, func(s *transcript.Step) bool {
		progress(s.End)
		if s.UUID != "" && seen[s.UUID] { // a resumed conversation can repeat its history
			return true
		}
		seen[strings.Clone(s.UUID)] = true
		id := agentID(&s.Record)
		if agents[id] == nil {
			id = strings.Clone(id)
			agents[id] = r.newAgent(id, f)
		}
		agents[id].read(s)
		return true
	})
	if len(agents) == 0 {
		return cmp.Or(err, transcript.ErrNoSteps)
	}
	r.Transcripts++
	for _, id := range slices.Sorted(maps.Keys(agents)) {
		a := agents[id]
		r.SavedBest, r.SavedWorst = r.SavedBest+a.best.chars, r.SavedWorst+a.worst.chars
		if spent := a.spent + price(a.usage); spent > 0 {
			r.ModelledCost += spent
			r.costBest, r.costWorst = r.costBest+a.best.cost, r.costWorst+a.worst.cost
		}
	}
	return err
}

// agentID is "" for the main agent. Older hosts marked a subagent's records but gave it no id.
func agentID(r *transcript.Record) string {
	if !r.Sidechain {
		return ""
	}
	return cmp.Or(r.AgentID, "subagent")
}

func (r *replayer) finish() Replay {
	const filesKept = 100
	r.ShareBest, r.ShareWorst = share(r.SavedBest, r.ToolResultChars), share(r.SavedWorst, r.ToolResultChars)
	r.CostShareBest, r.CostShareWorst = share(r.costBest, r.ModelledCost), share(r.costWorst, r.ModelledCost)
	for _, kind := range slices.Sorted(maps.Keys(r.kinds)) {
		r.Shortened = append(r.Shortened, *r.kinds[kind])
	}
	r.Tools, r.Families, r.Files = r.tools.ranked(), r.families.ranked(), r.files.ranked()
	r.Files = r.Files[:min(len(r.Files), filesKept)]
	return r.Replay
}

type spending map[string]*Spent

func (s spending) add(name string, chars, saved int) {
	if s[name] == nil {
		name = strings.Clone(name) // so that it does not keep its whole line in memory
		s[name] = &Spent{Name: name}
	}
	spent := s[name]
	spent.Results, spent.Chars, spent.Saved = spent.Results+1, spent.Chars+int64(chars), spent.Saved+int64(saved)
}

func (s spending) ranked() []Spent {
	ranked := make([]Spent, 0, len(s))
	for _, spent := range s {
		ranked = append(ranked, *spent)
	}
	slices.SortFunc(ranked, func(a, b Spent) int { return cmp.Or(cmp.Compare(b.Chars, a.Chars), cmp.Compare(a.Name, b.Name)) })
	return ranked
}
