package report

import (
	"fmt"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

// Text lays the report out for a terminal.
func (r Replay) Text() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s, %s characters\n", several(r.Transcripts, "transcript"), several(r.ToolResults, "tool result"), excerpt.Count(r.ToolResultChars))
	r.spentTable("Tool", r.Tools).writeTo(&out)
	r.spentTable("Command family", r.Families).writeTo(&out)
	r.spentTable("File read", r.Files).writeTo(&out)

	kinds := table{title: "Would have been shortened", columns: []string{"results", "recorded", "shown", "misses", "of results"}}
	var edits, overwrites, names int
	for _, k := range r.Shortened {
		kinds.add(string(k.Kind), 0, excerpt.Count(k.Results), short(k.Recorded), short(k.Shown), excerpt.Count(k.Misses), percent(share(k.Misses, k.Results)))
		edits, overwrites, names = edits+k.Edits, overwrites+k.Overwrites, names+k.Names
	}
	kinds.writeTo(&out)
	if len(r.Shortened) > 0 {
		out.WriteString("\n" + wrap(fmt.Sprintf("A miss means that the model later needed something folded: it edited a folded line (%s), "+
			"overwrote the file (%s), or used a name that only folded lines held (%s).", excerpt.Count(edits), excerpt.Count(overwrites), excerpt.Count(names)), ""))
	}

	saved := table{title: "Would have been saved", columns: []string{"characters", "of tool output", "of modelled cost"}}
	saved.add("if nothing is re-read", 0, excerpt.Count(r.SavedBest), percent(r.ShareBest), r.costText(r.CostShareBest))
	saved.add("if each miss is re-read", 0, excerpt.Count(r.SavedWorst), percent(r.ShareWorst), r.costText(r.CostShareWorst))
	saved.writeTo(&out)
	out.WriteByte('\n')
	for _, note := range r.notes() {
		out.WriteString(wrap(note, "- "))
	}
	return out.String()
}

func (r Replay) costText(share float64) string {
	if r.ModelledCost == 0 {
		return "no usage"
	}
	return percent(share)
}

func (r Replay) spentTable(title string, ranked []Spent) table {
	const rows = 8
	t := table{title: title, columns: []string{"results", "chars", "share", "removed"}}
	for _, s := range ranked[:min(len(ranked), rows)] {
		t.add(s.Name, s.Chars, excerpt.Count(s.Results), short(s.Chars), percent(share(s.Chars, r.ToolResultChars)), short(s.Saved))
	}
	return t
}

func (r Replay) notes() []string {
	notes := []string{
		fmt.Sprintf("Both ends subtract Spillway's own notes (%s characters) and assume that the model otherwise acts as it did.", excerpt.Count(r.NoteChars)),
		"Cost is a model, not a bill: recorded usage at input 1, cache write 1.25, cache read 0.1 and output 5. " +
			"Saved tokens are " + tokenMethod + ". A re-read also costs one more model call.",
	}
	if r.HostCut > 0 {
		notes = append(notes, several(r.HostCut, "output")+" had already been cut by Claude Code. Only what it showed is credited, and the lower end assumes the longest digest.")
	}
	if r.NotReplayed > 0 {
		notes = append(notes, several(r.NotReplayed, "Read")+" could not be replayed, for want of the whole file, and saved nothing here.")
	}
	if r.Already > 0 {
		notes = append(notes, several(r.Already, "result")+" had been shortened by Spillway already. See spillway-hook stats for those.")
	}
	if len(r.Skipped) > 0 {
		first := r.Skipped[0]
		notes = append(notes, fmt.Sprintf("Skipped %s, such as %s: %s", several(len(r.Skipped), "file"), nameEnd(first.Path, 2*nameWidth), excerpt.Printable(first.Reason)))
	}
	return notes
}
