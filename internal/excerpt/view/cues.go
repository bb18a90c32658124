package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

// A cueSource is where in a conversation some text comes from.
type cueSource int

const (
	aboutFile cueSource = iota // prose from anyone, where it is about this file
	fromUser                   // the user's words, a brief, a plan or a summary
	fromModel                  // the model's words and thoughts
	inSearch                   // commands and search patterns
	inResult                   // failures, and results that name this file
	cueSources
)

// A lineSource is a way in which a conversation gives line numbers.
type lineSource int

const (
	bySpeech  lineSource = iota // someone said them
	byFailure                   // a compiler, a test or a linter
	bySearch                    // grep, or the hunks of a diff
	lineSources
)

// A passage is some text of the conversation. Its weight, at most 1, falls with its age.
type passage struct {
	text       string
	cueSource  cueSource
	lineSource lineSource
	weight     float32
	ofFile     bool // the output of a command that named only this file
}

// A place is lines of the file that the conversation pointed at.
type place struct {
	excerpt.Span
	lineSource lineSource
	weight     float32
}

// cues is what a conversation says about one file.
type cues struct {
	file   target
	terms  termTable
	places []place
	search grep
	prompt string // the user's last words, other than a go-ahead
	remark string // the model's last words since then
	about  []byte // the first of the lines that are about the file
}

// The most bytes taken from one passage, and from each cueSource.
const (
	passageChars = 24 << 10
	snippetChars = 3 << 10
	sourceChars  = 32 << 10
)

// shortPrompt is the length in bytes below which every word of a prompt is taken to matter.
const shortPrompt = 1000

// How cues fade: by each earlier turn, and by each earlier passage of one cueSource down to a floor.
const (
	earlierTurn = 0.5
	olderStep   = 0.85
	mostFaded   = 0.3
)

// A cueCollector walks a conversation backwards and collects its passages.
type cueCollector struct {
	*cues
	passages []passage
	used     [cueSources]int
	turn     float32             // the weight of the turn being read
	step     [cueSources]float32 // how far each cueSource has faded within it
}

func readCues(path string, steps []conversation.Step) *cues {
	l := listen(path, steps)
	l.digest(l.passages)
	return l.cues
}

// listen finds the request, the last words and the last search, but no terms or places yet.
func listen(path string, steps []conversation.Step) *cueCollector {
	l := &cueCollector{cues: &cues{file: newTarget(path, steps)}, turn: 1}
	for i := range slices.Backward(steps) {
		l.hear(&steps[i])
	}
	l.file.strict = slices.ContainsFunc(l.passages, func(p passage) bool { return l.file.namedInFull(p.text) })
	l.search = lastSearch(l.file, steps)
	return l
}

// digest takes the terms and places from passages.
func (c *cues) digest(passages []passage) {
	for _, p := range passages {
		c.read(p)
	}
	// A short prompt that names no file is about whichever file the model opens for it.
	if len(c.prompt) < shortPrompt && len(slices.Collect(c.file.mentions(c.prompt))) == 0 {
		c.terms.add(c.prompt, aboutFile, 1, false)
	}
}

func (l *cueCollector) hear(s *conversation.Step) {
	switch s.Kind {
	case conversation.Said:
		if l.remark == "" && l.prompt == "" {
			l.remark = s.Text
		}
		l.add(passage{text: s.Text, cueSource: fromModel})
	case conversation.Thought:
		l.add(passage{text: s.Text, cueSource: fromModel})
	case conversation.Prompt:
		l.add(passage{text: s.Text, cueSource: fromUser})
		if s.Name != "" || !isGoAhead(s.Text) {
			l.prompt = cmp.Or(l.prompt, s.Text, s.Name)
		}
		// A few words, such as "yes, do that", leave the subject as it was.
		const fullPrompt = 200
		l.turn *= 1 - (1-earlierTurn)*float32(min(len(s.Text), fullPrompt))/fullPrompt
	case conversation.Summary, conversation.Planned:
		l.add(passage{text: s.Text, cueSource: fromUser})
	case conversation.Notice, conversation.Instructions:
		if strings.Contains(s.Text, l.file.base) {
			l.add(passage{text: s.Text, cueSource: fromModel}) // an editor's selection, or an agent's report
		}
	default:
		l.hearCall(s)
	}
}

func (l *cueCollector) hearCall(s *conversation.Step) {
	read, input := s.Kind == conversation.Read, txt.Prefix(s.Text, snippetChars)
	switch {
	case read && isPlan(s.Path):
		l.add(passage{text: s.Result, cueSource: fromUser})
	case s.Kind == conversation.Wrote && isPlan(s.Path):
		l.add(passage{text: s.Text, cueSource: fromModel})
	case s.Changes(), read && !strings.HasSuffix(s.Path, ".log"): // other code says little about this file
	case s.Kind == conversation.Delegated:
		if strings.Contains(s.Result, l.file.base) {
			l.add(passage{text: s.Result, cueSource: fromModel})
		}
		l.add(passage{text: input, cueSource: fromModel})
	default:
		l.hearResult(s)
		l.add(passage{text: input, cueSource: inSearch})
	}
}

func (l *cueCollector) hearResult(s *conversation.Step) {
	p := passage{text: s.Result, cueSource: inResult, lineSource: byFailure}
	switch {
	case s.Kind == conversation.Searched:
		p.lineSource, p.ofFile = bySearch, l.file.onlyFileIn(s.Path)
	case s.Kind == conversation.Ran && isSearch(s.Text):
		p.lineSource, p.ofFile = bySearch, l.file.onlyFileIn(s.Text)
	}
	failed := s.Failed || p.lineSource == byFailure && (strings.Contains(s.Result, "FAIL") || strings.HasPrefix(s.Result, excerpt.Header))
	if p.ofFile || failed || strings.Contains(s.Result, l.file.base) {
		l.add(p)
	}
}

func (l *cueCollector) add(p passage) {
	if p.text == "" || l.used[p.cueSource] > sourceChars {
		return
	}
	p.text = p.text[:min(len(p.text), passageChars)]
	p.weight = l.turn * (1 - l.step[p.cueSource])
	if p.cueSource != fromUser {
		l.step[p.cueSource] = 1 - max(mostFaded, (1-l.step[p.cueSource])*olderStep)
	}
	l.used[p.cueSource] += len(p.text)
	l.passages = append(l.passages, p)
}

func isPlan(path string) bool {
	return strings.HasSuffix(path, ".md") && strings.Contains(strings.ToLower(path), "plan")
}

const grepPrograms = "grep egrep rg ag"

// isSearch is true of a command that prints lines of files, and not of one that filters a log.
func isSearch(command string) bool {
	before := ""
	for word := range strings.FieldsSeq(command[:min(len(command), snippetChars)]) {
		if txt.Listed(grepPrograms, word) && before != "|" || txt.Listed("diff show", word) && txt.Listed("git pr --no-pager", before) {
			return true
		}
		before = word
	}
	return false
}
