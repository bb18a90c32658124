package replay

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
)

// A fold is what one excerpt would have left out of a recorded result.
type fold struct {
	tally *Shortened
	chars int  // of a full re-read
	over  bool // the model has since been shown all of it, or been charged for it

	// For a view: the file as it was read, and which of its lines, from 0, the model has not seen.
	source string
	lines  []string
	unseen []bool
}

// A need is evidence that the model relied on something in a fold.
type need int

const (
	editedFolded need = iota // an Edit quoted folded lines
	overwrote                // a Write replaced a file that was only viewed
	namedFolded              // the model used a name that only folded lines had shown it
)

// needs watches what one agent went on to do, for signs that an excerpt would not have sufficed.
// It cannot see what the model only understood from the folded text.
type needs struct {
	views map[string]*fold // by path
	// names maps each name that the context would hold to nil, and each that it would lack to the
	// latest fold that hid it.
	names map[string]*fold
}

func newNeeds() needs { return needs{views: map[string]*fold{}, names: map[string]*fold{}} }

// see notes text that the model is shown with or without Spillway.
func (n needs) see(text string) {
	for name := range names(text) {
		if f, met := n.names[name]; !met || f != nil {
			n.names[strings.Clone(name)] = nil
		}
	}
}

// hide notes that the model is shown excerpt in place of whole.
func (n needs) hide(f *fold, whole, excerpt string) {
	n.see(excerpt)
	for name := range names(whole) {
		if earlier, met := n.names[name]; !met || earlier != nil && !earlier.over {
			n.names[strings.Clone(name)] = f
		}
	}
}

// view notes that f is a view of the file at path, whose lines are all unseen until read.
func (n needs) view(f *fold, path, source string) {
	f.source, f.lines = source, strings.Split(source, "\n")
	f.unseen = make([]bool, len(f.lines))
	for i, line := range f.lines {
		f.unseen[i] = strings.TrimSpace(line) != ""
	}
	n.views[path] = f
}

// read notes numbered lines of a file. One that an edit has moved stays unseen.
func (n needs) read(path, text string) {
	f := n.views[path]
	if f == nil {
		return
	}
	for raw := range strings.Lines(text) {
		number, line := numbered(raw)
		if number > 0 && number <= len(f.lines) && strings.TrimSpace(line) == strings.TrimSpace(f.lines[number-1]) {
			f.unseen[number-1] = false
		}
	}
}

// readWhole notes that the model has all of a file again.
func (n needs) readWhole(path string) {
	if f := n.views[path]; f != nil {
		f.over = true
		delete(n.views, path)
	}
}

// numbered splits "N<TAB>text", a view's "N-M<TAB>text" or an older host's "  N→text". The number
// is 0 for any other line.
func numbered(line string) (int, string) {
	line = strings.TrimLeft(line, " ")
	rest := strings.TrimLeft(line, "0123456789")
	number, _ := strconv.Atoi(line[:len(line)-len(rest)])
	rest = strings.TrimLeft(rest, "-0123456789")
	for _, mark := range [...]string{"\t", "→"} {
		if text, ok := strings.CutPrefix(rest, mark); ok {
			return number, text
		}
	}
	return 0, ""
}

// check reports each fold that a reply of the model shows it to have needed, once.
func (n needs) check(r *transcript.Record, miss func(*fold, need)) {
	report := func(f *fold, why need) {
		if f != nil && !f.over {
			f.over = true
			miss(f, why)
		}
	}
	written := []string{r.Text}
	for _, use := range r.Uses {
		switch f := n.views[use.EditedPath()]; {
		case f == nil:
		case use.Name == "Write":
			report(f, overwrote)
		case f.quotedBy(use):
			report(f, editedFolded)
		}
		written = append(written, use.Arguments())
	}
	for _, text := range written {
		for name := range names(text) {
			report(n.names[name], namedFolded)
		}
		n.see(text)
	}
}

// quotedBy reports whether an Edit or a MultiEdit anchors on a line that the model has not seen.
func (f *fold) quotedBy(use transcript.ToolUse) bool {
	for _, anchor := range append(use.Input.Get("edits.#.old_string").Array(), use.Input.Get("old_string")) {
		if anchor.Str != "" && f.lacks(anchor.Str) {
			return true
		}
	}
	return false
}

func (f *fold) lacks(anchor string) bool {
	if at := strings.Index(f.source, anchor); at >= 0 {
		first := strings.Count(f.source[:at], "\n")
		last := first + strings.Count(strings.TrimSuffix(anchor, "\n"), "\n")
		return slices.Contains(f.unseen[first:last+1], true)
	}
	// An earlier edit wrote part of the anchor, so judge its lines one by one.
	onlyUnseen := map[string]bool{}
	for i, line := range f.lines {
		line = strings.TrimSpace(line)
		so, met := onlyUnseen[line]
		onlyUnseen[line] = f.unseen[i] && (so || !met)
	}
	for line := range strings.Lines(anchor) {
		if onlyUnseen[strings.TrimSpace(line)] {
			return true
		}
	}
	return false
}

// names yields the words that a model would hardly write unless it had read them: those of 6 to 80
// characters that join parts, as camelCase and snake_case do.
func names(text string) iter.Seq[string] {
	const shortest, longest = 6, 80
	return func(yield func(string) bool) {
		start, joined := 0, false
		for i := 0; i <= len(text); i++ {
			var c byte
			if i < len(text) {
				c = text[i]
			}
			switch {
			case 'a' <= c && c <= 'z', '0' <= c && c <= '9':
			case 'A' <= c && c <= 'Z':
				joined = joined || i > start && text[i-1] >= 'a'
			case c == '_':
				joined = joined || i > start
			default:
				if joined && shortest <= i-start && i-start <= longest && !yield(text[start:i]) {
					return
				}
				start, joined = i+1, false
			}
		}
	}
}
