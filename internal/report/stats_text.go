package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/txt"
)

// The most rows of each table in the terminal. The page and the JSON have them all.
const (
	textDays     = 14
	textProjects = 10
)

const nothingYet = "Nothing is recorded for this period. spillway-hook doctor checks that the hooks run, " +
	"and spillway-hook replay shows what they would have done in past conversations."

// Text lays the report out for a terminal.
func (s Stats) Text() string {
	var out strings.Builder
	if len(s.Days) == 0 {
		out.WriteString(Wrap(nothingYet, ""))
	} else {
		t := s.Total
		fmt.Fprintf(&out, "%s\n\n", s.scope())
		line := func(label string, chars int64, note string) {
			out.WriteString(strings.TrimRight(fmt.Sprintf("  %-28s %13s  %s", label, txt.Count(chars), note), " ") + "\n")
		}
		line(s.subject()+" would have shown", t.Host, "characters")
		line("Shown with Spillway", t.Shown, "")
		line("  of which fixed cost", t.Fixed, "the opening note and the MCP server")
		if t.Compactions > 0 {
			line("  of which records", t.Records, "after "+txt.Plural(t.Compactions, "compaction"))
		}
		line("Fetched afterwards", t.Fetched, t.fetchNote())
		line("Net saved", t.Net, t.netNote())
		fmt.Fprintf(&out, "\n  About %s tokens: %s.\n", s.NetTokens, TokenMethod)
		foldedTable("Day", newestFirst(s.Days), textDays, "earlier day").Draw(&out)
		foldedTable("Project", s.Projects, textProjects, "other project").Draw(&out)
		tallyTable("Host", s.Hosts).Draw(&out)
		tallyTable("Kind", s.Kinds).Draw(&out)
	}
	out.WriteByte('\n')
	for _, f := range s.facts() {
		out.WriteString(Wrap(txt.Printable(f.text), fmt.Sprintf("%-10s", f.label)))
	}
	return out.String()
}

// subject names the host at the start of a sentence.
func (s Stats) subject() string {
	if len(s.Hosts) == 1 && s.Hosts[0].Name == defaultHost {
		return "Claude Code"
	}
	return "The host"
}

func (s Stats) scope() string {
	period := s.Days[0].Name
	if len(s.Days) > 1 {
		period += " to " + s.Days[len(s.Days)-1].Name
	}
	return fmt.Sprintf("%s changed in %s, %s", txt.Plural(s.Total.Results, "result"), txt.Plural(s.Conversations, "conversation"), period)
}

func (t Tally) fetchNote() string {
	if t.Fetches == 0 {
		return ""
	}
	return fmt.Sprintf("in %s, %s whole", txt.Plural(t.Fetches, "call"), txt.Count(t.Undone))
}

func (t Tally) netNote() string {
	switch {
	case t.Net < 0:
		return "a loss: more was added than removed"
	case t.Net == 0:
		return ""
	}
	return Percent(Share(t.Net, t.Host)) + " of these results"
}

func tallyTable(title string, rows []Row) Table {
	t := Table{Title: title, Columns: []string{"results", "before", "shown", "fetched", "net"}}
	for _, r := range rows {
		t.Add(r.Name, r.Net, txt.Count(r.Results), txt.Short(r.Host), txt.Short(r.Shown), txt.Short(r.Fetched), signed(r.Net))
	}
	return t
}

// foldedTable ends with one row for all the rest, so that the columns still add up.
func foldedTable(title string, rows []Row, limit int, noun string) Table {
	if len(rows) <= limit+1 {
		return tallyTable(title, rows)
	}
	rest := Row{Name: txt.Plural(len(rows)-limit, noun)}
	for _, r := range rows[limit:] {
		rest.Results, rest.Net = rest.Results+r.Results, rest.Net+r.Net
		rest.Host, rest.Shown, rest.Fetched = rest.Host+r.Host, rest.Shown+r.Shown, rest.Fetched+r.Fetched
	}
	t := tallyTable(title, append(rows[:limit:limit], rest))
	t.rows[limit].bar = 0 // a sum would dwarf the others
	return t
}

func newestFirst(days []Row) []Row {
	days = slices.Clone(days)
	slices.Reverse(days)
	return days
}

// A fact is a labelled sentence below the tables.
type fact struct{ label, text string }

func (s Stats) facts() []fact {
	var facts []fact
	if s.Budget.Compactions > 0 {
		facts = append(facts, fact{"Budget", s.Budget.text()})
	}
	if s.Total.Compactions > 0 {
		facts = append(facts, fact{"Records", s.Total.recordText()})
	}
	facts = append(facts, []fact{
		{"Rescued", txt.Plural(s.Total.Rescued, "failure") + " shown with lines that the host would have cut."},
		{"Back-off", s.backoffText()},
		{"GPU", s.GPU.text()},
		{"Cloud", s.Cloud.text()},
	}...)
	if s.Faults > 0 {
		facts = append(facts, fact{"Errors", txt.Plural(s.Faults, "hook error") + "; those calls went on without Spillway. Run spillway-hook doctor."})
	}
	return facts
}

func (s Stats) backoffText() string {
	if len(s.Backoffs) == 0 {
		return "None."
	}
	last := s.Backoffs[len(s.Backoffs)-1]
	cause := "views with whole Reads"
	if last.Kind == ledger.Digest {
		cause = "digests with reruns"
	}
	return fmt.Sprintf("Spillway backed off %s. Last on %s in %s, where an agent kept following %s.",
		txt.Plural(len(s.Backoffs), "time"), last.Time.Format(time.DateOnly), NameEnd(last.Project, 2*NameWidth), cause)
}

// Wrap fills lines of 80 columns, the first after label and the others in line with it.
func Wrap(text, label string) string {
	const columns = 80
	var out strings.Builder
	line := label
	for i, word := range strings.Fields(text) {
		if i > 0 && len(line)+len(word) > columns {
			out.WriteString(strings.TrimRight(line, " ") + "\n")
			line = spaces(len(label))
		}
		line += word + " "
	}
	return out.String() + strings.TrimRight(line, " ") + "\n"
}
