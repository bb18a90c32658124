package transcript

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/secrets"
)

// A Form is how much of each step is shown.
type Form int

// The forms of a step.
const (
	CompactForm  Form = iota // the start of each message; one line for a call or a result
	TimelineForm             // one line for everything
	FullForm                 // nothing cut
)

// The values of Query.Field.
const (
	FieldContent  = "content" // messages and results
	FieldThinking = "thinking"
	FieldCalls    = "tool_calls"
)

// A Query chooses steps and how to show them. The zero value is the whole conversation, compact.
type Query struct {
	Form        Form
	First, Last int      // step numbers, both included; 0 for no bound
	LastTurns   int      // start at this many prompts from the end
	Text        string   // only parts that contain this, in any letter case
	Speakers    []string // only these; see Record.Speaker
	Field       string   // only this kind of part
	Thinking    bool     // include the model's thinking
	NoTools     bool     // leave out calls and results
	Redact      bool     // mask secrets
	// MaxSteps and MaxChars, when positive, keep the newest steps that fit.
	MaxSteps, MaxChars int
}

// Errors that Write returns in place of an empty answer.
var (
	ErrNoSteps = errors.New("no messages found; is this a Claude Code transcript?")
	ErrNoMatch = errors.New("no step matches")
)

// Check reports a query that cannot match because it is misspelt.
func (q Query) Check() error {
	for _, speaker := range q.Speakers {
		if !slices.Contains([]string{User, Assistant, Tool, System}, speaker) {
			return fmt.Errorf("unknown role %q; use user, assistant, tool or system", speaker)
		}
	}
	switch {
	case !slices.Contains([]string{"", FieldContent, FieldThinking, FieldCalls}, q.Field):
		return fmt.Errorf("unknown field %q; use content, thinking or tool_calls", q.Field)
	case min(q.First, q.Last, q.LastTurns, q.MaxSteps) < 0:
		return errors.New("steps, turns and counts cannot be negative")
	case q.Last > 0 && q.First > q.Last:
		return fmt.Errorf("the first step, %d, comes after the last, %d", q.First, q.Last)
	}
	return nil
}

// Write prints the steps that q chooses as Markdown in which nothing can steer a terminal. Each is
// headed by its number, which is its line in the file.
func Write(w io.Writer, src io.ReadSeeker, q Query) error {
	if err := q.Check(); err != nil {
		return err
	}
	if q.LastTurns > 0 {
		start, err := turnStart(src, q.LastTurns)
		if err != nil {
			return err
		}
		q.First = max(q.First, start)
	}
	out := bufio.NewWriter(w)
	if q.MaxSteps <= 0 && q.MaxChars <= 0 {
		return errors.Join(q.each(src, func(_ *Step, text string) { fmt.Fprint(out, text) }), out.Flush())
	}
	kept := window{maxSteps: q.MaxSteps, maxChars: q.MaxChars}
	if err := q.each(src, kept.add); err != nil {
		return err
	}
	if left := kept.seen - len(kept.steps); left > 0 {
		fmt.Fprintf(out, "%s The last %d of %d matching steps. The others are in steps %s.\n", excerpt.Header, len(kept.steps), kept.seen, kept.dropped)
	}
	fmt.Fprint(out, kept.String())
	return out.Flush()
}

// turnStart returns the step at which the last n turns begin, and rewinds src.
func turnStart(src io.ReadSeeker, n int) (int, error) {
	var prompts []int
	err := Each(src, func(s *Step) bool {
		if s.IsPrompt() && !s.Sidechain {
			prompts = append(prompts, s.Line)
		}
		return true
	})
	if err == nil {
		_, err = src.Seek(0, io.SeekStart)
	}
	if len(prompts) <= n {
		return 0, err
	}
	return prompts[len(prompts)-n], err
}

// each visits the steps that q chooses, with their Markdown.
func (q Query) each(src io.Reader, visit func(s *Step, text string)) error {
	q.Text = strings.ToLower(q.Text)
	outcome := ErrNoSteps
	err := Each(src, func(s *Step) bool {
		if text := q.render(s); text != "" {
			outcome = nil
			visit(s, text)
		} else if outcome != nil {
			outcome = ErrNoMatch
		}
		return q.Last == 0 || s.Line < q.Last
	})
	if err != nil {
		return err
	}
	return outcome
}

func (q Query) render(s *Step) string {
	if s.Line < q.First || q.Last > 0 && s.Line > q.Last || len(q.Speakers) > 0 && !slices.Contains(q.Speakers, s.Speaker()) {
		return ""
	}
	var out strings.Builder
	for _, p := range s.parts() {
		if q.Redact {
			p.text, p.subject = secrets.Redact(p.text), secrets.Redact(p.subject)
		}
		focus, ok := q.finds(p)
		switch {
		case !ok, q.NoTools && len(s.Results) > 0:
		case q.Form == FullForm:
			out.WriteString(p.full(s.Line))
		case q.Form == TimelineForm:
			out.WriteString(p.oneLine(s.Line, focus))
		default:
			out.WriteString(p.compact(s.Line, focus))
		}
	}
	return out.String()
}

// finds reports whether q chooses p, and about where its text matches, or -1.
func (q Query) finds(p part) (focus int, ok bool) {
	switch {
	case q.Field != "" && p.field != q.Field,
		q.Field == "" && p.field == FieldThinking && !q.Thinking,
		q.NoTools && p.field == FieldCalls:
		return -1, false
	case q.Text == "":
		return -1, true
	}
	focus = strings.Index(strings.ToLower(p.text), q.Text)
	return focus, focus >= 0 || p.field == FieldCalls && strings.Contains(strings.ToLower(p.label), q.Text)
}
