package hooks

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/excerpt/view"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/state/saved"
)

// LimitNote goes out before the permission check, so it says nothing of the file.
const LimitNote = excerpt.Header + " This Read is limited to part of the file. If no view follows, repeat it for the whole file."

// beforeRead limits a whole Read of a large file to its head. The mark comes first: it guards
// Write even if the event that adds the excerpt never comes.
func (h *handler) beforeRead(ctx context.Context) error {
	polling := h.File.Task != nil && h.File.Task.Running
	if !polling && (h.File.Range != "" || h.File.Off || saved.IsCopy(h.File.Path)) {
		return nil
	}
	f, err := h.Files.Open(h.File.Path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, disk.ErrNotRegular) {
		return nil // the host will say so
	} else if err != nil {
		return err
	}
	defer f.Close()
	if polling {
		return h.poll(f.Size())
	}
	p := h.Policy()
	small := f.Size() < int64(p.Read.MinBytes) && len(p.Read.Always) == 0
	exempt := h.Agent != "" && slices.Contains(p.Read.ExemptAgents, h.AgentType)
	if small || exempt || view.Excluded(h.File.Path, p.Project, p.Read) || !h.May(h.Call) {
		return nil
	}
	name := h.Files.Name(h.File.Path)
	if _, seen := h.agent().Marks[name]; seen || secrets.IsSecretFile(name) {
		return nil
	}
	mark := h.plan(ctx, f)
	if mark.Head == 0 || h.agent().Tallies[mark.Kind].Off && f.Size() <= h.Host.Profile().ReadBytes {
		return nil
	}
	first := false
	err = h.State.Update(h.Agent, func(a *state.Agent) {
		if _, seen := a.Marks[name]; !seen {
			a.Marks[name], first = mark, true
		}
	})
	if first && err == nil {
		h.Limit, h.Note = mark.Head, LimitNote
	}
	return err
}

// plan goes by a file's content to say what it becomes. A mark with no Head leaves it alone.
func (h *handler) plan(ctx context.Context, f File) state.Mark {
	mark := state.Mark{Kind: ledger.Log, Use: h.ID, Head: 1}
	start := f.start(outline.HeadSize)
	large := f.Size() >= int64(h.Policy().Read.MinBytes)
	switch {
	case large && h.Host.IsTranscript(start):
		mark.Kind = ledger.Transcript
	case h.File.Task != nil:
		if result, err := h.digestFile(ctx, f, nil); !large || err != nil || result.Text == "" {
			mark.Head = 0
		}
	case large && outline.Classify(h.File.Path, start) == outline.Log:
	case f.Size() > view.MaxFileBytes:
		mark.Head = 0
	default:
		mark.Kind, mark.Head = ledger.View, view.Decide(h.viewRequest(f)).Head
	}
	return mark
}

// afterRead completes a limited Read, or counts one that fetches what an excerpt left out.
func (h *handler) afterRead(ctx context.Context) error {
	name, mark, marked := h.mark()
	all := h.File.Range == ""
	// Another hook's change to the input can win over the limit, and then the model has the whole file.
	limited := marked && mark.Use == h.ID && mark.Lines == 0 && !all
	fetches := !h.File.Failed && (marked && !mark.Whole || saved.IsCopy(h.File.Path))
	if !limited && !fetches {
		return nil
	}
	if first, err := h.claim(); !first {
		return err
	}
	if limited {
		return h.deliver(ctx, name, mark)
	}
	got := cmp.Or(h.File.Got, &host.Lines{Span: excerpt.Span{First: 1}})
	if !marked {
		h.fetched(ledger.Fetch{Kind: ledger.Digest, Chars: got.Chars()})
		return nil
	}
	h.fetched(ledger.Fetch{Kind: mark.Kind, Chars: got.Chars(), Whole: all, File: state.Hash(name)})
	return h.State.Update(h.Agent, func(a *state.Agent) {
		mark := a.Marks[name]
		mark.See(got.Span)
		mark.Lines = cmp.Or(mark.Lines, got.Total)
		mark.Whole = all || mark.SeenAll()
		if a.Marks[name] = mark; all {
			h.undone(a, mark.Kind)
		}
	})
}

// mark returns what the agent has seen of the call's file, if a Read of it was limited.
func (h *handler) mark() (name string, mark state.Mark, ok bool) {
	if len(h.agent().Marks) > 0 {
		name = h.Files.Name(h.File.Path)
		mark, ok = h.agent().Marks[name]
	}
	return name, mark, ok
}
