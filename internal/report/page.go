package report

import (
	_ "embed" // for the style sheet
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/txt"
)

//go:embed page.css
var styleSheet string

// markup is HTML that is written in this package. A string variable does not convert to it by
// itself, so text from the ledger reaches a page only as an argument of put, which escapes it.
// html/template would do the same, at a start-up cost that every hook call would pay.
type markup string

type page struct{ out strings.Builder }

func (p *page) put(format markup, args ...any) {
	for i, arg := range args {
		switch arg.(type) {
		case markup, int, float64:
		default:
			args[i] = escape(fmt.Sprint(arg))
		}
	}
	fmt.Fprintf(&p.out, string(format)+"\n", args...)
}

func escape(text string) string {
	var out strings.Builder
	for _, r := range txt.Printable(text) {
		if strings.ContainsRune(`<>&"'`, r) {
			fmt.Fprintf(&out, "&#%d;", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// WriteHTML writes the report as one page that has no script and loads nothing.
func (s Stats) WriteHTML(w io.Writer) error {
	var p page
	p.put(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Spillway savings</title>
<style>%s</style>
<main>
<h1>Spillway savings</h1>`, markup(styleSheet))
	if len(s.Days) == 0 {
		p.put(`<p>%s</p>`, nothingYet)
	} else {
		p.put(`<p class="note">%s. Sizes are in characters.</p>`, s.scope())
		p.totals(s)
		p.dayChart(s.Days)
		p.table(tallyTable("Kind", s.Kinds))
		p.table(tallyTable("Host", s.Hosts))
		p.table(tallyTable("Project", s.Projects))
		p.table(tallyTable("Day", newestFirst(s.Days)))
	}
	p.put(`<section><dl class="facts">`)
	for _, f := range s.facts() {
		p.put(`<dt>%s</dt><dd>%s</dd>`, f.label, f.text)
	}
	p.put(`</dl></section>
<p class="note">“Before” is what the host, such as Claude Code, would have shown after its own cuts. Net is
that less shown and fetched. It counts only the results that Spillway changed, and it is not a claim about a bill.</p>
</main>
</html>`)
	_, err := io.WriteString(w, p.out.String())
	return err
}

func (p *page) totals(s Stats) {
	const card = `<div><dt>%s</dt><dd class="figure %s">%s</dd><dd class="note">%s</dd></div>`
	t := s.Total
	p.put(`<dl class="totals">`)
	p.put(card, s.subject()+" would have shown", "", txt.Short(t.Host), "after its own cuts")
	p.put(card, "Shown with Spillway", "", txt.Short(t.Shown), t.costNote())
	p.put(card, "Fetched afterwards", "", txt.Short(t.Fetched), t.fetchNote())
	p.put(card, "Net saved", signClass(t.Net), signed(t.Net), t.netNote())
	p.put(`</dl><p class="note">About %s tokens: %s.</p>`, s.NetTokens, TokenMethod)
}

func (t Tally) costNote() string {
	note := "with " + txt.Short(t.Fixed) + " of fixed cost"
	if t.Compactions > 0 {
		note += " and " + txt.Short(t.Records) + " of records"
	}
	return note
}

func signClass(n int64) string {
	if n < 0 {
		return "loss"
	}
	return "gain"
}

// dayChart draws, for each of the last days, what the host would have shown beside what the
// model got. Quiet days keep their place.
func (p *page) dayChart(days []Row) {
	days = calendar(days, 60)
	var top int64
	for _, d := range days {
		top = max(top, d.Host, d.Shown+d.Fetched)
	}
	top = roundUp(top)
	p.put(`<section><h2>Day by day</h2>
<p class="legend"><span><i class="host"></i>before</span> <span><i class="shown"></i>shown</span> <span><i class="fetched"></i>fetched afterwards</span></p>
<div class="chart" role="img" aria-label="Characters on each day. The table of days has the same figures.">
<div class="scale"><span>%s</span><span>%s</span><span>0</span></div><div class="plot">`, txt.Short(top), txt.Short(top/2))
	for _, d := range days {
		p.put(`<div class="day" title="%s: before %s, shown %s, fetched %s, net %s"><div><i class="host" style="height:%.2f%%"></i></div>`+
			`<div><i class="fetched" style="height:%.2f%%"></i><i class="shown" style="height:%.2f%%"></i></div></div>`,
			d.Name, txt.Short(d.Host), txt.Short(d.Shown), txt.Short(d.Fetched), signed(d.Net),
			100*Share(d.Host, top), 100*Share(d.Fetched, top), 100*Share(d.Shown, top))
	}
	p.put(`</div><div class="dates"><span>%s</span><span>%s</span></div></div></section>`, days[0].Name, days[len(days)-1].Name)
}

// calendar returns a row for every date up to the last of days: at least a week, and at most limit.
func calendar(days []Row, limit int) []Row {
	const week = 7
	last, _ := time.Parse(time.DateOnly, days[len(days)-1].Name)
	var filled []Row
	for back := range limit {
		row := Row{Name: last.AddDate(0, 0, -back).Format(time.DateOnly)}
		if back >= week && row.Name < days[0].Name {
			break
		}
		if i := slices.IndexFunc(days, func(d Row) bool { return d.Name == row.Name }); i >= 0 {
			row = days[i]
		}
		filled = append(filled, row)
	}
	slices.Reverse(filled)
	return filled
}

// roundUp returns an even number of one significant figure or two that is at least n.
func roundUp(n int64) int64 {
	step := int64(2)
	for n/step >= 10 {
		step *= 10
	}
	if n/step < 2 && step > 2 {
		step /= 5
	}
	return (n/step + 1) * step
}

func (p *page) table(t Table) {
	p.put(`<section><table><thead><tr><th scope="col">%s</th>`, t.Title)
	for _, column := range t.Columns {
		p.put(`<th scope="col">%s</th>`, column)
	}
	p.put(`<td class="bar"></td></tr></thead><tbody>`)
	loss, gain := t.extent()
	for _, row := range t.rows {
		p.put(`<tr><th scope="row">%s</th>`, row.name)
		for _, figure := range row.figures {
			p.put(`<td>%s</td>`, figure)
		}
		p.put(`<td class="bar"><i class="%s" style="margin-left:%.2f%%;width:%.2f%%"></i></td></tr>`,
			signClass(row.bar), 100*Share(loss+min(0, row.bar), loss+gain), 100*Share(max(row.bar, -row.bar), loss+gain))
	}
	p.put(`</tbody></table></section>`)
}
