package handover

import (
	"bufio"
	"strings"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

// A past writes the whole conversation as text. Headings start a line and all else is indented, so
// no text can pass for a heading.
type past struct {
	out   *bufio.Writer // keeps its first error for Flush
	lines int
}

// add writes a step, and returns the lines of its text or arguments, and of its result.
func (p *past) add(s conversation.Step) (text, result excerpt.Span) {
	if !s.IsCall() {
		return p.section(speaker(s), s.Text), result
	}
	text = p.section("call "+s.Tool, s.Input)
	switch {
	case s.Failed:
		result = p.section("error", s.Result)
	case s.Done:
		result = p.section("result", s.Result)
	}
	return text, result
}

func (p *past) section(heading, text string) excerpt.Span {
	_, _ = p.out.WriteString("[" + plain(heading) + "]\n")
	p.lines++
	first := p.lines + 1
	// Given one NUL, grep takes a file for binary.
	for line := range strings.Lines(txt.Printable(strings.ReplaceAll(text, "\r\n", "\n"))) {
		_, _ = p.out.WriteString("  ")
		_, _ = p.out.WriteString(strings.TrimSuffix(line, "\n"))
		_ = p.out.WriteByte('\n')
		p.lines++
	}
	return excerpt.Span{First: min(first, p.lines), Last: p.lines}
}

// speaker says whose a text is.
func speaker(s conversation.Step) string {
	switch s.Kind {
	case conversation.Prompt:
		if s.Brief {
			return "brief"
		}
		return "user " + s.Name
	case conversation.Answer:
		return "user answered"
	case conversation.Interruption:
		return "user interrupted"
	case conversation.Instructions, conversation.Restored:
		return "skill " + s.Name
	case conversation.Said, conversation.Thought:
		return "model"
	case conversation.Report:
		return "subagent"
	case conversation.Compaction:
		return "compaction"
	case conversation.Summary:
		return "summary"
	}
	return "host"
}
