package replay

import (
	"fmt"
	"strings"

	"github.com/spillway-hook/spillway/internal/report"
	"github.com/spillway-hook/spillway/internal/txt"
)

// Text lays the report out for a terminal.
func (r Report) Text() string {
	var out strings.Builder
	if r.ModelledCost > 0 {
		r.writeBill(&out)
		r.writeBudgets(&out)
		r.writeUnused(&out)
	} else {
		out.WriteString("These transcripts record no token usage, so there is no bill to show and no\nbudget to simulate.\n")
	}
	heading(&out, "What Spillway's excerpts would have saved")
	fmt.Fprintf(&out, "%s: %s, %s characters\n", txt.Plural(r.Transcripts, "transcript"), txt.Plural(r.ToolResults, "tool result"), txt.Count(r.ToolResultChars))
	r.spentTable("Tool", r.Tools).Draw(&out)
	r.spentTable("Command family", r.Families).Draw(&out)
	r.spentTable("File read", r.Files).Draw(&out)

	kinds := report.Table{Title: "Would have been shortened", Columns: []string{"results", "recorded", "shown", "misses", "of results"}}
	var edits, overwrites, names int
	for _, k := range r.Shortened {
		kinds.Add(string(k.Kind), 0, txt.Count(k.Results), txt.Short(k.Recorded), txt.Short(k.Shown), txt.Count(k.Misses), report.Percent(report.Share(k.Misses, k.Results)))
		edits, overwrites, names = edits+k.Edits, overwrites+k.Overwrites, names+k.Names
	}
	kinds.Draw(&out)
	if len(r.Shortened) > 0 {
		out.WriteString("\n" + report.Wrap(fmt.Sprintf("A miss means that the model later needed something folded: it edited a folded line (%s), "+
			"overwrote the file (%s), or used a name that only folded lines held (%s).", txt.Count(edits), txt.Count(overwrites), txt.Count(names)), ""))
	}

	saved := report.Table{Title: "Would have been saved", Columns: []string{"characters", "of tool output", "of the bill"}}
	saved.Add("if nothing is re-read", 0, txt.Count(r.SavedBest), report.Percent(r.ShareBest), r.costText(r.CostShareBest))
	saved.Add("if each miss is re-read", 0, txt.Count(r.SavedWorst), report.Percent(r.ShareWorst), r.costText(r.CostShareWorst))
	saved.Draw(&out)
	out.WriteByte('\n')
	for _, note := range r.notes() {
		out.WriteString(report.Wrap(note, "- "))
	}
	return out.String()
}

func (r Report) costText(share float64) string {
	if r.ModelledCost == 0 {
		return "no usage"
	}
	return report.Percent(share)
}

func (r Report) spentTable(title string, ranked []Spent) report.Table {
	const rows = 8
	t := report.Table{Title: title, Columns: []string{"results", "chars", "share", "removed"}}
	for _, s := range ranked[:min(len(ranked), rows)] {
		t.Add(s.Name, s.Chars, txt.Count(s.Results), txt.Short(s.Chars), report.Percent(report.Share(s.Chars, r.ToolResultChars)), txt.Short(s.Saved))
	}
	return t
}

func (r Report) notes() []string {
	notes := []string{
		fmt.Sprintf("Both ends subtract Spillway's own notes (%s characters) and assume that the model otherwise acts as it did.", txt.Count(r.NoteChars)),
		"Saved tokens are " + report.TokenMethod + ". A re-read also costs one more model call.",
	}
	if r.HostCut > 0 {
		notes = append(notes, txt.Plural(r.HostCut, "output")+" had already been cut by Claude Code. Only what it showed is credited, and the lower end assumes the longest digest.")
	}
	if r.NotReplayed > 0 {
		notes = append(notes, txt.Plural(r.NotReplayed, "Read")+" could not be replayed, for want of the whole file, and saved nothing here.")
	}
	if r.Already > 0 {
		notes = append(notes, txt.Plural(r.Already, "result")+" had been shortened by Spillway already. See spillway-hook stats for those.")
	}
	if len(r.Skipped) > 0 {
		first := r.Skipped[0]
		notes = append(notes, fmt.Sprintf("Skipped %s, such as %s: %s", txt.Plural(len(r.Skipped), "file"), report.NameEnd(first.Path, 2*report.NameWidth), txt.Printable(first.Reason)))
	}
	return notes
}
