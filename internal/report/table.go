package report

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/txt"
)

// The widths of a table's first and last columns.
const (
	NameWidth = 24
	barWidth  = 12
)

// A Table has a name on each row, then figures, then a bar. The terminal and the page draw the
// same tables.
type Table struct {
	Title   string
	Columns []string
	rows    []tableRow
}

type tableRow struct {
	name    string
	figures []string
	bar     int64
}

// Add appends a row.
func (t *Table) Add(name string, bar int64, figures ...string) {
	t.rows = append(t.rows, tableRow{name, figures, bar})
}

// extent returns how far the bars reach on each side of zero.
func (t Table) extent() (loss, gain int64) {
	for _, row := range t.rows {
		loss, gain = max(loss, -row.bar), max(gain, row.bar)
	}
	return loss, gain
}

// Draw draws t after a blank line. Losses grow leftwards from the bars' common zero.
func (t Table) Draw(out *strings.Builder) {
	if len(t.rows) == 0 {
		return
	}
	lines := [][]string{append([]string{t.Title}, t.Columns...)}
	for _, row := range t.rows {
		lines = append(lines, append([]string{"  " + NameEnd(row.name, NameWidth)}, row.figures...))
	}
	widths := make([]int, len(lines[0]))
	for _, cells := range lines {
		for i, cell := range cells {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	loss, gain := t.extent()
	out.WriteByte('\n')
	for n, cells := range lines {
		line := cells[0] + spaces(widths[0]-utf8.RuneCountInString(cells[0]))
		for i, cell := range cells[1:] {
			line += spaces(2+widths[i+1]-utf8.RuneCountInString(cell)) + cell
		}
		if n > 0 {
			line += "  " + bar(t.rows[n-1].bar, loss, gain)
		}
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
}

func bar(value, loss, gain int64) string {
	cells := func(n int64) int { return int(math.Ceil(barWidth * Share(n, loss+gain))) }
	if value < 0 {
		return spaces(cells(loss)-cells(-value)) + strings.Repeat("░", cells(-value))
	}
	return spaces(cells(loss)) + strings.Repeat("█", cells(value))
}

func spaces(n int) string { return strings.Repeat(" ", max(0, n)) }

// NameEnd makes a name printable and keeps its end, which is what tells paths apart.
func NameEnd(name string, width int) string {
	runes := []rune(txt.OneLine(name, math.MaxInt))
	if len(runes) <= width {
		return string(runes)
	}
	return "…" + string(runes[len(runes)-width+1:])
}
