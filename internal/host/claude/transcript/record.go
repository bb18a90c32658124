// Package transcript reads the conversations that Claude Code keeps as JSON lines.
//
// The format is not documented and changes between versions, so a line that is not understood is
// skipped and a missing field is its zero value.
package transcript

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// The values of Record.Role.
const (
	User      = "user"
	Assistant = "assistant"
	System    = "system"
)

// A Record is one line of a transcript. The host writes each block of a model's reply as its own
// line; those lines share a MessageID and repeat the reply's Usage.
type Record struct {
	Role      string
	Subtype   string // of a System record
	UUID      string
	MessageID string
	SessionID string
	AgentID   string
	Cwd       string
	Model     string
	Timestamp string // RFC 3339; see Time

	Text     string // the text blocks, joined by newlines
	Thinking string
	Uses     []ToolUse
	Results  []ToolResult
	Detail   JSON // toolUseResult: the structured form of Results[0]

	Sidechain bool // part of a subagent's conversation
	Meta      bool // written by the host in the user's name, such as the body of a slash command
	Summary   bool // the summary that follows a compaction
	Boundary  bool // marks a compaction: the model no longer holds what came before

	Raw            JSON // the whole line
	usage, content JSON
	queued         JSON // the attachment, of what arrived while the model worked
}

// A ToolUse is a call that the model made.
type ToolUse struct {
	ID, Name string
	Input    JSON
}

// A ToolResult is what the model was shown for a call.
type ToolResult struct {
	UseID   string
	IsError bool
	Content JSON // a string or a list of blocks; see Text
}

// Usage counts the tokens of one model call.
type Usage struct {
	Input, CacheWrite, CacheRead, Output int64
}

// Context is the size of the conversation that the call was given.
func (u Usage) Context() int64 { return u.Input + u.CacheWrite + u.CacheRead }

// Parse reads one line. It reports false for a line that is cut short, or is not a user, assistant
// or system record. The record does not refer to line afterwards.
func Parse(line []byte) (Record, bool) { return parse(JSON(line)) }

func parse(line JSON) (Record, bool) {
	r := Record{Raw: line}
	var message, queued JSON
	whole := line.members(func(key string, value JSON) {
		switch key {
		case "type":
			r.Role = value.text()
		case "subtype":
			r.Subtype = value.text()
		case "uuid":
			r.UUID = value.text()
		case "sessionId":
			r.SessionID = value.text()
		case "agentId":
			r.AgentID = value.text()
		case "cwd":
			r.Cwd = value.text()
		case "timestamp":
			r.Timestamp = value.text()
		case "isSidechain":
			r.Sidechain = value == "true"
		case "isMeta":
			r.Meta = value == "true"
		case "isCompactSummary":
			r.Summary = value == "true"
		case "toolUseResult":
			r.Detail = value
		case "message":
			message = value
		case "attachment":
			queued = value
		}
	})
	switch {
	case !whole:
		return Record{}, false
	case r.Role == User || r.Role == Assistant:
		r.readMessage(message)
	case r.Role == System:
		r.Boundary = r.Subtype == "compact_boundary"
	case queued.Get("type").Str == "queued_command": // what the user typed while the model worked
		r.Role, r.queued = User, queued
		r.readContent(JSON(queued.Get("prompt").Raw))
	default:
		return Record{}, false
	}
	return r, true
}

func (r *Record) readMessage(message JSON) {
	message.members(func(key string, value JSON) {
		switch key {
		case "id":
			r.MessageID = value.text()
		case "model":
			r.Model = value.text()
		case "usage":
			r.usage = value
		case "content":
			r.readContent(value)
		}
	})
}

func (r *Record) readContent(content JSON) {
	r.content, r.Text = content, content.text()
	content.elements(func(raw JSON) {
		switch b := readBlock(raw); b.kind {
		case "text":
			r.Text = joinLines(r.Text, b.text.text())
		case "thinking":
			r.Thinking = joinLines(r.Thinking, b.text.text())
		case "tool_use":
			r.Uses = append(r.Uses, ToolUse{ID: b.id, Name: b.name, Input: b.payload})
		case "tool_result":
			r.Results = append(r.Results, ToolResult{UseID: b.id, IsError: b.isError, Content: b.payload})
		}
	})
}

// A block is one element of a message's content, of any kind.
type block struct {
	kind, id, name string
	text, payload  JSON
	isError        bool
}

func readBlock(raw JSON) (b block) {
	raw.members(func(key string, value JSON) {
		switch key {
		case "type":
			b.kind = value.text()
		case "id", "tool_use_id":
			b.id = value.text()
		case "name":
			b.name = value.text()
		case "text", "thinking":
			b.text = value
		case "input", "content":
			b.payload = value
		case "is_error":
			b.isError = value == "true"
		}
	})
	return b
}

func joinLines(a, b string) string {
	if a == "" {
		return b
	}
	return a + "\n" + b
}

// Text decodes the result. An image counts as no text.
func (t ToolResult) Text() string {
	var r Record
	r.readContent(t.Content)
	return r.Text
}

// Usage is the zero value for a record that is not from a model call.
func (r *Record) Usage() Usage {
	return Usage{
		Input:      r.usage.Get("input_tokens").Int(),
		CacheWrite: r.usage.Get("cache_creation_input_tokens").Int(),
		CacheRead:  r.usage.Get("cache_read_input_tokens").Int(),
		Output:     r.usage.Get("output_tokens").Int(),
	}
}

// Time is when the record was written, or the zero time.
func (r *Record) Time() time.Time {
	t, _ := time.Parse(time.RFC3339Nano, r.Timestamp)
	return t
}

// IsPrompt reports whether r is something a person said, or a subagent's brief.
func (r *Record) IsPrompt() bool {
	text := strings.TrimSpace(r.Text)
	if r.Role != User || r.Meta || r.Summary || len(r.Results) > 0 || text == "" {
		return false
	}
	for _, notice := range [...]string{"<task-notification", "<system-reminder", "<local-command", "<bash-std", "[Request interrupted"} {
		if strings.HasPrefix(text, notice) {
			return false
		}
	}
	return true
}

// EditedPath is the file that the call changes, or "" for a call that is not an edit.
func (u ToolUse) EditedPath() string {
	if u.Name != "Edit" && u.Name != "MultiEdit" && u.Name != "Write" {
		return ""
	}
	return u.Input.Get("file_path").Str
}

// JSON is the undecoded text of one value.
type JSON string

// Get returns the part of j at a gjson path.
func (j JSON) Get(path string) gjson.Result { return gjson.Get(string(j), path) }
