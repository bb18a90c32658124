// Package claude is the adapter for Claude Code. It turns that host's hook events into calls, and
// decisions into its replies.
//
// [Serve] handles an event. No hook can replace the output of a failing command, so [Trap] does
// that from the shell, by leave of a ticket; the event that follows picks up its receipt.
package claude

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/txt"
)

// The events that Spillway is registered for.
const (
	sessionStart       = "SessionStart"
	preToolUse         = "PreToolUse"
	postToolUse        = "PostToolUse"
	postToolUseFailure = "PostToolUseFailure"
)

const (
	// MaxEventBytes is the largest event that is read. A larger one is left alone.
	MaxEventBytes = 32 << 20
	// maxCommandBytes is the longest command line that is read, and the longest argument that Linux
	// passes to a shell.
	maxCommandBytes = 128 << 10
)

// An event is one message from the host. A field that it lacks is its zero value.
type event struct {
	name       string
	session    string
	transcript string // the main conversation's, even in a subagent
	dir        string
	agent      string // empty for the main agent
	agentType  string
	source     string // of SessionStart: startup, resume, clear, compact or fork
	model      string

	tool, use       string
	input, response gjson.Result
	failure         string // what the model is shown of one
	interrupted     bool
}

func readEvent(stdin io.Reader, getenv func(string) string) (event, error) {
	data, err := io.ReadAll(txt.Reader(io.LimitReader(stdin, MaxEventBytes+1)))
	payload := string(data)
	switch {
	case err != nil:
		return event{}, err
	case foreign(payload, getenv):
		return event{}, errForeign
	case len(payload) > MaxEventBytes:
		return event{}, fmt.Errorf("the event is over %d MB, so it was left alone", MaxEventBytes>>20)
	}
	return parseEvent(payload)
}

func parseEvent(payload string) (e event, err error) {
	root := gjson.Parse(payload)
	if !validJSON(payload) || !root.IsObject() {
		return e, errors.New("the event is not a whole JSON object")
	}
	for key, value := range root.ForEach {
		switch key.Str {
		case "hook_event_name":
			e.name = value.Str
		case "session_id":
			e.session = value.Str
		case "transcript_path":
			e.transcript = value.Str
		case "cwd":
			e.dir = value.Str
		case "agent_id":
			e.agent = value.Str
		case "agent_type":
			e.agentType = value.Str
		case "source":
			e.source = value.Str
		case "model":
			e.model = value.Str
		case "tool_name":
			e.tool = value.Str
		case "tool_use_id":
			e.use = value.Str
		case "tool_input":
			e.input = value
		case "tool_response":
			e.response = value
		case "error":
			e.failure = value.Str
		case "is_interrupt":
			e.interrupted = value.Bool()
		}
	}
	return e, nil
}

// validJSON prefers gjson's check, which is faster but recurses once for each bracket.
func validJSON(text string) bool {
	const safeDepth = 10_000
	if strings.Count(text, "[")+strings.Count(text, "{") < safeDepth {
		return gjson.Valid(text)
	}
	return json.Valid([]byte(text))
}

// call is what the event says by itself. A command's output and a task's state are added to it.
func (e event) call() host.Call {
	c := Decode(e.tool, e.input, e.response, e.dir)
	c.ID, c.Agent, c.AgentType = e.use, e.agent, e.agentType
	switch e.name {
	case sessionStart:
		c.Phase = host.Start
		c.Origin = map[string]host.Origin{"resume": host.Resumed, "fork": host.Resumed, "compact": host.Compacted, "clear": host.Cleared}[e.source]
	case preToolUse:
		c.Phase = host.Before
	case postToolUse:
		c.Phase = host.After
	case postToolUseFailure:
		if c.Phase, c.File.Failed = host.After, true; e.interrupted && c.Kind == host.Read {
			c.Kind = host.Other
		}
	default:
		c.Kind = host.Other
	}
	return c
}

// Decode reads a tool's input and its structured result, as an event or a transcript has them.
func Decode(tool string, input, response gjson.Result, dir string) (c host.Call) {
	switch tool {
	case settings.Bash, settings.PowerShell:
		// A prefix would change which permission rules match the command, so the description can ask too.
		c.Command = host.Command{Line: input.Get("command").Str, Off: strings.Contains(input.Get("description").Str, "SPILLWAY=off")}
		if len(c.Command.Line) <= maxCommandBytes {
			c.Kind = host.Run
		}
	case "Read":
		c.Kind, c.File = host.Read, host.File{Path: pathIn(input, dir), Got: linesIn(response)}
		c.File.Off = input.Get("allow_large").Bool() || filepath.Base(filepath.Dir(c.File.Path)) == "tool-results"
		for _, name := range [...]string{"offset", "limit", "pages"} {
			if value := input.Get(name); value.Type != gjson.Null {
				c.File.Range += name + "=" + value.Raw + " "
			}
		}
	case "Write":
		c.Kind, c.File.Path = host.Write, pathIn(input, dir)
	}
	return c
}

func pathIn(input gjson.Result, dir string) string {
	path := input.Get("file_path").Str
	if path != "" && filepath.IsLocal(path) {
		return filepath.Join(dir, path)
	}
	return path
}

// linesIn returns the lines in a Read's result, or nil.
func linesIn(response gjson.Result) *host.Lines {
	file := response.Get("file").Map()
	if !file["content"].Exists() {
		return nil
	}
	first := max(1, int(file["startLine"].Int()))
	span := excerpt.Span{First: first, Last: first + int(file["numLines"].Int()) - 1}
	return &host.Lines{Span: span, Text: file["content"].Str, Total: int(file["totalLines"].Int())}
}

// projectSlug names the folder in which copies can be read with no prompt. The transcript's folder
// follows a move to a worktree, and shortens a long name as the host does.
func (e event) projectSlug() string {
	if name := filepath.Base(filepath.Dir(e.transcript)); filepath.IsLocal(name) && name != "." {
		return name
	}
	return environ.ProjectSlug(e.dir)
}
