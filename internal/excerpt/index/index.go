// Package index lists the files in a diff or in search results, each with its counts and with the
// range of lines that it takes up.
//
// Give each line to [Index.Add], then call [Index.Rows]. A line that belongs to no file, such as an
// error, is kept in [Index.Loose] for the caller to show.
package index

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

// These bound memory. Files after maxParts are counted together, and output with more than maxLoose
// loose lines has no index.
const (
	maxParts  = 20_000
	maxLoose  = 1000
	nameBytes = 200
)

// An Index is built from the lines of one output. The zero value reads diffs.
type Index struct {
	// Search says that the output may be search results, which a compiler's errors look just like.
	// Headed says that each file's name is then on a line of its own.
	Search, Headed bool
	// Failed says that the command did, so a line that could be its error is loose.
	Failed bool
	Loose  []Line

	parts   []part
	number  int // of the line in hand
	diff    diffState
	heading bool // the last part began with its name alone
	numbers bool // the lines under headings are numbered
}

// A Line is one line of the output, counted from 1.
type Line struct {
	Number int
	Text   string
}

// A part is the lines about one file, or about several in a row.
type part struct {
	excerpt.Span
	name, note           string
	lastName             string // of several
	files                int
	added, removed, hits int
	commit               commit
	lastCommit           int
}

// Add takes the next line, without its colours. It reports false once the output can have no index.
func (x *Index) Add(text string) bool {
	x.number++
	switch {
	case (x.diff.found || len(x.parts) == 0) && x.addDiff(text), x.Search && !x.diff.found && x.addHit(text):
		if len(x.parts) > 0 && !x.diff.inMessage {
			x.last().Last = x.number
		}
	case strings.TrimSpace(text) != "":
		x.Loose = append(x.Loose, Line{x.number, strings.Clone(text)})
	}
	return len(x.Loose) <= maxLoose
}

// Found reports whether the output is mostly a diff, or the results of a search of several files.
func (x *Index) Found() bool {
	if len(x.parts) == 0 || len(x.Loose) > min(maxLoose, x.number/2) {
		return false
	}
	// A search is done with one file before the next. Names that keep coming back are a log's.
	files := x.distinct()
	return x.diff.found || files > 1 && files*2 > len(x.parts)
}

// Summary says what the output is, as in "A diff of 3 files, +10 -2".
func (x *Index) Summary() string {
	all := join(x.parts)
	files := txt.Plural(x.distinct()+x.last().files-1, "file")
	switch {
	case !x.diff.found:
		return "Search results in " + files + ", " + all.counts()
	case x.diff.commit.number > 1:
		files += " in " + txt.Plural(x.diff.commit.number, "commit")
	}
	return strings.TrimSuffix("A diff of "+files+", "+all.counts(), ", ")
}

func (x *Index) distinct() int {
	names := map[string]bool{}
	for _, p := range x.parts {
		names[p.name] = true
	}
	return len(names)
}

func (x *Index) last() *part { return &x.parts[len(x.parts)-1] }

// begin starts the part of a file at line first.
func (x *Index) begin(name string, first int) {
	if len(x.parts) < maxParts {
		x.parts = append(x.parts, part{Span: excerpt.Span{First: first}, commit: x.diff.commit})
	}
	p := x.last()
	p.files, p.lastCommit = p.files+1, x.diff.commit.number
	x.rename(name)
}

// rename names the file in hand.
func (x *Index) rename(name string) {
	p := x.last()
	if p.lastName = strings.Clone(excerpt.Clip(name, nameBytes)); p.files == 1 {
		p.name = p.lastName
	}
}

// before returns line number-1 if it is the last of the loose lines.
func (x *Index) before(number int) string {
	if n := len(x.Loose); n > 0 && x.Loose[n-1].Number == number-1 {
		return x.Loose[n-1].Text
	}
	return ""
}

// reclaim takes back the last loose line, which has proved to be a file's, and returns its number.
func (x *Index) reclaim() int {
	number := x.Loose[len(x.Loose)-1].Number
	x.Loose = x.Loose[:len(x.Loose)-1]
	return number
}
