package handover

import (
	"cmp"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

// work is what a History keeps of the tool calls.
type work struct {
	files    map[string]*changedFile // by path
	commands []*command
	failures []*command // after which nothing like them has worked yet
	edited   int        // how many commands came before the last edit
	recent   []*piece   // the last few steps
}

type changedFile struct {
	*piece
	seen time.Time // when the model last read or changed it, or zero
}

func (h *History) addCall(s conversation.Step, input, result excerpt.Span) {
	at := excerpt.Span{First: input.First, Last: max(input.Last, result.Last)}
	h.said = nil
	switch {
	case s.Refused:
		h.add(asked, "user refused "+s.Tool, cmp.Or(relative(s), s.Text), at)
		if s.Reason != "" {
			h.addWords("user", s.Reason, result)
		}
	case s.Changes():
		h.addChange(s, at)
	case s.Kind == conversation.Ran:
		h.addCommand(s, at)
	case s.Failed || !s.Done:
	case s.Kind == conversation.Read:
		if f := h.files[s.Path]; f != nil {
			f.seen = s.Time
		} else {
			h.addLatest("read", relative(s), result)
		}
	case s.Kind == conversation.Searched:
		h.addLatest("searched", s.Text, result)
	case s.Kind == conversation.Planned && s.Text != "":
		h.once("plan", h.add(plan, "approved plan", s.Text, input))
	case s.Kind == conversation.Delegated && s.Name != "":
		h.addReport(s.Name, result)
	}
}

// addLatest adds a step that is worth room only while it is one of the last.
func (h *History) addLatest(label, text string, at excerpt.Span) *piece {
	const kept = 120
	p := h.add(latest, label, text, at)
	h.once(label+p.text, p)
	if h.recent = append(h.recent, p); len(h.recent) > kept {
		if old := h.recent[0]; old.topic == latest {
			old.topic = dropped
		} else if old.topic == edit {
			old.topic, old.text = dropped, ""
		}
		h.recent = h.recent[1:]
	}
	return p
}

// relative shortens a call's path to one from where the agent was.
func relative(s conversation.Step) string {
	if rest, ok := strings.CutPrefix(s.Path, s.Dir); ok && s.Dir != "" && txt.HasAnyPrefix(rest, "/", `\`) {
		return rest[1:]
	}
	return s.Path
}

// declares reports whether a line starts a function or a type, in most languages.
func declares(line string) bool {
	for word := range strings.FieldsSeq(line) {
		if !txt.Listed("export pub pub(crate) public async default", word) {
			return txt.Listed("func type def class fn function struct enum trait interface fun", word)
		}
	}
	return false
}

func (h *History) addChange(s conversation.Step, at excerpt.Span) {
	if s.Failed || !s.Done {
		if f := h.files[s.Path]; f == nil {
			h.once("file "+s.Path, h.add(file, "failed to change", relative(s), at))
		}
		return
	}
	f := &changedFile{h.add(file, "changed", relative(s), at), s.Time}
	h.files[strings.Clone(s.Path)], h.edited = f, len(h.commands)
	h.once("file "+s.Path, f.piece)
	h.addCode(s, at)
}

// addCode adds what an edit wrote: its declarations and, unless it has several, its text.
func (h *History) addCode(s conversation.Step, at excerpt.Span) {
	var found []string
	for line := range strings.Lines(s.Text) {
		if declares(line) {
			found = append(found, strings.TrimRight(line, " {\r\n"))
		}
	}
	name := s.Path[strings.LastIndexAny(s.Path, `/\`)+1:]
	var names *piece
	if len(found) > 0 {
		names = h.add(declared, "declared in "+name, strings.Join(found, "\n"), at)
		h.once(names.label+names.text, names)
	}
	if len(found) < 2 && strings.TrimSpace(s.Text) != "" {
		p := h.addLatest("wrote in "+name, s.Text, at)
		p.topic, p.covers = edit, names
	}
}
