package scout

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/transcript"
)

// A voice is where in a conversation some text comes from.
type voice int

const (
	aboutFile   voice = iota // prose from anyone, where it is about this file
	fromUser                 // the user's words, a brief, a plan or a summary
	fromModel                // the model's words and thoughts
	inSearch                 // commands and search patterns
	inOtherFile              // what was just read or changed in other files
	inResult                 // failures, and results that name this file
	voices
)

// A pointer is a way in which a conversation gives line numbers.
type pointer int

const (
	bySpeech  pointer = iota // someone said them
	byFailure                // a compiler, a test or a linter
	bySearch                 // grep, or the hunks of a diff
	byRead                   // an earlier Read of a slice
	pointers
)

// A passage is some text of the conversation. Its weight, at most 1, falls with its age.
type passage struct {
	text    string
	voice   voice
	pointer pointer
	weight  float32
	ofFile  bool // the output of a command that named only this file
}

// A place is lines of the file that the conversation pointed at.
type place struct {
	excerpt.Span
	pointer pointer
	weight  float32
}

// cues is what a conversation says about one file.
type cues struct {
	file   target
	terms  termTable
	places []place
	prompt string // the user's last words
	remark string // the model's last words since then
	about  []byte // the first of the lines that are about the file
}

// The most bytes taken from one passage, and from each voice.
const (
	passageChars = 24 << 10
	snippetChars = 3 << 10
	readChars    = 9 << 10
	voiceChars   = 32 << 10
)

// shortPrompt is the length in bytes below which every word of a prompt is taken to matter.
const shortPrompt = 1000

// recentReads is how many of the files read last give cues.
const recentReads = 2

// How cues fade: by each earlier turn, and by each earlier passage of one voice down to a floor.
const (
	earlierTurn = 0.5
	olderStep   = 0.85
	mostFaded   = 0.3
)

// A listener walks a conversation backwards and collects its passages.
type listener struct {
	*cues
	reads    int // of other files, that were heard
	passages []passage
	used     [voices]int
	results  map[string]transcript.ToolResult // those whose call has not been reached
	turn     float32                          // the weight of the turn being read
	step     [voices]float32                  // how far each voice has faded within it
}

func readCues(path string, records []transcript.Record) *cues {
	records = sinceCompaction(records)
	l := listener{cues: &cues{file: newTarget(path, records)}, results: map[string]transcript.ToolResult{}, turn: 1}
	for i := range slices.Backward(records) {
		l.hear(&records[i])
	}
	l.digest(l.passages)
	return l.cues
}

// digest takes the terms and places from passages.
func (c *cues) digest(passages []passage) {
	c.file.strict = slices.ContainsFunc(passages, func(p passage) bool { return c.file.namedInFull(p.text) })
	for _, p := range passages {
		c.read(p)
	}
	// A short prompt that names no file is about whichever file the model opens for it.
	if len(c.prompt) < shortPrompt && len(slices.Collect(c.file.mentions(c.prompt))) == 0 {
		c.terms.add(c.prompt, aboutFile, 1, false)
	}
}

// sinceCompaction drops what the model no longer holds, and other agents' records.
func sinceCompaction(records []transcript.Record) []transcript.Record {
	for i := range slices.Backward(records) {
		if records[i].Boundary || records[i].Summary {
			records = records[i:]
			break
		}
	}
	foreign := func(r transcript.Record) bool { return r.Sidechain != records[len(records)-1].Sidechain }
	if slices.ContainsFunc(records, foreign) {
		return slices.DeleteFunc(slices.Clone(records), foreign)
	}
	return records
}

func (l *listener) hear(r *transcript.Record) {
	for _, result := range r.Results {
		l.results[result.UseID] = result
	}
	for _, use := range slices.Backward(r.Uses) {
		l.hearCall(use)
	}
	switch {
	case r.Role == transcript.Assistant:
		if l.remark == "" && l.prompt == "" {
			l.remark = r.Text
		}
		l.add(passage{text: r.Text, voice: fromModel})
		l.add(passage{text: r.Thinking, voice: fromModel})
	case r.IsPrompt():
		l.add(passage{text: r.Text, voice: fromUser})
		if l.prompt == "" {
			l.prompt = r.Text
		}
		// A few words, such as "yes, do that", leave the subject as it was.
		const fullPrompt = 200
		l.turn *= 1 - (1-earlierTurn)*float32(min(len(r.Text), fullPrompt))/fullPrompt
	case r.Summary:
		l.add(passage{text: r.Text, voice: fromUser})
	case r.Role == transcript.User && strings.Contains(r.Text, l.file.base):
		l.add(passage{text: r.Text, voice: fromModel}) // an editor's selection, or an agent's report
	}
}

func (l *listener) hearCall(use transcript.ToolUse) {
	result := l.results[use.ID]
	path := use.Input.Get("file_path").Str
	switch {
	case use.Name == "Read" && l.file.is(path):
		if first, n := int(use.Input.Get("offset").Int()), int(use.Input.Get("limit").Int()); first > 0 && n > 0 {
			l.places = append(l.places, place{excerpt.Span{First: first, Last: first + n - 1}, byRead, l.turn})
		}
	case use.Name == "Read" && isPlan(path):
		l.add(passage{text: result.Text(), voice: fromUser})
	case use.Name == "Read" && !strings.HasSuffix(path, ".log"):
		// Other files are most of a conversation, and only the last few say much about this one.
		if result.Content != "" && l.reads < recentReads {
			l.reads++
			text := result.Text()
			l.add(passage{text: text[:min(len(text), readChars)], voice: inOtherFile})
		}
	case use.Name == "ExitPlanMode":
		l.add(passage{text: use.Input.Get("plan").Str, voice: fromUser})
	case use.Name == "Write" && isPlan(path):
		l.add(passage{text: use.Input.Get("content").Str, voice: fromModel})
	case use.EditedPath() != "":
		l.add(passage{text: stringsIn(use.Input, "old_string", "new_string", "content"), voice: inOtherFile})
	case hasAnyPrefix(use.Name, "Agent", "Task", "Todo"):
		if strings.Contains(string(result.Content), l.file.base) {
			l.add(passage{text: result.Text(), voice: fromModel})
		}
		l.add(passage{text: stringsIn(use.Input, "prompt", "subject", "description", "content"), voice: fromModel})
	default:
		l.hearResult(use, result)
		l.add(passage{text: stringsIn(use.Input, "pattern", "command", "query"), voice: inSearch})
	}
}

func (l *listener) hearResult(use transcript.ToolUse, result transcript.ToolResult) {
	if l.used[inResult] > voiceChars {
		return
	}
	p := passage{voice: inResult, pointer: byFailure}
	command := use.Input.Get("command").Str
	if use.Name == "Grep" || isSearch(command) {
		p.pointer = bySearch
		p.ofFile = l.file.onlyFileIn(command + " " + use.Input.Get("path").Str)
	}
	raw := string(result.Content)
	failed := result.IsError || p.pointer == byFailure && (strings.Contains(raw, "FAIL") || strings.HasPrefix(raw, `"`+excerpt.Header))
	if p.ofFile || failed || strings.Contains(raw, l.file.base) {
		p.text = result.Text()
		l.add(p)
	}
}

func (l *listener) add(p passage) {
	if p.text == "" || l.used[p.voice] > voiceChars {
		return
	}
	p.text = p.text[:min(len(p.text), passageChars)]
	p.weight = l.turn * (1 - l.step[p.voice])
	if p.voice != fromUser {
		l.step[p.voice] = 1 - max(mostFaded, (1-l.step[p.voice])*olderStep)
	}
	l.used[p.voice] += len(p.text)
	l.passages = append(l.passages, p)
}

func isPlan(path string) bool {
	return strings.HasSuffix(path, ".md") && strings.Contains(strings.ToLower(path), "plan")
}

// isSearch is true of a command that prints lines of files, and not of one that filters a log.
func isSearch(command string) bool {
	before := ""
	for word := range strings.FieldsSeq(command[:min(len(command), snippetChars)]) {
		if in(word, "grep egrep rg ag") && before != "|" || in(word, "diff show") && in(before, "git pr --no-pager") {
			return true
		}
		before = word
	}
	return false
}

// stringsIn is the start of the strings that have one of the keys, at any depth of a tool's input.
func stringsIn(input transcript.JSON, keys ...string) string {
	var text strings.Builder
	var visit func(key, value gjson.Result) bool
	depth := 0
	visit = func(key, value gjson.Result) bool {
		if value.Type == gjson.JSON && depth < 3 {
			depth++
			value.ForEach(visit)
			depth--
		} else if slices.Contains(keys, key.Str) {
			text.WriteString(value.Str)
			text.WriteByte('\n')
		}
		return true
	}
	visit(gjson.Result{}, gjson.Parse(string(input)))
	return text.String()[:min(text.Len(), snippetChars)]
}
