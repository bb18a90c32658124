// Package triage turns a long log into a short selection of its own lines.
//
// Call [Digest]. It works in five steps, the same for every tool:
//
//   - each line is cleaned and given a role and a template (line.go, scan.go), which the tables in
//     rows.go and words.go only sharpen;
//   - of a large log, only the lines that may matter are kept (sampler.go);
//   - lines that report trouble are grouped with what follows from them (context.go, job.go, block.go);
//   - every line gets a worth (rank.go, penalty.go, rankblock.go, rankrest.go, prints.go);
//   - the room is filled in order of worth, and the lines are shown in their own order (render.go).
package triage

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"math"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/shell"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

// Options describe one output and how it may be shortened.
type Options struct {
	Command  string
	Status   int
	SavedAt  string // where the whole output can be read; empty if nowhere
	Policy   policy.Bash
	Host     host.Profile
	Cut      bool // the output is only what the host left of a longer one
	Force    bool // it is a log, whatever the command, its length and the saving
	Numbered bool // start each line with its number and a tab, as Read does
	Outbound bool // the digest may go on to the cloud, so it is redacted in full
	MaxBytes int  // if not 0, a cap on the digest besides the policy's, which counts characters
	Picker   excerpt.Picker
}

// A Result is a digest, or the decision to make none.
type Result struct {
	Text       string // empty: leave the output alone
	Shown      []excerpt.Span
	Lines      int
	Rescued    bool   // it shows needed lines that the host would have cut
	Recognised bool   // the rules found the failure, or there is none
	Capped     bool   // needed lines did not fit
	Family     string // of the command: see [shell.Class]
}

const (
	// hugeLineBytes times Policy.MinLines is the size past which output of few lines is long all the same.
	hugeLineBytes = 150
	// fewTests is the most tests in a run whose prints count as asked for.
	fewTests = 8
)

// limit is the most characters in a digest: the policy's cap, within what the host shows whole.
func (o Options) limit() int {
	return min(cmp.Or(max(0, o.Policy.MaxChars), policy.Default().Bash.MaxChars), o.hostRoom())
}

// hostRoom is the most bytes in a digest, since whether the host cuts a text is judged by its bytes.
func (o Options) hostRoom() int {
	const margin = 100
	return min(max(0, o.Host.Cut(o.Status).Whole-margin), cmp.Or(o.MaxBytes, math.MaxInt))
}

// cuts reports whether the host would leave out part of an output of this size.
func (o Options) cuts(size int64) bool { return o.Cut || o.Host.Cut(o.Status).Cuts(size) }

// TooShort reports whether an output is left alone under a policy, whatever its command and its host.
func TooShort(src *io.SectionReader, p policy.Bash) bool {
	const fitsAnyHost = 1000
	switch size := src.Size(); {
	case size > fitsAnyHost:
		return false
	case size < int64(p.MinChars) && len(p.Always) == 0:
		return true
	case size > int64(p.MinLines)*hugeLineBytes:
		return false
	}
	text := make([]byte, src.Size())
	n, _ := src.ReadAt(text, 0) // what cannot be read cannot be digested
	return bytes.Count(bytes.TrimSuffix(text[:n], []byte("\n")), []byte("\n")) < p.MinLines
}

// NotWorthIt reports whether an output of this size is left alone because the host shows it whole and
// it is short. It reads nothing.
func (o Options) NotWorthIt(size int64) bool {
	return size < int64(o.Policy.MinChars) && !o.cuts(size) && !o.insists()
}

// insists reports whether the user has said that the output is a log.
func (o Options) insists() bool { return o.Force || shell.Matches(o.Command, o.Policy.Always) }

// Digest decides whether to shorten an output, and does so.
func Digest(ctx context.Context, src io.ReaderAt, size int64, o Options) (Result, error) {
	class, wanted := o.classify()
	cut := o.cuts(size)
	if !wanted || size == 0 || o.NotWorthIt(size) || isDigest(src, size, o) {
		return Result{}, nil
	}
	if result, err := indexed(ctx, src, size, class, o); err != nil || result.Text != "" {
		return result, err
	}
	switch {
	case class.Kind == shell.Data && cut && o.Status == 0:
		g, err := readEnds(ctx, src, size, o)
		if err != nil {
			return Result{}, err
		}
		return preview(g, class, o), nil
	case !cut && (class.Bounded || class.Kind != shell.Log && class.Kind != shell.Unknown), size <= int64(o.Policy.MinLines) && !o.Force:
		return Result{}, nil
	}
	g, err := readLog(ctx, src, size, o)
	if err != nil || g.total == 0 || !o.Force && !cut && g.total <= o.Policy.MinLines && size <= int64(o.Policy.MinLines)*hugeLineBytes {
		return Result{}, err
	}
	return digestLog(ctx, g, class, o), nil
}

// classify applies the policy to the command's class, and reports whether a digest is allowed.
func (o Options) classify() (shell.Class, bool) {
	class := shell.Classify(o.Command)
	if o.insists() {
		class.Kind, class.Bounded = shell.Log, false
	}
	return class, o.Force || o.Policy.Enabled && !class.Off && !shell.Matches(o.Command, o.Policy.Never)
}

// isDigest reports whether the output is a digest already. One followed by much more is not.
func isDigest(src io.ReaderAt, size int64, o Options) bool {
	start := make([]byte, min(size, 64))
	n, _ := src.ReadAt(start, 0) // a failure shows again when the lines are read
	return bytes.HasPrefix(start[:n], []byte(excerpt.Header)) && !o.cuts(size)
}

// request says what the command asks to see of a log.
func (o Options) request(g *log, class shell.Class) request {
	req := request{
		failed: o.Status != 0, fetched: class.Kind == shell.Fetched, tables: class.Tables,
		others: class.Kind == shell.Unknown && o.Status == 0 && !o.cuts(g.size),
		whole:  class.Measures || (class.Prints || class.Uncaptured) && g.ranFewTests(),
	}
	switch {
	case class.Prints && req.failed:
		req.printRoom = o.limit() * 5 / 8
	case class.Prints:
		req.printRoom = o.limit()
	case class.Uncaptured || g.roles[passed] > fewTests && !req.fetched: // verbose, though not by a flag
		req.printRoom = unaskedPrints
	}
	return req
}

func digestLog(ctx context.Context, g *log, class shell.Class, o Options) Result {
	cut := o.cuts(g.size)
	r := rank(g, o.request(g, class))
	switch {
	case class.Kind == shell.Log || class.Kind == shell.Fetched || class.Kind == shell.Unknown && r.readsAsLog(o.Status != 0):
	case !cut:
		return Result{}
	case class.Kind == shell.Unknown && o.Status == 0 && r.best > reported:
		return preview(g, class, o)
	default:
		r.rankData(class.Kind != shell.Unknown)
	}
	p := newPage(g, o)
	reserved := len(header(r, g.total, r.unshownPrints(p), true, o))
	room := o.limit() - reserved
	ample := room
	if !o.Force && !cut {
		ample = int(g.size*2/3) - reserved
	}
	if p.fill(r, room, ample); p.capped {
		p = newPage(g, o)
		p.tight = true
		p.fill(r, room, ample)
	}
	head := func() string { return header(r, len(p.shown), r.unshownPrints(p), p.capped, o) }
	savesEnough := int64(p.used+len(head()))*3 <= g.size*2
	if !o.Force && !cut && (p.tight && (r.whole || r.tables || r.others) || !savesEnough) || len(p.shown) == 0 {
		return Result{}
	}
	if o.Picker != nil {
		p.addPicks(ctx, r, o, min(room, ample))
	}
	text, spans := p.render(head())
	return Result{
		Text: text, Shown: spans, Lines: g.total,
		Rescued: cut && p.rescues(r, o), Recognised: r.recognised(), Capped: p.capped, Family: class.Family,
	}
}

// rescues reports whether an essential line on the page is outside what the host shows of long output.
func (p *page) rescues(r *ranking, o Options) bool {
	head, tail, end := o.Host.Cut(o.Status).Visible(p.size)
	var offset int64
	for i := range p.lines {
		offset += int64(len(p.lines[i].text)) + 1
		visible := offset <= head || offset > tail && offset <= end
		if _, ok := p.shown[i]; ok && !visible && r.failed && r.worths[i] >= summary {
			return true
		}
	}
	return false
}

// header says what the digest leaves out. It never gives a verdict of its own.
func header(r *ranking, shown, folded int, capped bool, o Options) string {
	text := excerpt.Header + " " + txt.Count(shown) + " of " + txt.Count(r.total) + " lines"
	if r.ends {
		text += ", chosen from the first and last " + txt.Count(endBytes>>20) + " MB only"
	}
	if r.margins {
		text += ", without their times"
	}
	text += "."
	if !r.recognised() {
		text += " No error was recognised: these are the rare lines and the end."
	}
	if r.repeats > 0 && r.failed {
		text += " " + txt.Count(r.repeats) + " more failures repeat a message shown here."
	}
	if folded > 0 {
		text += " Folded " + txt.Count(folded) + " of the lines that tests printed."
	}
	if capped {
		text += " Capped at " + txt.Count(o.limit()) + " characters: more lines matter than fit."
	}
	return text + savedNote(o) + "\n"
}

func savedNote(o Options) string {
	if o.SavedAt == "" {
		return ""
	}
	return " Full output: " + o.SavedAt
}
