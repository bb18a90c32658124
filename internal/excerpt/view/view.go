// Package view turns a large file into a view: its outline, and in full the parts that the
// conversation points at.
//
// Call [Decide] before a Read and [View] after it. The package reads no file itself, and
// every line it shows is copied from the source it was given.
package view

import (
	"context"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/policy"
)

// MaxFileBytes is the largest file worth passing in. Decide leaves a larger one alone.
const MaxFileBytes = 32 << 20

// A Request is one whole-file Read.
type Request struct {
	Path    string
	Project string // the folder that relative policy globs start from
	Source  []byte // as on disk
	// History returns the reader's own conversation, oldest first. It is called only when needed.
	History func() []conversation.Step
	Policy  policy.Read
	Host    host.Profile
	Force   bool           // make a view even of a file that would be left alone
	Picker  excerpt.Picker // may be nil
}

// A Result is what the model gets for a limited Read.
type Result struct {
	// Text follows the result of the Read. It is at most the host's NoteChars long.
	Text string
	// Slice is the lines that the result of the Read is to hold, and Content is their text. That
	// is the head, unless Replace is set: a view can be larger than Text may be, and a head can be
	// one enormous line.
	Slice   excerpt.Span
	Content string
	Replace bool
	// Shown is every line that the model gets in full, in Content or in Text.
	Shown []excerpt.Span
	Lines int  // in the file
	Chars int  // the length of String
	Model bool // the Picker's choice was used
}

// String is the result of the Read, numbered as the host numbers it, and then the text.
func (r Result) String() string {
	var out page
	for i, line := range splitLines(r.Content + "\n")[:r.Slice.Len()] {
		out.quote(r.Slice.First+i, line)
	}
	return out.String() + r.Text
}

// View makes the view that goes with a plan. Only the plan's Head matters.
func View(ctx context.Context, req Request, plan Plan) Result {
	d := readDocument(req.Path, req.Source)
	d.host = req.Host
	head, budget := d.head(plan), d.budget(req.Policy)
	if notice := d.notice(head); notice != "" && !matchesAny(req.Policy.Always, req) {
		return d.assemble(head, head, notice, nil)
	}
	d.parse(head.Last)
	talk := readCues(req.Path, req.History())
	ranking := d.rank(talk)
	w := d.wanted(talk, ranking)
	c := d.choose(head, ranking, w, budget)
	result := c.result()
	if c.consult(ctx, req.Picker, talk, w, result, budget) {
		result = c.result()
		result.Model = true
	}
	return result
}

const (
	// minViewChars is the least in which a view can say anything.
	minViewChars = 1000
	// fullViewAt is the size of file from which views stop growing.
	fullViewAt = 60_000
)

func (d *document) head(plan Plan) excerpt.Span {
	return excerpt.Span{First: 1, Last: min(plan.Head, len(d.lines))}
}

func (d *document) budget(p policy.Read) int { return viewBudget(min(d.size(), d.host.ReadChars), p) }

// viewBudget is the most characters in the view of a file that a whole Read would show in size
// characters.
func viewBudget(size int, p policy.Read) int {
	return max(minViewChars, min(size, fullViewAt)*p.MaxPercent/100)
}
