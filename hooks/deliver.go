package hooks

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/scout"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/session"
	"github.com/spillway-hook/spillway/internal/transcript"
	"github.com/spillway-hook/spillway/internal/triage"
)

// deliver adds the excerpt that follows the head of a limited Read.
func (g Engine) deliver(ctx context.Context, e Event, name string, kind ledger.Kind) (Decision, error) {
	if g.World.Masked("Read", e.path()) {
		return Decision{}, nil // the note that went with the limit says how to go on
	}
	f, err := g.World.Open(e.path())
	if err != nil {
		return Decision{}, err
	}
	defer f.Close()
	d, lines, err := g.excerptOf(ctx, e, f, kind)
	if err != nil {
		return Decision{}, err
	}
	_, head := linesRead(e)
	switch {
	case g.FixedResults || !e.Response.Get("file.content").Exists():
		// The result cannot be replaced: the host is old, refused the head, or says that the model has it.
		if d.Output != nil && d.StartLine > 1 {
			d.Shown = nil
			d.Context += "\n" + excerpt.Header + " Lines " + spanOf(*d.Output, d.StartLine).String() + " could not be shown; Read them with offset and limit."
		}
		d.Output = nil
	case d.Output != nil:
		head = numberedChars(*d.Output, spanOf(*d.Output, d.StartLine))
	}
	d.saved(ledger.Saving{
		Kind: kind, Family: strings.ToLower(filepath.Ext(name)), Source: f.Size(),
		Host: g.World.Limits().ReadShown(f.Size(), lines), Shown: chars(limitNote) + head + chars(d.Context),
	})
	err = g.Session.Update(e.AgentID, func(a *session.Agent) {
		if mark, ok := a.Marks[name]; ok {
			mark.Seen, mark.Lines = excerpt.Merge(append(mark.Seen, d.Shown...)), lines
			a.Marks[name] = mark
		}
		made(a, kind)
	})
	return d, err
}

// excerptOf makes the excerpt, and returns the number of lines in the file with it.
func (g Engine) excerptOf(ctx context.Context, e Event, f File, kind ledger.Kind) (Decision, int, error) {
	switch kind {
	case ledger.Log:
		result, err := g.digestFile(ctx, e, f, g.World.Picker())
		return Decision{Output: g.shortHead(e, f), StartLine: 1, Context: result.Text, Shown: result.Shown}, result.Lines, err
	case ledger.Transcript:
		text := transcript.Compact(io.NewSectionReader(f, 0, f.Size()), host.ContextChars)
		return Decision{Output: g.shortHead(e, f), StartLine: 1, Context: text}, int(e.Response.Get("file.totalLines").Int()), nil
	}
	if f.Size() > scout.MaxFileBytes {
		return Decision{}, 0, fmt.Errorf("%s grew too large for a view while it was read", e.path())
	}
	request := g.viewRequest(e, readAt(f, 0, f.Size()))
	request.Records, request.Picker = g.World.Records(), g.World.Picker()
	view := scout.View(ctx, request, scout.Plan{Head: int(e.Input.Get("limit").Int())})
	d := Decision{Context: view.Text, Shown: view.Shown}
	if view.Replace {
		d.Output, d.StartLine = &view.Content, view.Slice.First
	}
	return d, view.Lines, nil
}

// digestFile triages a log file, or the output of a finished task as its command's.
func (g Engine) digestFile(ctx context.Context, e Event, f File, picker excerpt.Picker) (triage.Result, error) {
	options := triage.Options{SavedAt: e.path(), Policy: g.Policy.Bash, Limits: g.World.Limits(), Force: true, Numbered: true, Picker: picker}
	options.Policy.MaxChars = min(options.Policy.MaxChars, host.ContextChars)
	if task := taskOf(e.path()); task != "" {
		command, known := g.Session.Task(task)
		options.Command, options.Force = command, !known
		options.Status, _ = exitTrailer(f)
	}
	return triage.Digest(ctx, f, f.Size(), options)
}

// shortHead returns the one line that leads a log or a transcript, if it needs cutting or redacting.
func (g Engine) shortHead(e Event, f File) *string {
	const width = 200
	line := e.Response.Get("file.content").Str
	text := excerpt.Clip(secrets.RedactLog(line, triage.Options{Limits: g.World.Limits(), Numbered: true}.Spared(f, f.Size())), width)
	if text == line {
		return nil
	}
	return &text
}

func spanOf(content string, first int) excerpt.Span {
	return excerpt.Span{First: first, Last: first + strings.Count(content, "\n")}
}

// numberedChars is the size of some lines once the host has put a number and a tab before each.
func numberedChars(content string, lines excerpt.Span) int {
	return chars(content) + lines.Len()*(len(strconv.Itoa(lines.Last))+1)
}
