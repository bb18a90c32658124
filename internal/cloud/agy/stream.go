package agy

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxEventBytes = 32 << 20 // a longer line is dropped
	maxWrites     = 1000
)

// A stream takes in agy's events as they are written. It ignores the lines, events and fields that
// it does not know, since agy updates itself.
type stream struct {
	line     []byte
	overlong bool
	finished chan struct{} // closed at the result

	conversation string
	permissions  string
	partial      strings.Builder
	worked       bool // a model answered or used a tool
	answered     bool // the last thing it did was to finish a response
	responses    int
	context      int
	writes       []string
	final        gjson.Result
}

func newStream() *stream { return &stream{finished: make(chan struct{})} }

func (s *stream) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if s.overlong = s.overlong || len(s.line)+len(piece) > maxEventBytes; !s.overlong {
			s.line = append(s.line, piece...)
		}
		if piece[len(piece)-1] == '\n' {
			s.flush()
		}
	}
	return len(p), nil
}

func (s *stream) flush() {
	if !s.overlong && !s.final.Exists() && gjson.ValidBytes(s.line) {
		s.take(gjson.ParseBytes(s.line))
	}
	s.line, s.overlong = s.line[:0], false
}

func (s *stream) take(event gjson.Result) {
	switch event.Get("event").Str {
	case "init":
		s.conversation, s.permissions = event.Get("conversation_id").Str, event.Get("init.permission_mode").Str
	case "step_update":
		s.step(event.Get("step_update"))
	case "result":
		if result := event.Get("result"); result.IsObject() {
			s.final = result
			close(s.finished)
		}
	}
}

func (s *stream) step(step gjson.Result) {
	switch step.Get("step_type").Str {
	case "agent_response":
		s.worked, s.answered = true, step.Get("state").Str == "DONE"
		if s.partial.Len() < maxEventBytes {
			s.partial.WriteString(step.Get("text_delta").Str)
		}
		if usage := step.Get("usage"); usage.IsObject() {
			s.context = inputTokens(usage)
		}
		if s.answered {
			s.responses++
		}
	case "error_message":
		s.answered = false
	case "tool", "subagent":
		s.worked, s.answered = true, false
		target := step.Get("tool_info.parameters.TargetFile").Str
		if target != "" && step.Get("state").Str == "DONE" && len(s.writes) < maxWrites && !slices.Contains(s.writes, target) {
			s.writes = append(s.writes, target)
		}
	}
}

func inputTokens(usage gjson.Result) int {
	return int(usage.Get("input_tokens").Int() + usage.Get("cache_read_tokens").Int())
}
