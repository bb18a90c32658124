package transcript

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

// Compact returns a conversation as Markdown of at most maxChars bytes, or "" when src is not one.
// When it does not fit, the first prompt, the later prompts and the newest steps are kept. Each
// step is headed by its line in the file, and each gap gives its lines.
func Compact(src io.Reader, maxChars int) string {
	const header = excerpt.Header + " Compact form of a %s-line transcript. Each number is a line of the file: " +
		"Read it with that offset and limit 1 for the whole step.\n"
	const marks = len(header) + 80 // the header's figure and two gaps
	room := maxChars - marks
	if room < 4*briefChars {
		return ""
	}
	var first string
	var firstLine, lastLine int
	prompts := window{maxChars: room / 4}
	recent := window{maxChars: room - prompts.maxChars}
	recent.onDrop = func(s shownStep) {
		if s.brief != "" {
			prompts.push(shownStep{line: s.line, text: s.brief})
		}
	}
	err := Query{}.each(src, func(s *Step, text string) {
		step := shownStep{line: s.Line, text: text}
		if lastLine = s.Line; s.IsPrompt() {
			step.brief = part{label: User, text: s.Text}.oneLine(s.Line, -1)
			if first == "" && recent.seen == len(recent.steps) && len(recent.String())+len(text) <= recent.maxChars/3 {
				first, firstLine = recent.String()+text, s.Line
				recent = window{maxChars: recent.maxChars - len(first), onDrop: recent.onDrop}
				return
			}
		}
		recent.push(step)
	})
	if err != nil {
		return ""
	}
	text := fmt.Sprintf(header, txt.Count(lastLine)) + first
	if recent.dropped.First > 0 {
		text += excerpt.Gap(excerpt.Span{First: firstLine + 1, Last: recent.dropped.Last})
		if len(prompts.steps) > 0 {
			text += " Prompts among them:"
		}
		text += "\n" + prompts.String()
	}
	return text + recent.String()
}

type shownStep struct {
	line  int
	text  string
	brief string // of a prompt: the one line that outlives text
}

// A window keeps the newest steps that fit its bounds, of which 0 is none.
type window struct {
	maxSteps, maxChars int
	onDrop             func(shownStep) // may be nil

	steps   []shownStep
	chars   int
	seen    int
	dropped excerpt.Span
}

func (w *window) add(s *Step, text string) { w.push(shownStep{line: s.Line, text: text}) }

func (w *window) push(s shownStep) {
	if w.maxChars > 0 && len(s.text) > w.maxChars {
		const cutMark = 24
		s.text = excerpt.Clip(s.text, max(0, w.maxChars-cutMark)) + "\n"
	}
	w.steps, w.chars, w.seen = append(w.steps, s), w.chars+len(s.text), w.seen+1
	for w.maxSteps > 0 && len(w.steps) > w.maxSteps || w.maxChars > 0 && w.chars > w.maxChars && len(w.steps) > 1 {
		oldest := w.steps[0]
		w.steps, w.chars = w.steps[1:], w.chars-len(oldest.text)
		w.dropped = excerpt.Span{First: cmp.Or(w.dropped.First, oldest.line), Last: oldest.line}
		if w.onDrop != nil {
			w.onDrop(oldest)
		}
	}
}

func (w *window) String() string {
	var out strings.Builder
	for _, s := range w.steps {
		out.WriteString(s.text)
	}
	return out.String()
}
