// Package hooks answers Claude Code's hook events.
//
// [Serve] and [Trap] are the two ways in from a real host. Both wire an [Engine], which decides from
// the values that it is given, so that a past conversation can be replayed with no disk. No Bash
// command is ever rewritten, allowed or denied, and whatever goes wrong, the call proceeds.
package hooks

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/shell"
)

// The events that Spillway is registered for.
const (
	SessionStart       = "SessionStart"
	PreToolUse         = "PreToolUse"
	PostToolUse        = "PostToolUse"
	PostToolUseFailure = "PostToolUseFailure"
)

// An Event is one message from the host. A field that it lacks is its zero value.
type Event struct {
	Name       string
	SessionID  string
	Transcript string // the main conversation's, even in a subagent
	Cwd        string
	AgentID    string // empty for the main agent
	AgentType  string
	Source     string // of SessionStart: startup, resume, clear, compact or fork

	Tool     string
	Mode     string // permission_mode
	UseID    string
	Input    gjson.Result // tool_input
	Response gjson.Result // tool_response
	// Error is what the model is shown of a failure.
	Error       string
	Interrupted bool
	// Timed is set when the host reports the call's duration, as every one that can replace output does.
	Timed bool
}

// ParseEvent reads a hook's standard input.
func ParseEvent(payload string) (Event, error) {
	root := gjson.Parse(payload)
	if !validJSON(payload) || !root.IsObject() {
		return Event{}, errors.New("the event is not a whole JSON object")
	}
	var e Event
	for key, value := range root.ForEach {
		switch key.Str {
		case "hook_event_name":
			e.Name = value.Str
		case "session_id":
			e.SessionID = value.Str
		case "transcript_path":
			e.Transcript = value.Str
		case "cwd":
			e.Cwd = value.Str
		case "agent_id":
			e.AgentID = value.Str
		case "agent_type":
			e.AgentType = value.Str
		case "source":
			e.Source = value.Str
		case "permission_mode":
			e.Mode = value.Str
		case "tool_name":
			e.Tool = value.Str
		case "tool_use_id":
			e.UseID = value.Str
		case "tool_input":
			e.Input = value
		case "tool_response":
			e.Response = value
		case "error":
			e.Error = value.Str
		case "is_interrupt":
			e.Interrupted = value.Bool()
		case "duration_ms":
			e.Timed = true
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

func (e Event) command() string { return e.Input.Get("command").Str }

// off reports whether the model asks for a command's whole output. A prefix would change which
// permission rules match the command, so the description can ask too.
func (e Event) off() bool {
	return strings.Contains(e.Input.Get("description").Str, "SPILLWAY=off") || shell.Classify(e.command()).Off
}

func (e Event) path() string {
	path := e.Input.Get("file_path").Str
	if path != "" && filepath.IsLocal(path) {
		return filepath.Join(e.Cwd, path)
	}
	return path
}

// projectSlug names the folder in which copies can be read with no prompt. The transcript's folder
// follows a move to a worktree, and shortens a long name as the host does.
func (e Event) projectSlug() string {
	if name := filepath.Base(filepath.Dir(e.Transcript)); filepath.IsLocal(name) && name != "." {
		return name
	}
	return host.ProjectSlug(e.Cwd)
}
