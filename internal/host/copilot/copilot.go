// Package copilot is the adapter for GitHub Copilot CLI, as observed on 1.0.102.
package copilot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/host/guest"
	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/policy"
)

// Name is the host's name in --host and the ledger.
const Name = "copilot"

// The events that Spillway is registered for.
const (
	Start  = "sessionStart"
	Before = "preToolUse"
	After  = "postToolUse"
)

const (
	wholeBytes   = 20 << 10
	previewChars = 500
)

// Folder holds the user's settings. It is "" with no home.
func Folder(getenv func(string) string) string {
	if home := settings.Home(getenv); getenv("COPILOT_HOME") == "" && home != "" {
		return filepath.Join(home, ".copilot")
	}
	return getenv("COPILOT_HOME")
}

func tempDir(getenv func(string) string) string { return cmp.Or(getenv("TMPDIR"), os.TempDir()) }

// Root is in the temp folder, which the host reads with no prompt.
func Root(getenv func(string) string) string {
	return filepath.Join(tempDir(getenv), "spillway-copilot-"+strconv.Itoa(os.Getuid()))
}

// Profile is what the host shows by default.
func Profile() host.Profile {
	cut := host.Cut{Whole: wholeBytes, Head: previewChars}
	return host.Profile{
		Name: "Copilot CLI", Success: cut, Failure: cut, NoteChars: 9_500, ReadBytes: wholeBytes, ReadChars: wholeBytes,
		RangeWords: "view_range", WholeWords: "with forceReadLargeFiles",
	}
}

// Trial makes up the event after a command that failed.
func Trial(dir, command, log string) (event, payload string) {
	return After, fmt.Sprintf(`{"sessionId":"doctor","cwd":%s,"toolName":"bash","toolArgs":{"command":%s},"toolResult":{"resultType":"success","textResultForLlm":%s}}`,
		jsonfile.Quote(dir), jsonfile.Quote(command), jsonfile.Quote(log+"<shellId: 0 completed with exit code 1>"))
}

type adapter struct {
	*guest.Adapter
	getenv       func(string) string
	event, args  gjson.Result
	dir, session string
}

type reply struct {
	Context string `json:"additionalContext,omitempty"`
	Result  result `json:"modifiedResult,omitzero"`
}

type result struct {
	Type string `json:"resultType"`
	Text string `json:"textResultForLlm"`
}

// Serve handles the named event on standard input. Whatever it returns, the tool call should go on.
func Serve(ctx context.Context, p hooks.Process, name string) error {
	event, unreadable := guest.ReadEvent(p.Stdin)
	a := adapter{getenv: p.Getenv, event: event, args: event.Get("toolArgs"), dir: event.Get("cwd").Str, session: event.Get("sessionId").Str}
	a.Adapter = guest.Open(p, Root(p.Getenv), a.dir, a.session)
	a.Shows, a.Steps = Profile(), sync.OnceValue(a.history)
	a.Neighbours = func() []guest.Neighbour { return Neighbours(p.Getenv, a.Policy().Project) }
	return a.Serve(Name+" "+name, "", func() (host.Decision, error) {
		if unreadable != nil || policy.Off(p.Getenv) {
			return host.Decision{}, unreadable
		}
		return a.decide(ctx, name)
	}, func(d host.Decision) error {
		r := reply{Context: d.Note}
		if d.Replace != nil {
			r.Result = result{"success", *d.Replace}
		} else if d.Note == "" {
			return nil
		}
		return json.NewEncoder(p.Stdout).Encode(r)
	})
}

// decide has no guard for the tool create, since the host refuses it for a file that exists.
func (a adapter) decide(ctx context.Context, name string) (host.Decision, error) {
	text := a.event.Get("toolResult.textResultForLlm").Str
	switch tool := a.event.Get("toolName").Str; {
	case name == Start:
		return a.Begin(ctx, a.moment())
	case name == Before && tool == "bash":
		call := host.Call{Phase: host.Before, Kind: host.Run, ID: a.moment(), Command: guest.Command(a.args)}
		err := a.rememberRun(call.Command.Line)
		d, errHandle := a.Handle(ctx, call)
		return d, errors.Join(err, errHandle)
	case name != After || a.event.Get("toolResult.resultType").Str != "success":
	case tool == "bash" || tool == "read_bash":
		return a.afterCommand(ctx, text)
	case tool == "view":
		return a.afterView(ctx, text)
	}
	return host.Decision{}, nil
}

// moment stands for the id that the host does not give. Each hook of one event gets the same.
func (a adapter) moment() string { return a.event.Get("timestamp").Raw + "-" + state.Hash(a.args.Raw) }

func (a adapter) afterView(ctx context.Context, text string) (host.Decision, error) {
	file := host.File{Path: a.args.Get("path").Str, Range: a.args.Get("view_range").Raw, Off: a.args.Get("forceReadLargeFiles").Bool()}
	if !filepath.IsAbs(file.Path) {
		return host.Decision{}, nil
	}
	content, _, partial := strings.Cut(text, "\n\n[Output truncated. Use view_range=")
	if file.Failed = strings.HasPrefix(text, "File too large to read at once ("); !file.Failed {
		first := max(1, int(a.args.Get("view_range.0").Int()))
		content = strings.TrimSuffix(content, "\n")
		file.Got = &host.Lines{Span: excerpt.Span{First: first, Last: first + strings.Count(content, "\n")}, Text: content}
	}
	return a.Finish(ctx, host.Call{Kind: host.Read, ID: a.moment(), File: file}, guest.Result{Text: text, Partial: partial})
}
