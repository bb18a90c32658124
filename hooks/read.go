package hooks

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/outline"
	"github.com/spillway-hook/spillway/internal/scout"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/session"
	"github.com/spillway-hook/spillway/internal/spool"
	"github.com/spillway-hook/spillway/internal/transcript"
)

// limitNote goes out before the permission check, so it says nothing of the file.
const limitNote = excerpt.Header + " This Read is limited to part of the file. If no view follows, repeat it for the whole file."

// wholeRead reports whether a Read asks for no particular part.
func wholeRead(e Event) bool {
	given := func(name string) bool { return e.Input.Get(name).Type != gjson.Null }
	return !given("offset") && !given("limit") && !given("pages")
}

// beforeRead limits a whole Read of a large file to its head. The mark comes first: it guards
// Write even if the event that adds the view never does.
func (g Engine) beforeRead(ctx context.Context, e Event) (Decision, error) {
	path := e.path()
	task := taskOf(path)
	if task == "" && !wholeRead(e) || spool.IsCopy(path) || filepath.Base(filepath.Dir(path)) == "tool-results" {
		return Decision{}, nil
	}
	f, err := g.World.Open(path)
	if err != nil {
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, disk.ErrNotRegular) {
			err = nil // the host will say so
		}
		return Decision{}, err
	}
	defer f.Close()
	if task != "" && g.running(task, f) {
		return g.poll(e, task, f.Size())
	}
	if f.Size() < int64(g.Policy.Read.MinBytes) && len(g.Policy.Read.Always) == 0 || !wholeRead(e) || e.Input.Get("allow_large").Bool() ||
		e.AgentID != "" && slices.Contains(g.Policy.Read.ExemptAgents, e.AgentType) || !g.may("Read", path) {
		return Decision{}, nil
	}
	name, _ := g.World.Resolve(path)
	agent := g.Session.Agent(e.AgentID)
	if _, seen := agent.Marks[name]; seen || secrets.IsSecretFile(name) {
		return Decision{}, nil
	}
	kind, head := g.plan(ctx, e, f)
	if head == 0 || agent.Tallies[kind].Off && f.Size() <= host.ReadBytes {
		return Decision{}, nil
	}
	var d Decision
	err = g.Session.Update(e.AgentID, func(a *session.Agent) {
		if _, seen := a.Marks[name]; !seen {
			a.Marks[name] = session.Mark{Kind: kind, Use: e.UseID}
			d = Decision{Limit: head, Context: limitNote}
		}
	})
	if err != nil {
		return Decision{}, err
	}
	return d, nil
}

// plan returns what a file becomes and how many lines lead it; 0 leaves it alone.
func (g Engine) plan(ctx context.Context, e Event, f File) (kind ledger.Kind, head int) {
	start := readAt(f, 0, max(outline.HeadSize, transcript.HeadBytes))
	request := g.viewRequest(e, start)
	if reason := scout.Decide(request).Reason; reason == scout.Never || reason == scout.Secret {
		return "", 0
	}
	large := f.Size() >= int64(g.Policy.Read.MinBytes)
	text, _ := disk.Decode(start)
	switch {
	case large && transcript.IsRaw(start):
		return ledger.Transcript, 1
	case taskOf(request.Path) != "":
		if result, err := g.digestFile(ctx, e, f, nil); !large || err != nil || result.Text == "" {
			return "", 0
		}
		return ledger.Log, 1
	case large && outline.Classify(request.Path, text) == outline.Log:
		return ledger.Log, 1
	case f.Size() > scout.MaxFileBytes:
		return "", 0
	}
	request.Source = readAt(f, 0, f.Size())
	if scout.Decide(request).Head == 0 {
		return "", 0 // whatever the conversation says
	}
	request.Records = g.World.Records()
	return ledger.View, scout.Decide(request).Head
}

func (g Engine) viewRequest(e Event, source []byte) scout.Request {
	return scout.Request{Path: e.path(), Project: g.Project, Source: source, Policy: g.Policy.Read, Limits: g.World.Limits()}
}

// afterRead completes a limited Read, or accounts for one that fetches what an excerpt left out.
func (g Engine) afterRead(ctx context.Context, e Event) (Decision, error) {
	var d Decision
	name, mark, marked := g.markOf(e)
	if !spool.IsCopy(e.path()) && (!marked || mark.Whole) {
		return d, nil
	}
	if first, err := g.claim(e); !first {
		return d, err
	}
	if marked && limitedBy(e, mark) {
		return g.deliver(ctx, e, name, mark.Kind)
	}
	got, shown := linesRead(e)
	if !marked {
		d.fetched(ledger.Fetch{Kind: ledger.Digest, Chars: shown})
		return d, nil
	}
	d.fetched(ledger.Fetch{Kind: mark.Kind, Chars: shown, Whole: wholeRead(e)})
	err := g.Session.Update(e.AgentID, func(a *session.Agent) {
		mark := a.Marks[name]
		mark.Seen = excerpt.Merge(append(mark.Seen, got))
		if total := int(e.Response.Get("file.totalLines").Int()); mark.Lines == 0 {
			mark.Lines = total
		}
		mark.Whole = wholeRead(e) || mark.Lines > 0 && excerpt.Covers(mark.Seen, excerpt.Span{First: 1, Last: mark.Lines})
		a.Marks[name] = mark
		if wholeRead(e) {
			g.undone(&d, a, mark.Kind)
		}
	})
	return d, err
}

// afterFailedRead handles a limited Read whose head the host refused, as it does one enormous
// line. The event proves that the Read was allowed, so the excerpt can still follow.
func (g Engine) afterFailedRead(ctx context.Context, e Event) (Decision, error) {
	name, mark, marked := g.markOf(e)
	if !marked || !limitedBy(e, mark) || e.Interrupted {
		return Decision{}, nil
	}
	if first, err := g.claim(e); !first {
		return Decision{}, err
	}
	return g.deliver(ctx, e, name, mark.Kind)
}

func (g Engine) markOf(e Event) (name string, mark session.Mark, ok bool) {
	marks := g.Session.Agent(e.AgentID).Marks
	if len(marks) == 0 {
		return "", mark, false
	}
	name, _ = g.World.Resolve(e.path())
	mark, ok = marks[name]
	return name, mark, ok
}

// limitedBy reports whether e is the Read that left the mark. Another hook's change to the input
// can win over the limit, and then the model has the whole file.
func limitedBy(e Event, mark session.Mark) bool {
	return mark.Use == e.UseID && mark.Lines == 0 && !wholeRead(e)
}

// linesRead returns the lines in a Read's result, and how many characters they take when numbered.
func linesRead(e Event) (excerpt.Span, int) { return linesOf(e.Response.Get("file")) }

func linesOf(file gjson.Result) (excerpt.Span, int) {
	first := max(1, int(file.Get("startLine").Int()))
	got := excerpt.Span{First: first, Last: first + int(file.Get("numLines").Int()) - 1}
	return got, numberedChars(file.Get("content").Str, got)
}
