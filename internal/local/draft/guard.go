package draft

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	minFileChars     = 15
	maxQuestionBytes = 800
)

var (
	chatOpening = txt.Pattern(`(?i)^((sure|certainly|of course|okay|ok|absolutely|sorry|unfortunately)[,!.]|here('s| is| are) |below is |` +
		`i('m|'ll|'ve|'d| am| will| have| can| can't| cannot| apologi[sz]e| need) |as an ai)`)
	chatClosing = txt.Pattern(`(?im)^(let me know|i hope this|hope (this|that) helps|feel free to)\b`)
	// sentence is a line that starts with plain words and ends as prose does.
	sentence      = txt.Pattern("^[*]*[A-Z][a-z']*,?( [\\pL\\d'`_./*-]+,?){2,}( .*)?[.:!?]$")
	askedQuestion = txt.Pattern(`(?is)^[\s#/*>-]*(question|decision[ _]required)\**:\**\s*(.*\pL.*)`)
	questionMark  = txt.Pattern(`[\pL\d'")\x60]\?(\s|$)`)
	dotsAndWords  = txt.Pattern(`^(\.\.\.|…) \(?\pL+ \pL`)
	pythonStubs   = txt.Pattern(`\b(Protocol|overload|abstractmethod)\b`)
	commentStart  = txt.Pattern(`(?://+|/\*+|#+|<!--|--)\s*`)
	elision       = txt.Pattern(`(?i)^[(\[<]?(` +
		`(\.\.\.|…)(\W|$|(the )?(rest|existing|other|more|remaining|previous|same|unchanged|and so on|etc|implementation|code)\b)|` +
		`(the )?(rest of|existing|other|remaining|previous|original|unchanged)( \w+){0,4} ?(\.\.\.|…)|` +
		`(the )?rest of (the |your )?(\w+ )?(code|file|implementation|class|functions?|methods?|logic|tests?)\W*$|` +
		`(the )?(rest|existing|other|remaining|previous|everything else|all other)( \w+){0,4} (unchanged|the same|as before|here|omitted)\W*$|` +
		`(todo:? )?((add|put|insert|write) )?(your |the )?(code|implementation|logic) (goes )?here\b|` +
		`todo:? implement( this| me)?\W*$|(\w+ ){0,4}(omitted|truncated) for brevity|same as (before|the original)\W*$)`)
)

// A reading is what a reply turned out to be. Exactly one field is set.
type reading struct {
	code      string
	question  string
	rejection *Failure
}

func reject(why string) reading { return reading{rejection: &Failure{"the guards", why}} }

// read finds the file in a reply, and applies the guards.
func (j *Job) read(reply Reply, prompt Prompt) reading {
	r := read(j.name, j.target.text, reply)
	// A mark that came from redaction stands where a secret belongs. One that the task spells out is text.
	wanted := len(excerpt.Redactions(j.task.Spec)) > 0 && secrets.Redact(prompt.User) == prompt.User &&
		(j.lastFault == nil || len(excerpt.Redactions(j.lastFault.Detail)) == 0)
	marks := func(text string) int { return len(excerpt.Redactions(strings.ToLower(text))) }
	if !wanted && marks(r.code) > marks(j.target.text) {
		return reject("it holds the mark that stands for a secret left out, which must not go into the file")
	}
	return r
}

func read(name, original string, reply Reply) reading {
	if reply.Cut {
		return reject("it was cut off at the token limit")
	}
	text, closed := withoutThoughts(strings.ReplaceAll(reply.Text, "\r\n", "\n"))
	if !closed {
		return reject("it ends inside a <think> block")
	}
	r := extract(name, text)
	if r.rejection != nil || r.question != "" {
		return r
	}
	if asked := askedQuestion().FindStringSubmatch(r.code); asked != nil && countLines(r.code) == 1 {
		return reading{question: ends(asked[2], maxQuestionBytes)}
	}
	code := strings.TrimRight(strings.TrimLeft(r.code, "\n"), " \t\n") + "\n"
	blanked := string(outline.Blank(name, []byte(code)))
	switch elided := elidedLine(name, code, original); {
	case strings.ContainsRune(code, 0):
		return reject("it is not text")
	case elided != "":
		return reject("it leaves code out: " + txt.OneLine(elided, 100))
	case len(strings.TrimSpace(code)) < minFileChars || strings.TrimSpace(blanked) == "" && !isProse(name):
		return reject("it is too short to be the file")
	case chatOpening().MatchString(code) && !isProse(name):
		return reject("it is conversation, not the file")
	}
	return reading{code: code}
}

// withoutThoughts drops the reasoning with which some models begin.
func withoutThoughts(text string) (rest string, closed bool) {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "<think>") {
		return text, true
	}
	_, rest, closed = strings.Cut(text, "</think>")
	return strings.TrimSpace(rest), closed
}

func isProse(name string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx", ".txt", ".rst", ".adoc"}, strings.ToLower(path.Ext(name)))
}

// extract takes the file out of its fences, if it has any.
func extract(name, text string) reading {
	found, closed := blocks(text)
	if asked := askedQuestion().FindStringSubmatch(text); asked != nil && (len(found) > 0 || countLines(text) <= 8) && strings.ToUpper(asked[1]) == asked[1] {
		question, _, _ := strings.Cut(asked[2], "```")
		return reading{question: ends(question, maxQuestionBytes)}
	}
	// The file may hold fences of its own, which would seem to split it.
	if whole, ok := unwrap(text); ok && len(found) > 1 && holdsFences(name, whole, found[0]) {
		return reading{code: whole.text}
	}
	switch {
	case !isProse(name) && !opensWithTalk(name, text) && !hasFence(outline.Blank(name, []byte(text))):
		return unfenced(name, text)
	case !closed:
		return reject("its code fence is never closed")
	case len(found) == 0 || isProse(name) && !wrapped(name, text, found):
		return unfenced(name, text)
	}
	return choose(name, found)
}

// choose takes the largest block that declares something, since an example of use can be longer
// than the file.
func choose(name string, found []block) reading {
	found = ranked(name, found)
	found = found[max(0, slices.IndexFunc(found, func(b block) bool { return len(declarations(name, b.text)) > 0 })):]
	declared := declarations(name, found[0].text)
	for _, other := range found[1:] {
		missing := func(d string) bool { return d != "main" && !slices.Contains(declared, d) }
		if other.tag == found[0].tag && slices.ContainsFunc(declarations(name, other.text), missing) {
			return reject("it spreads the code over several blocks")
		}
	}
	return reading{code: found[0].text}
}

// holdsFences reports whether a reply that starts and ends with a fence is one file.
func holdsFences(name string, whole, first block) bool {
	if _, closed := blocks(whole.text); isProse(name) {
		return closed && (whole.tag == "" || tagged(name, whole.tag))
	}
	return !outline.File(name, []byte(first.text)).Balanced && outline.File(name, []byte(whole.text)).Balanced
}

// wrapped reports whether a document is inside a block, rather than a text with blocks in it.
func wrapped(name, text string, found []block) bool {
	if _, ok := unwrap(text); ok && len(found) == 1 {
		return true
	}
	first, _, _ := strings.Cut(text, "\n")
	_, opens := parseFence(first)
	return (opens || chatOpening().MatchString(text)) && len(found) == 1 && tagged(name, found[0].tag)
}

func opensWithTalk(name, text string) bool {
	first, _, _ := strings.Cut(text, "\n")
	return chatOpening().MatchString(text) || !isProse(name) && sentence().MatchString(strings.TrimSpace(first))
}

func unfenced(name, text string) reading {
	last := text[strings.LastIndexByte(text, '\n')+1:]
	prose := opensWithTalk(name, text)
	asks := questionMark().MatchString(text) && len(text) <= maxQuestionBytes
	switch {
	case asks && (prose || countLines(text) == 1 && strings.HasSuffix(text, "?") && unicode.IsUpper(rune(text[0]))):
		return reading{question: text}
	case prose || chatClosing().MatchString(last) || !isProse(name) && sentence().MatchString(last):
		return reject("it is conversation, not the file")
	}
	return reading{code: text}
}

// elidedLine returns the first new line with a comment that stands in for code.
func elidedLine(name, code, original string) string {
	start := 0
	for line := range strings.Lines(code) {
		text := strings.TrimRight(line, " \t\n")
		marks := commentStart().FindAllStringIndex(text, -1)
		if rest := strings.TrimSpace(text); dotsAndWords().MatchString(rest) || rest == "..." && !dotsMayStand(name, code) {
			marks = append(marks, []int{len(text) - len(rest), len(text) - len(rest)})
		}
		for _, at := range marks {
			isText := isProse(name) && !strings.HasPrefix(text[at[0]:], "<!--") && at[0] != at[1]
			if elision().MatchString(text[at[1]:]) && !isText && isCode(name, code, start+at[0]) && !strings.Contains(original, strings.TrimSpace(text)) {
				return strings.TrimSpace(text)
			}
		}
		start += len(line)
	}
	return ""
}

// dotsMayStand reports whether a line of three dots can belong in a file.
func dotsMayStand(name, code string) bool {
	return isProse(name) || slices.Contains([]string{".pyi", ".yaml", ".yml"}, path.Ext(name)) || pythonStubs().MatchString(code)
}

// isCode reports whether an offset is outside every string and comment: a letter put there survives blanking.
func isCode(name, code string, offset int) bool {
	return outline.Blank(name, []byte(code[:offset]+"x"+code[offset:]))[offset] == 'x'
}

// declarations names the functions, methods and types of a file, but for those inside functions.
func declarations(name, text string) []string {
	var names []string
	for _, d := range outline.File(name, []byte(text)).Decls {
		switch {
		case d.Kind == outline.KindMethod && d.Owner != "":
			names = append(names, d.Owner+"."+d.Name)
		case d.Depth == 0 && (d.IsFunc() || d.IsType()):
			names = append(names, d.Name)
		}
	}
	return names
}
