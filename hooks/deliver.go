package hooks

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/triage"
	"github.com/spillway-hook/spillway/internal/excerpt/view"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/state"
)

// deliver adds the excerpt that follows the head of a limited Read.
func (h *handler) deliver(ctx context.Context, name string, mark state.Mark) error {
	if h.Host.Masked(h.Call) {
		return nil // the note that went with the limit says how to go on
	}
	f, err := h.Files.Open(h.File.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	got := cmp.Or(h.File.Got, &host.Lines{Span: excerpt.Span{First: 1}})
	head, shown, err := h.excerpt(ctx, f, mark, *got)
	if err != nil {
		return err
	}
	switch profile := h.Host.Profile(); {
	case h.File.Got == nil: // the host refused even the head, as it does one enormous line
		if head.First > 1 {
			shown = nil
			h.AddNote(excerpt.Header + " Lines " + head.String() + " could not be shown; Read them with " + profile.RangeWords + ".")
		}
	case head.Text != got.Text || head.First != got.First:
		h.Replace, h.FirstLine, got = &head.Text, head.First, &head
	}
	h.saved(ledger.Saving{
		Kind: mark.Kind, Family: strings.ToLower(filepath.Ext(name)), Source: f.Size(),
		Host: h.Host.Profile().ReadShown(f.Size(), head.Total), Shown: chars(LimitNote) + got.Chars() + chars(h.Note),
		Copy: h.keepShown(f, *got), File: state.Hash(name),
	})
	return h.State.Update(h.Agent, func(a *state.Agent) {
		if mark, ok := a.Marks[name]; ok {
			mark.See(shown...)
			mark.Lines = head.Total
			a.Marks[name] = mark
		}
		made(a, mark.Kind)
	})
}

// excerpt puts the excerpt in the note. It returns the lines that the Read's own result is to hold,
// and all that the model gets in full.
func (h *handler) excerpt(ctx context.Context, f File, mark state.Mark, got host.Lines) (head host.Lines, shown []excerpt.Span, err error) {
	switch mark.Kind {
	case ledger.Log:
		result, err := h.digestFile(ctx, f, h.Picker())
		h.Note, got.Total = result.Text, result.Lines
		return h.shortHead(f, got), result.Shown, err
	case ledger.Transcript:
		h.Note = h.Host.Compact(whole(f.SectionReader), h.Host.Profile().NoteChars)
		return h.shortHead(f, got), nil, nil
	}
	if f.Size() > view.MaxFileBytes {
		return got, nil, fmt.Errorf("%s grew too large for a view while it was read", h.File.Path)
	}
	request := h.viewRequest(f)
	request.Picker = h.Picker()
	v := view.View(ctx, request, view.Plan{Head: mark.Head})
	if h.Note, got.Total = v.Text, v.Lines; v.Replace {
		got.Span, got.Text = v.Slice, v.Content
	}
	return got, v.Shown, nil
}

func (h *handler) viewRequest(f File) view.Request {
	p := h.Policy()
	return view.Request{Path: h.File.Path, Project: p.Project, Source: f.start(f.Size()), History: h.Host.History, Policy: p.Read, Host: h.Host.Profile()}
}

// digestFile triages a log file, or the output of a finished task as its command's.
func (h *handler) digestFile(ctx context.Context, f File, picker excerpt.Picker) (triage.Result, error) {
	o := triage.Options{SavedAt: h.File.Path, Policy: h.Policy().Bash, Host: h.Host.Profile(), Force: true, Numbered: true, Picker: picker}
	o.Policy.MaxChars = min(o.Policy.MaxChars, o.Host.NoteChars)
	if task := h.File.Task; task != nil {
		o.Command, o.Status, o.Force = task.Command, task.Status, task.Command == ""
	}
	return triage.Digest(ctx, f, f.Size(), o)
}

// shortHead cuts and redacts the one line that leads a log or a transcript.
func (h *handler) shortHead(f File, head host.Lines) host.Lines {
	const width = 200
	spared := triage.Options{Host: h.Host.Profile(), Numbered: true}.Spared(f, f.Size())
	head.Text = excerpt.Clip(secrets.RedactLog(head.Text, spared), width)
	return head
}
