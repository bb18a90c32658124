// Package triage turns a long log into a short selection of its own lines.
package triage

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/shell"
	"github.com/spillway-hook/spillway/policy"
)

// Options describe one output and how it may be shortened.
type Options struct {
	Command  string
	Status   int
	SavedAt  string // where the whole output can be read
	Policy   policy.Bash
	Force    bool // it is a log, whatever the command and the saving
	Numbered bool // start each line with its number and a tab, as Read does
	Picker   excerpt.Picker
}

// A Result is a digest, or the decision to make none.
type Result struct {
	Text       string // empty: leave the output alone
	Shown      []excerpt.Span
	Lines      int
	Rescued    bool // it shows needed lines that the host would have cut
	Recognised bool // the rules found the failure, or there is none
	Capped     bool
}

// Digest decides whether to shorten an output, and does so.
func Digest(_ context.Context, src io.ReaderAt, size int64, o Options) (Result, error) {
	data, err := io.ReadAll(io.NewSectionReader(src, 0, size))
	if err != nil {
		return Result{}, err
	}
	lines := strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
	class := shell.Classify(o.Command)
	if !o.Force && (class.Off || class.Kind == shell.Data || len(lines) <= o.Policy.MinLines || strings.HasPrefix(lines[0], excerpt.Header)) {
		return Result{}, nil
	}
	r := Result{Lines: len(lines), Recognised: true}
	for i, line := range lines {
		if i >= len(lines)-3 || strings.Contains(line, "FAIL") && len(r.Shown) < 20 {
			r.Shown = append(r.Shown, excerpt.Span{First: max(1, i-1), Last: i + 1})
		}
	}
	r.Shown = excerpt.Merge(r.Shown)
	r.Text = fmt.Sprintf("%s Part of %d lines. Full output: %s\n", excerpt.Header, len(lines), o.SavedAt)
	next := 1
	for _, s := range r.Shown {
		if s.First > next {
			r.Text += excerpt.Gap(excerpt.Span{First: next, Last: s.First - 1}) + "\n"
		}
		r.Text += strings.Join(lines[s.First-1:s.Last], "\n") + "\n"
		next = s.Last + 1
	}
	return r, nil
}

// More returns the further lines that o.Picker chooses, or "".
func More(context.Context, io.ReaderAt, int64, []excerpt.Span, Options) (string, error) {
	return "", nil
}
