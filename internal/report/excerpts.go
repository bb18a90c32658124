package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/state/saved"
	"github.com/spillway-hook/spillway/internal/txt"
)

// An Excerpt is one result that the model was shown part of.
type Excerpt struct {
	ID      string      `json:"id,omitempty"` // empty if the ledger names no copy
	Time    time.Time   `json:"time"`
	Project string      `json:"project"`
	Session string      `json:"session"`
	Kind    ledger.Kind `json:"kind"`
	Family  string      `json:"family"`
	Source  int64       `json:"source_bytes"`
	Shown   int         `json:"shown_chars"`
	// Undone is set if the model went on to read the whole file, or ran the command again.
	Undone  bool `json:"undone"`
	Expired bool `json:"expired"`

	copy, file string // as in the ledger
}

// Excerpts are listed newest first.
type Excerpts []Excerpt

// ReadExcerpts lists the excerpts in the ledger.
func ReadExcerpts(stateDir string, only Filter, zone *time.Location) (Excerpts, error) {
	type subject struct {
		session, agent, file string
		kind                 ledger.Kind
	}
	all, latest := Excerpts{}, map[subject]int{}
	err := ledger.In(stateDir).Scan(only.Since, func(e ledger.Entry) {
		switch s, f := e.Saving, e.Fetch; {
		case !only.admits(e):
		case s != nil && s.Kind != ledger.Note && s.Kind != ledger.Poll:
			x := Excerpt{
				Time: e.Time.In(zone), Project: e.Project, Session: e.Session,
				Kind: s.Kind, Family: s.Family, Source: s.Source, Shown: s.Shown, copy: s.Copy, file: s.File,
			}
			if s.Copy != "" {
				x.ID = saved.ID(s.Copy)
			}
			latest[subject{e.Session, e.Agent, s.File, s.Kind}] = len(all)
			all = append(all, x)
		// A rerun undoes the agent's last digest. A whole Read that names no file could be of any.
		case f != nil && f.Whole && (f.Kind == ledger.Digest || f.File != ""):
			if i, ok := latest[subject{e.Session, e.Agent, f.File, f.Kind}]; ok {
				all[i].Undone = true
			}
		}
	})
	slices.Reverse(all)
	return all, err
}

// Newest returns the first n, or the first n that were undone, and notes which have expired.
func (all Excerpts) Newest(n int, undone bool) Excerpts {
	some := Excerpts{}
	for _, x := range all {
		if len(some) < n && (x.Undone || !undone) {
			x.Expired = x.ID != "" && !saved.HasShown(x.copy)
			some = append(some, x)
		}
	}
	return some
}

// Text writes a line for each excerpt.
func (all Excerpts) Text() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "id\twhen\tproject\twhat\twhole\tshown")
	for _, x := range all {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s", NameEnd(cmp.Or(x.ID, "-"), NameWidth), x.Time.Format("Jan 2 15:04"),
			NameEnd(x.Project, NameWidth), x.what(), txt.Short(x.Source), txt.Short(int64(x.Shown)))
		if x.Undone {
			fmt.Fprint(table, "\tundone")
		}
		if x.Expired {
			fmt.Fprint(table, "\texpired")
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // into memory
	return out.String() + "\nTo see one beside its original: spillway-hook stats --show ID\n"
}

func (x Excerpt) what() string {
	return txt.OneLine(strings.TrimSuffix(string(x.Kind)+" of "+x.Family, " of "), 2*NameWidth)
}
