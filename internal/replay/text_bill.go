package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/report"
	"github.com/spillway-hook/spillway/internal/txt"
)

func heading(out *strings.Builder, title string) {
	if out.Len() > 0 {
		out.WriteString("\n\n")
	}
	out.WriteString(title + "\n" + strings.Repeat("=", len(title)) + "\n")
}

func paragraph(out *strings.Builder, text string) { out.WriteString("\n" + report.Wrap(text, "")) }

// barOf gives a share the whole number that a table's bar takes.
func barOf(share float64) int64 { return int64(share * 1000) }

func (r Report) writeBill(out *strings.Builder) {
	heading(out, "The bill")
	out.WriteString(report.Wrap(fmt.Sprintf("%s in %s cost as much as %s uncached input tokens. Each call pays again for the whole conversation so far, its context.",
		txt.Plural(r.Bill.Calls, "model call"), txt.Plural(r.Transcripts, "transcript"), txt.Short(r.ModelledCost)), ""))
	byPrice := report.Table{Title: "Billed as", Columns: []string{"tokens", "of the bill"}}
	for _, c := range r.Bill.ByPrice {
		byPrice.Add(c.Name, barOf(c.Share), txt.Short(c.Tokens), report.Percent(c.Share))
	}
	byContent := report.Table{Title: "Spent on (an estimate)", Columns: []string{"of the bill"}}
	for _, c := range r.Bill.ByContent {
		byContent.Add(c.Name, barOf(c.Share), report.Percent(c.Share))
	}
	above := report.Table{Title: "Calls with a context", Columns: []string{"calls", "of the bill"}}
	for _, a := range r.Bill.Above {
		above.Add("above "+txt.Short(a.Tokens)+" tokens", barOf(a.Share), txt.Count(a.Calls), report.Percent(a.Share))
	}
	for _, t := range [...]report.Table{byPrice, byContent, above} {
		t.Draw(out)
	}
	p := r.prices
	paragraph(out, fmt.Sprintf("This is recorded usage, not an invoice. With input at 1, output costs %v, a cache write %v (%v for an hour) "+
		"and a cache read %v (or the model's own rate). The policy's [prices] can change these.", p.Output, p.CacheWrite, p.CacheWriteHour, p.CacheRead))
}

func (r Report) writeBudgets(out *strings.Builder) {
	heading(out, "What a context budget would have saved (simulated)")
	out.WriteString(report.Wrap("A budget makes Claude Code compact, that is summarise, a conversation that reaches a size. "+
		"Savings are shares of the bill, after paying for each summary, Spillway's record, the cache rewrite and the turns spent finding things again.", ""))
	budgets := r.Budgets
	if r.Budget != nil && !slices.Contains(budgets, *r.Budget) {
		budgets = append(slices.Clone(budgets), *r.Budget)
		slices.SortFunc(budgets, func(a, b Budget) int { return cmp.Compare(a.Tokens, b.Tokens) })
	}
	t := report.Table{Title: "Compact at", Columns: []string{"low", "expected", "high", "compactions"}}
	for _, b := range budgets {
		if b.Reached > 0 {
			t.Add(txt.Count(b.Tokens)+" tokens", barOf(b.Expected), report.Percent(b.Low), report.Percent(b.Expected), report.Percent(b.High), txt.Count(b.Compactions))
		}
	}
	t.Draw(out)
	if r.Budget != nil {
		paragraph(out, "You asked about "+r.Budget.sentence())
	}
	switch i := slices.IndexFunc(budgets, func(b Budget) bool { return b.Tokens == r.Recommended }); {
	case i >= 0:
		paragraph(out, "Recommended, for the best low end, is "+budgets[i].sentence()+" To set it:")
		fmt.Fprintf(out, "\n  spillway-hook install --budget %dk\n", r.Recommended/1000)
	case r.Budgets[0].Reached == 0:
		paragraph(out, "No budget would help: no conversation grew past "+txt.Count(r.Budgets[0].Tokens)+" tokens.")
	default:
		paragraph(out, "No budget would help with any certainty: at the low end none saves "+report.Percent(worthwhileShare)+".")
	}
	if r.Budgets[len(r.Budgets)-1].Reached > 0 {
		paragraph(out, "Recent versions of Claude Code compact some models at about "+txt.Count(settings.OwnBudget)+" tokens unasked. "+
			"With those, about as much as the last row shows is saved already.")
	}
	paragraph(out, "The saving is simulated, and short conversations gain nothing. Whether tasks succeed as often with more compactions was not measured.")
}

func (b Budget) sentence() string {
	if b.Reached == 0 {
		return txt.Count(b.Tokens) + " tokens: it would have changed nothing."
	}
	return fmt.Sprintf("%s tokens: it would have compacted %s and saved %s (%s to %s).",
		txt.Count(b.Tokens), txt.Plural(b.Reached, "conversation"), report.Percent(b.Expected), report.Percent(b.Low), report.Percent(b.High))
}

func (r Report) writeUnused(out *strings.Builder) {
	const rows = 6
	if len(r.Unused) == 0 {
		return
	}
	var total float64
	for _, u := range r.Unused {
		total += u.Share
	}
	heading(out, "Paid for and never used")
	out.WriteString(report.Wrap(fmt.Sprintf("Claude Code describes its skills, subagents, plugins, MCP servers and tools on every call. "+
		"The ones that these transcripts list and never use cost about %s of the bill. To remove one, merge its line into ~/.claude/settings.json.", report.Percent(total)), "") + "\n")
	shown := r.Unused[:min(len(r.Unused), rows)]
	for _, u := range shown {
		fmt.Fprintf(out, "  %5s  %s %s: %s tokens in %s\n         %s\n", report.Percent(u.Share), strings.Replace(u.Kind, serverFeature, "MCP server", 1),
			report.NameEnd(u.Name, 2*report.NameWidth), txt.Count(u.Tokens), txt.Plural(u.Contexts, "conversation"), txt.Printable(u.Setting))
	}
	if more := len(r.Unused) - rows; more > 0 {
		fmt.Fprintf(out, "  and %s more, which --json lists\n", txt.Count(more))
	}
	if slices.ContainsFunc(shown, func(u Unused) bool { return u.Kind == pluginFeature }) {
		paragraph(out, "`claude plugin list` gives each plugin's MARKETPLACE. Turning a plugin off also stops its hooks, whose use is not counted here.")
	}
}
