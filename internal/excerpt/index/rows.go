package index

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/txt"
)

// A Row stands for some lines. Its Text starts with the mark of their gap, and holds no secret.
type Row struct {
	excerpt.Span
	Text string
}

// Rows lists the files in at most room bytes, or returns nil. When there is no room for a row each,
// neighbours share one, and those in the most crowded folders do so first.
func (x *Index) Rows(room int) []Row {
	const shortestRow = 10
	order := x.breaks()
	fitting := sort.Search(min(len(order), room/shortestRow)+1, func(n int) bool {
		size := 0
		for _, row := range x.rows(order[:n]) {
			size += len(row.Text) + 1
		}
		return size > room
	})
	if fitting == 0 {
		return nil
	}
	return x.rows(order[:fitting-1])
}

// breaks lists the parts that could start a row, most useful first. A break between commits or
// folders comes before any inside them, and those that are equal are spread evenly.
func (x *Index) breaks() []int {
	var order []int
	within, crowds := make([]string, len(x.parts)), map[string]int{}
	for i := 1; i < len(x.parts); i++ {
		if a, b := x.parts[i-1], x.parts[i]; a.commit.number == b.commit.number {
			within[i] = strconv.Itoa(b.commit.number) + "/" + commonFolder(a.name, b.name)
		}
		crowds[within[i]]++
		order = append(order, i)
	}
	crowd := make([]int, len(x.parts))
	for i, folder := range within {
		for crowd[i] = crowds[""]; folder != ""; folder = parent(folder[:len(folder)-1]) {
			crowd[i] = max(crowd[i], crowds[folder])
		}
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(crowd[a]-crowd[b], strings.Count(within[a], "/")-strings.Count(within[b], "/"),
			cmp.Compare(bits.Reverse(uint(a)), bits.Reverse(uint(b))))
	})
	return order
}

func parent(name string) string { return name[:strings.LastIndexAny(name, `/\`)+1] }

func commonFolder(a, b string) string {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return parent(a[:n])
}

func (x *Index) rows(breaks []int) (rows []Row) {
	add := func(s excerpt.Span, label string) {
		rows = append(rows, Row{s, excerpt.Gap(s) + " " + secrets.Redact(strings.ReplaceAll(txt.Printable(label), "\n", `\n`))})
	}
	from, commit := 0, 0
	for _, to := range append(slices.Sorted(slices.Values(breaks)), len(x.parts)) {
		p := join(x.parts[from:to])
		if c := p.commit; c.number > commit && x.diff.commit.number > 1 {
			end := to
			for end < len(x.parts) && x.parts[end].commit.number == p.lastCommit {
				end++
			}
			label := "commit " + c.id + " " + txt.OneLine(secrets.Redact(c.subject), 72)
			if more := p.lastCommit - c.number; more > 0 {
				label += " (and " + txt.Plural(more, "more commit") + ")"
			}
			add(excerpt.Span{First: c.line, Last: x.parts[end-1].Last}, label)
		}
		add(p.Span, p.label())
		from, commit = to, p.lastCommit
	}
	if c := x.diff.commit; x.diff.inMessage && c.number > 1 {
		add(excerpt.Span{First: c.line, Last: x.number}, "commits with no files")
	}
	return rows
}

// join makes one part of several in a row.
func join(parts []part) part {
	all := parts[0]
	for _, p := range parts[1:] {
		all.Last, all.lastName, all.lastCommit = p.Last, p.lastName, p.lastCommit
		all.files, all.added, all.removed, all.hits = all.files+p.files, all.added+p.added, all.removed+p.removed, all.hits+p.hits
	}
	return all
}

func (p part) label() string {
	name, last := p.name, p.lastName[len(commonFolder(p.name, p.lastName)):]
	switch {
	case p.files > 2:
		name = txt.Plural(p.files, "file") + ", " + name + " to " + last
	case p.files == 2:
		name += " and " + last
	case p.note != "":
		name += " (" + p.note + ")"
	}
	return strings.TrimSuffix(name+": "+p.counts(), ": ")
}

func (p part) counts() string {
	switch {
	case p.hits > 0:
		return txt.Plural(p.hits, "hit")
	case p.added+p.removed > 0:
		return "+" + txt.Count(p.added) + " -" + txt.Count(p.removed)
	}
	return ""
}
