// Package opencode is the adapter for OpenCode, as observed on 1.19.5. The host loads plugin.js,
// which starts spillway-hook for each event.
package opencode

import (
	"context"
	_ "embed" // for the plugin
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/host/guest"
	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

// Name is the host's name in --host and the ledger, and PluginFile that of the installed [Plugin].
const (
	Name       = "opencode"
	PluginFile = "spillway.js"
)

// Plugin is the plugin's source, before install has named the programs in it.
//
//go:embed plugin.js
var Plugin string

func userDir(getenv func(string) string, variable, underHome string) string {
	if dir := getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, Name)
	}
	if home := settings.Home(getenv); home != "" {
		return filepath.Join(home, underHome, Name)
	}
	return ""
}

// Folder holds the user's settings. It is "" with no home.
func Folder(getenv func(string) string) string { return userDir(getenv, "XDG_CONFIG_HOME", ".config") }

// Root is among the host's own saved output, which it reads with no prompt.
func Root(getenv func(string) string) string {
	return filepath.Join(userDir(getenv, "XDG_DATA_HOME", ".local/share"), "tool-output", "spillway-hook")
}

// Profile is what the host shows by default, of an output with under 2,000 lines.
func Profile() host.Profile {
	const limit = 50 << 10
	cut := host.Cut{Whole: limit, Tail: limit}
	return host.Profile{
		Name: "OpenCode", Success: cut, Failure: cut, NoteChars: 9_500, ReadBytes: limit, ReadChars: limit,
		RangeWords: "offset and limit", WholeWords: "to its end", OffWords: "end it with the comment # SPILLWAY=off",
	}
}

// Trial makes up the event after a command that failed.
func Trial(dir, command, log string) (event, payload string) {
	return "after", fmt.Sprintf(`{"sessionID":"doctor","directory":%s,"tool":"bash","args":{"command":%s},"result":{"output":%s,"metadata":{"exit":1}}}`,
		jsonfile.Quote(dir), jsonfile.Quote(command), jsonfile.Quote(log))
}

type adapter struct {
	*guest.Adapter
	getenv       func(string) string
	event        gjson.Result
	dir, session string
}

type reply struct {
	Replace *string `json:"replace,omitempty"`
	Deny    string  `json:"deny,omitempty"`
	Note    string  `json:"note,omitempty"`
	Notice  string  `json:"notice,omitempty"`
}

// Serve handles the named event on standard input. Whatever it returns, the tool call should go on.
func Serve(ctx context.Context, p hooks.Process, name string) error {
	if !filepath.IsAbs(Root(p.Getenv)) {
		return errors.New("there is no home folder; set HOME or XDG_DATA_HOME")
	}
	event, unreadable := guest.ReadEvent(p.Stdin)
	a := adapter{getenv: p.Getenv, event: event, dir: event.Get("directory").Str, session: event.Get("sessionID").Str}
	a.Adapter = guest.Open(p, Root(p.Getenv), a.dir, a.session)
	a.Shows, a.Steps = Profile(), sync.OnceValue(a.history)
	a.Neighbours = func() []guest.Neighbour { return neighboursIn(event.Get("plugins")) }
	return a.Serve(Name+" "+name, "", func() (host.Decision, error) {
		if unreadable != nil {
			return host.Decision{}, unreadable
		}
		return a.decide(ctx, name)
	}, func(d host.Decision) error {
		return json.NewEncoder(p.Stdout).Encode(reply{d.Replace, d.Deny, d.Note, d.Notice})
	})
}

func (a adapter) decide(ctx context.Context, name string) (host.Decision, error) {
	tool, args := a.event.Get("tool").Str, a.event.Get("args")
	call := host.Call{Phase: host.Before, ID: a.event.Get("callID").Str}
	switch tool {
	case "bash":
		call.Kind, call.Command = host.Run, guest.Command(args)
	case "write":
		call.Kind, call.File.Path = host.Write, disk.From(a.dir, args.Get("filePath").Str)
	}
	switch {
	case name == "start" && policy.Off(a.getenv):
		return host.Decision{}, a.recordPlugins()
	case name == "start":
		d, err := a.Begin(ctx, a.getenv("OPENCODE_PID"))
		return d, errors.Join(err, a.recordPlugins())
	case tool == "mcp":
		return host.Decision{}, a.recordRules(name == "before")
	case policy.Off(a.getenv):
	case name == "before":
		return a.Handle(ctx, call)
	case tool == "bash":
		return a.afterCommand(ctx, call)
	case tool == "read":
		return a.afterRead(ctx, call.ID, args)
	}
	return host.Decision{}, nil
}

// afterCommand leaves alone a command that was stopped, whose result ends with the host's reason.
func (a adapter) afterCommand(ctx context.Context, call host.Call) (host.Decision, error) {
	text, about := a.event.Get("result.output").Str, a.event.Get("result.metadata")
	c := &call.Command
	c.Status, c.Chars = int(about.Get("exit").Int()), utf8.RuneCountInString(text)
	switch path := about.Get("outputPath").Str; {
	case about.Get("exit").Type != gjson.Number:
	case path == "":
		c.Output = guest.Output(text)
		a.Shows.Success.Whole = max(a.Shows.Success.Whole, len(text)) // the user can raise it
	default:
		const limit = 256 << 20
		_, tail, found := strings.Cut(text, path+"\n\n")
		if kept, err := disk.Read(path, limit); found && err == nil {
			c.Output = guest.Output(joined(string(kept), tail))
			// The tail is what fits both limits, and at times only the last line.
			a.Shows.Success = host.Cut{Whole: min(a.Shows.Success.Whole, int(c.Output.Size())-1), Tail: len(tail)}
		}
	}
	a.Shows.Failure = a.Shows.Success
	return a.Finish(ctx, call, guest.Result{Text: text, Trailer: fmt.Sprintf("\n%s The command ended with exit code %d.", excerpt.Header, c.Status)})
}

// joined completes the host's copy of an output with the tail that it shows. On a busy machine
// the copy can stop short.
func joined(kept, tail string) string {
	if strings.HasSuffix(kept, tail) {
		return kept
	}
	if at := strings.LastIndex(kept, txt.Prefix(tail, 200)); at >= 0 && strings.HasPrefix(tail, kept[at:]) {
		return kept[:at] + tail
	}
	return kept + "\n" + excerpt.Header + " warning: OpenCode may have dropped lines here.\n" + tail
}

func (a adapter) afterRead(ctx context.Context, id string, args gjson.Result) (host.Decision, error) {
	text, got := a.event.Get("result.output").Str, a.event.Get("result.metadata.display")
	if got.Get("type").Str != "file" {
		return host.Decision{}, nil
	}
	span := excerpt.Span{First: int(got.Get("lineStart").Int()), Last: int(got.Get("lineEnd").Int())}
	file := host.File{
		Path: got.Get("path").Str, Range: args.Get("offset").String() + args.Get("limit").String(),
		Got: &host.Lines{Span: span, Text: got.Get("text").Str, Total: int(got.Get("totalLines").Int())},
	}
	r := guest.Result{Text: text, Partial: got.Get("truncated").Bool()}
	if r.Partial { // it also stops at 2,000 lines, and its total is then only as far as it has counted
		a.Shows.ReadBytes, file.Got.Total = int64(len(file.Got.Text)), 0
	}
	_, r.Trailer, _ = strings.Cut(text, "\n</content>") // the instructions of the file's folders; the file's own lines are numbered
	return a.Finish(ctx, host.Call{Kind: host.Read, ID: id, File: file}, r)
}

func (a adapter) history() (steps []conversation.Step) {
	for _, part := range a.event.Get("history").Array() {
		s := conversation.Step{Kind: conversation.Said, Text: part.Get("text").Str}
		if tool, status := part.Get("tool").Str, part.Get("status").Str; tool != "" {
			s = guest.Step(part.Get("callID").Str, tool, part.Get("input"), a.dir)
			s.Done, s.Failed, s.Result = status == "completed" || status == "error", status == "error" || part.Get("exit").Int() != 0, part.Get("output").Str
		} else if part.Get("role").Str == "user" {
			s.Kind = conversation.Prompt
		}
		steps = append(steps, s)
	}
	return steps
}
