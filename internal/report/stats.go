package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/policy"
)

// A Tally sums what Spillway did to some results.
type Tally struct {
	Results int `json:"results"`
	// Host is what the host would have shown, which for a long output is far less than all of it.
	Host  int64 `json:"host_chars"`
	Shown int64 `json:"shown_chars"`
	// Fixed is the part of Shown that every conversation pays: the opening note and the MCP server.
	Fixed int64 `json:"fixed_chars"`
	// Records is the part of Shown that followed the Compactions.
	Records     int64 `json:"record_chars"`
	Compactions int   `json:"compactions"`
	// Fetched is what the model went back for afterwards.
	Fetched int64 `json:"fetched_chars"`
	// Net is Host less Shown and Fetched. It is negative where Spillway added to the context.
	Net     int64 `json:"net_chars"`
	Fetches int   `json:"fetches"`
	// Undone counts the fetches that were a whole Read or a rerun.
	Undone int `json:"undone"`
	// Rescued counts the failures shown with lines that the host would have cut.
	Rescued int `json:"rescued_failures"`
}

func (t *Tally) add(e ledger.Entry) {
	if s := e.Saving; s != nil {
		t.Host += int64(s.Host)
		t.Shown += int64(s.Shown)
		t.Rescued += One(s.Rescued)
		if s.Kind == ledger.Note {
			t.Fixed += int64(s.Shown)
		} else {
			t.Results++
		}
	}
	if c := e.Compaction; c != nil {
		t.Shown += int64(c.Record)
		t.Records += int64(c.Record)
		t.Compactions++
	}
	if f := e.Fetch; f != nil {
		t.Fetched += int64(f.Chars)
		t.Fetches++
		t.Undone += One(f.Whole)
	}
	t.Net = t.Host - t.Shown - t.Fetched
}

// One counts something if it is so.
func One(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// A Row is the tally of one day, project, host or kind.
type Row struct {
	Name string `json:"name"`
	Tally
}

// A Backoff is a conversation in which Spillway stopped making one kind of excerpt.
type Backoff struct {
	Time    time.Time   `json:"time"`
	Kind    ledger.Kind `json:"kind"`
	Project string      `json:"project"`
	Session string      `json:"session"`
}

// Stats is what the ledger says.
type Stats struct {
	Total         Tally         `json:"total"`
	NetTokens     TokenEstimate `json:"net_tokens_estimate"`
	Conversations int           `json:"conversations"`
	Days          []Row         `json:"days"`     // oldest first
	Projects      []Row         `json:"projects"` // largest net first
	Hosts         []Row         `json:"hosts"`
	Kinds         []Row         `json:"kinds"`
	Budget        BudgetUse     `json:"budget"`
	Backoffs      []Backoff     `json:"backoffs"`
	Faults        int           `json:"hook_errors"`
	GPU           GPUUse        `json:"gpu"`
	Cloud         CloudUse      `json:"cloud"`
}

// A Filter chooses ledger entries. An empty field chooses all.
type Filter struct {
	Since            time.Time
	Project, Session string
}

// Sum reads the ledger of a state folder. Days begin at midnight in the zone of now.
func Sum(stateDir string, only Filter, cloud policy.Cloud, now time.Time) (Stats, error) {
	s, zone := Stats{Backoffs: []Backoff{}}, now.Location()
	if err := s.Cloud.readQuota(stateDir, cloud, now); err != nil {
		return s, err
	}
	days, projects, hosts, kinds := rows{}, rows{}, rows{}, rows{}
	sessions := map[string]bool{}
	err := ledger.In(stateDir).Scan(only.Since, func(e ledger.Entry) {
		if !only.admits(e) {
			return
		}
		switch {
		case e.Saving != nil, e.Fetch != nil, e.Compaction != nil:
			s.Total.add(e)
			s.Budget.add(e.Compaction)
			days.add(e.Time.In(zone).Format(time.DateOnly), e)
			projects.add(cmp.Or(e.Project, "(unknown)"), e)
			hosts.add(cmp.Or(e.Host, defaultHost), e)
			kinds.add(kindOf(e), e)
			sessions[e.Session] = true
		case e.Backoff != nil:
			s.Backoffs = append(s.Backoffs, Backoff{e.Time.In(zone), e.Backoff.Kind, e.Project, e.Session})
		case e.Fault != nil:
			s.Faults++
		case e.GPU != nil:
			s.GPU.add(e.GPU)
		case e.Cloud != nil:
			s.Cloud.add(e.Cloud)
		}
	})
	delete(sessions, "") // the MCP server may not know its conversation
	s.NetTokens, s.Conversations = estimateTokens(s.Total.Net), len(sessions)
	s.Days, s.Projects, s.Hosts, s.Kinds = days.byName(), projects.byNet(), hosts.byNet(), kinds.byNet()
	return s, err
}

func (f Filter) admits(e ledger.Entry) bool {
	return (f.Project == "" || e.Project == f.Project) && (f.Session == "" || e.Session == f.Session)
}

// defaultHost is the name of the host whose entries name none.
const defaultHost = "claude"

func kindOf(e ledger.Entry) string {
	switch {
	case e.Compaction != nil:
		return "record"
	case e.Saving == nil:
		return string(e.Fetch.Kind)
	case e.Saving.Kind == ledger.Note && e.Saving.Family == "server":
		return "server"
	}
	return string(e.Saving.Kind)
}

type rows map[string]Tally

func (r rows) add(name string, e ledger.Entry) {
	tally := r[name]
	tally.add(e)
	r[name] = tally
}

func (r rows) byName() []Row {
	sorted := make([]Row, 0, len(r))
	for _, name := range slices.Sorted(maps.Keys(r)) {
		sorted = append(sorted, Row{name, r[name]})
	}
	return sorted
}

func (r rows) byNet() []Row {
	sorted := r.byName()
	slices.SortStableFunc(sorted, func(a, b Row) int { return cmp.Compare(b.Net, a.Net) })
	return sorted
}
