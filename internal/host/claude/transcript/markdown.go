package transcript

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

// Tool is the speaker of a step that holds results, which the host files under the user's name.
const Tool = "tool"

// The most characters that the compact form keeps of each part.
const (
	promptChars = 1200
	replyChars  = 600
	briefChars  = 120
)

// Speaker is who a reader would say wrote r: User, Assistant, Tool or System.
func (r *Record) Speaker() string {
	switch {
	case len(r.Results) > 0:
		return Tool
	case r.Role == User && !r.IsPrompt():
		return System
	}
	return r.Role
}

// Subject is the argument that says most about a call, such as its command or its file.
func (u ToolUse) Subject() string {
	for _, key := range [...]string{"command", "file_path", "notebook_path", "pattern", "url", "query", "description", "skill", "task_id"} {
		if subject := u.Input.Get(key).Str; subject != "" {
			return subject
		}
	}
	return string(u.Input)
}

// Arguments gives one "name: value" for each argument, with strings decoded.
func (u ToolUse) Arguments() string {
	var lines []string
	u.Input.members(func(key string, value JSON) {
		lines = append(lines, key+": "+cmp.Or(value.text(), string(value)))
	})
	return strings.Join(lines, "\n")
}

// A part is one block of a step, decoded.
type part struct {
	label   string // the speaker, or the tool called
	field   string // one of the Field constants
	text    string
	subject string // of a call
	literal bool   // not prose
}

func (s *Step) parts() []part {
	var parts []part
	speaker := s.Speaker()
	if s.Boundary {
		parts = append(parts, part{label: System, field: FieldContent, text: "The conversation was compacted."})
	}
	if s.Thinking != "" {
		parts = append(parts, part{label: "thinking", field: FieldThinking, text: s.Thinking})
	}
	if strings.TrimSpace(s.Text) != "" {
		parts = append(parts, part{label: speaker, field: FieldContent, text: s.Text, literal: speaker == System || speaker == Tool})
	}
	for _, use := range s.Uses {
		parts = append(parts, part{label: txt.OneLine(use.Name, briefChars), field: FieldCalls, text: use.Arguments(), subject: use.Subject(), literal: true})
	}
	for _, result := range s.Results {
		label := "result"
		if result.IsError {
			label = "error"
		}
		parts = append(parts, part{label: label, field: FieldContent, text: result.Text(), literal: true})
	}
	return parts
}

// oneLine shows the start of p, or the text around the byte at focus when that is not negative.
func (p part) oneLine(line, focus int) string {
	text := cmp.Or(p.subject, p.text)
	if focus >= 0 {
		text = from(p.text, focus-briefChars/3)
	}
	size := ""
	if p.subject == "" && len(p.text) > briefChars {
		size = " (" + txt.Count(utf8.RuneCountInString(p.text)) + " chars)"
	}
	return fmt.Sprintf("- %d %s%s %s\n", line, p.label, size, codeSpan(txt.OneLine(text, briefChars)))
}

// compact quotes what people and the model said, and gives one line to everything else.
func (p part) compact(line, focus int) string {
	if p.literal {
		return p.oneLine(line, focus)
	}
	limit := replyChars
	if p.label == User {
		limit = promptChars
	}
	return p.heading(line) + quote(excerpt.Clip(from(p.text, focus-limit/3), limit))
}

func (p part) full(line int) string {
	if !p.literal {
		return p.heading(line) + quote(p.text)
	}
	text := printable(p.text)
	fence := backticks(text, 3)
	return p.heading(line) + fence + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence + "\n"
}

func (p part) heading(line int) string {
	if p.label == User {
		return fmt.Sprintf("## %d user\n", line)
	}
	return fmt.Sprintf("### %d %s\n", line, p.label)
}

// quote marks every line, so that the text cannot pass for a heading or for Spillway's own words.
func quote(text string) string {
	return "> " + strings.ReplaceAll(printable(strings.TrimSpace(text)), "\n", "\n> ") + "\n"
}

func printable(text string) string { return txt.Printable(strings.ReplaceAll(text, "\r\n", "\n")) }

func codeSpan(text string) string {
	if text == "" {
		return "(no text)"
	}
	marks := backticks(text, 1)
	if len(marks) > 1 {
		text = " " + text + " "
	}
	return marks + text + marks
}

// backticks returns a run of at least n that is longer than any in text.
func backticks(text string, n int) string {
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		n = max(n, run+1)
	}
	return strings.Repeat("`", n)
}

// from drops the text before the byte at start.
func from(text string, start int) string {
	if start <= 0 {
		return text
	}
	return "…" + text[len(txt.Prefix(text, start)):]
}
