// Package guest is what the adapters share of hosts that let a hook replace any result, passing or
// failing. Nothing has to be done to such a host's call before it runs, so a fault costs it nothing.
package guest

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/state/saved"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

// maxEventBytes is the largest event that is read.
const maxEventBytes = 32 << 20

// An Adapter serves one event. It is the [hooks.Host] of its engine, once the host's own package
// has set the fields.
type Adapter struct {
	*hooks.Live
	Shows      host.Profile
	Steps      func() []conversation.Step
	Neighbours func() []Neighbour

	unconfirmed func() []Neighbour
}

// ReadEvent reads the JSON object on standard input.
func ReadEvent(stdin io.Reader) (gjson.Result, error) {
	data, err := io.ReadAll(io.LimitReader(stdin, maxEventBytes))
	if event := gjson.ParseBytes(data); err != nil || event.IsObject() && json.Valid(data) {
		return event, err
	}
	return gjson.Result{}, fmt.Errorf("the event is not a whole JSON object of at most %d MB", maxEventBytes>>20)
}

// Open makes the adapter for a conversation in dir, whose copies and state go under root. It reads nothing.
func Open(p hooks.Process, root, dir, session string) *Adapter {
	a := &Adapter{}
	project := sync.OnceValue(func() string { return policy.ProjectDir(p.Getenv, dir) })
	a.Live = hooks.Open(p, a, project, saved.Folder{Root: root, Project: "output", Session: state.FileName(session)})
	a.unconfirmed = sync.OnceValue(func() []Neighbour { return Unconfirmed(a.Neighbours(), state.ReadNotes(a.Policy().StateDir)) })
	return a
}

// Profile implements hooks.Host.
func (a *Adapter) Profile() host.Profile { return a.Shows }

// History implements hooks.Host.
func (a *Adapter) History() []conversation.Step { return a.Steps() }

// Masked implements hooks.Host.
func (a *Adapter) Masked(call host.Call) bool {
	return slices.ContainsFunc(a.unconfirmed(), func(n Neighbour) bool { return n.Masks && slices.Contains(n.Kinds, call.Kind) })
}

// IsTranscript implements hooks.Host. Such a file is a log like any other.
func (*Adapter) IsTranscript([]byte) bool { return false }

// Compact implements hooks.Host.
func (*Adapter) Compact(io.Reader, int) string { return "" }

// Begin opens a conversation, once for each occasion however often Spillway is registered.
func (a *Adapter) Begin(ctx context.Context, occasion string) (host.Decision, error) {
	if first, err := a.State.Claim("start-" + occasion); !first {
		return host.Decision{}, err
	}
	d, err := a.Start(ctx, host.Call{Phase: host.Start})
	if others := a.unconfirmed(); len(others) > 0 && a.Policy().Hooks.Enabled {
		d.Notice = others[0].String()
	}
	return d, err
}

// A Result is what the host is about to show of a call.
type Result struct {
	Text string
	// Trailer is the end of Text that is the host's own word, and follows an excerpt too.
	Trailer string
	// Partial is set when a Read of a whole file gave only its start.
	Partial bool
}

// Finish decides about a call that has ended. Replace, if set, is all of the new result.
func (a *Adapter) Finish(ctx context.Context, call host.Call, r Result) (d host.Decision, err error) {
	call.Phase = host.After
	if call.Kind == host.Read {
		d, err = a.read(ctx, call, r.Partial)
	} else {
		d, err = a.Handle(ctx, call)
	}
	if d.Replace == nil && d.Note == "" {
		return d, err
	}
	text := r.Text
	if d.Replace != nil {
		text = *d.Replace + r.Trailer
	}
	if d.Note != "" {
		text += "\n" + d.Note
	}
	d.Replace, d.Note = &text, ""
	for _, entry := range d.Entries {
		if s := entry.Saving; s != nil { // both are known here, and need no estimate
			s.Host, s.Shown = utf8.RuneCountInString(r.Text), utf8.RuneCountInString(text)
		}
	}
	return d, err
}

// read takes the engine through both phases of a Read that the host has allowed, and plays the
// host's part of reading only the head.
func (a *Adapter) read(ctx context.Context, call host.Call, partial bool) (host.Decision, error) {
	plan, errPlan := a.Handle(ctx, host.Call{Phase: host.Before, Kind: host.Read, ID: call.ID, File: host.File{Path: call.File.Path, Range: call.File.Range, Off: call.File.Off}})
	if plan.Limit == 0 {
		if partial {
			call.File.Range += "start"
		}
		d, err := a.Handle(ctx, call)
		return d, errors.Join(errPlan, err)
	}
	head, err := a.head(call.File.Path, plan.Limit)
	if err != nil {
		return host.Decision{}, err
	}
	call.File = host.File{Path: call.File.Path, Range: "head", Got: &head}
	d, err := a.Handle(ctx, call)
	if d.Note == "" {
		return host.Decision{}, err
	}
	if d.Replace != nil {
		head.First, head.Text = d.FirstLine, *d.Replace
	}
	d.Replace, d.Note = new(head.Numbered()+strings.TrimSuffix(d.Note, "\n")), ""
	return d, err
}

// head returns the first lines of a file, each as far as a host would show it.
func (a *Adapter) head(path string, count int) (host.Lines, error) {
	const width = 2000
	f, err := a.Files.Open(path)
	if err != nil {
		return host.Lines{}, err
	}
	defer f.Close()
	var lines []string
	scanner := bufio.NewScanner(txt.Reader(f))
	for scanner.Buffer(nil, maxEventBytes); len(lines) < count && scanner.Scan(); {
		lines = append(lines, excerpt.Clip(scanner.Text(), width))
	}
	return host.Lines{Span: excerpt.Span{First: 1, Last: len(lines)}, Text: strings.Join(lines, "\n")}, scanner.Err()
}

// Output is text as a command's output.
func Output(text string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
}

// Command reads the arguments of a shell tool.
func Command(args gjson.Result) host.Command {
	line := args.Get("command").Str
	return host.Command{Line: line, Off: strings.Contains(line+args.Get("description").Str, "SPILLWAY=off")}
}
