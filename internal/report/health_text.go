package report

import (
	"fmt"
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// Text lays the report out for a terminal or a model.
func (h Health) Text() string {
	const width = 56
	var out strings.Builder
	fmt.Fprintf(&out, "Verdict: %s\n", h.Verdict)
	for _, advice := range h.Advice {
		out.WriteString(Wrap(advice, "- "))
	}
	out.WriteByte('\n')
	if h.Session != "" {
		fmt.Fprintf(&out, "Conversation  %s\n", h.Session)
	}
	fmt.Fprintf(&out, "Length        %s, %s, %s\n", txt.Plural(h.Turns, "turn"), txt.Plural(h.ModelCalls, "model call"), txt.Plural(h.Compactions, "compaction"))
	if h.ContextEstimated {
		fmt.Fprintf(&out, "Context       about %s tokens, estimated from the text\n", txt.Count(h.ContextTokens))
	} else {
		fmt.Fprintf(&out, "Context       %s tokens at the last call, %s at most\n", txt.Count(h.ContextTokens), txt.Count(h.PeakTokens))
	}
	fmt.Fprintf(&out, "Window        %s tokens, going by the %s\n", txt.Count(h.WindowTokens), h.windowBy)
	fmt.Fprintf(&out, "Tool results  %s characters from %s, %s\n", txt.Count(h.ToolResultChars), txt.Plural(h.ToolCalls, "call"), txt.Plural(h.ToolErrors, "error"))
	if len(h.Heaviest) > 0 {
		out.WriteString("\nHeaviest results\n")
	}
	for _, r := range h.Heaviest {
		gone := ""
		if !r.Held {
			gone = " (compacted away)"
		}
		fmt.Fprintf(&out, "  step %-5d %5s chars  %s %s%s\n", r.Step, txt.Short(int64(r.Chars)), r.Tool, shorten(r.Tool, r.Subject, width), gone)
	}
	if len(h.Loops) == 0 {
		return out.String() + "\nNo polling loops.\n"
	}
	out.WriteString("\nPolling loops\n")
	for _, l := range h.Loops {
		fmt.Fprintf(&out, "  steps %d-%d: %d calls, %s chars  %s %s\n", l.First, l.Last, l.Calls, txt.Short(int64(l.Chars)), l.Tool, shorten(l.Tool, l.Subject, width))
	}
	return out.String()
}

// shorten keeps the end of a path and the start of anything else.
func shorten(tool, subject string, width int) string {
	if tool == "Read" || tool == "view_file" {
		return NameEnd(subject, width)
	}
	return txt.OneLine(subject, width)
}
