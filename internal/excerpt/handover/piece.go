package handover

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

// A topic is what a piece is about, which decides when it gets room.
type topic int

const (
	dropped topic = iota // a later piece says the same
	words                // the user's
	asked                // what the user replied to
	rule
	file
	testRun
	commit
	failure
	report
	plan
	closing // the model's last message of a turn
	latest  // a step shortly before the compaction
	code    // declarations that the model wrote
	topics
)

// A piece is one quotation that the record may hold.
type piece struct {
	topic topic
	label string
	text  string
	at    excerpt.Span // where the past has it, or has its outcome
	// fromEnd is set when the end of the text matters most.
	fromEnd bool
	// then is what worked after a failure. It is shown whenever the failure is.
	then *piece

	shown string // as the record has it, or ""
}

// longest is the most bytes of one text that a record holds.
const longest = 6000

// render returns the piece with about limit bytes of its text.
func (p *piece) render(limit int) string {
	if p.text == "" {
		return excerpt.Header + " " + strings.Trim(tag(p.label+" L"+p.at.String()), "[]") + "\n"
	}
	head := limit * 2 / 3
	if p.fromEnd {
		head = 0
	}
	return tag(p.label+" L"+p.at.String()) + " " + quote(shorten(p.text, head, limit-head)) + "\n"
}

// shorten keeps about so many bytes of the start and the end of a text, in whole lines or words if it can.
func shorten(text string, head, tail int) string {
	const worthCutting = 40
	if len(text) <= head+tail+worthCutting {
		return text
	}
	start, end := txt.Prefix(text, head), text[len(txt.Prefix(text, len(text)-tail)):]
	for _, gap := range []string{"\n", " "} {
		if i := strings.LastIndex(start, gap); i > head*2/3 {
			start = start[:i+1]
			break
		}
	}
	for _, gap := range []string{"\n", " "} {
		if i := strings.Index(end, gap); i >= 0 && i < tail/3 {
			end = end[i:]
			break
		}
	}
	return start + excerpt.Cut(utf8.RuneCountInString(text[len(start):len(text)-len(end)])) + end
}

// tag puts a label in brackets. A label may hold a name that someone else chose.
func tag(label string) string {
	const width = 59
	return "[" + txt.OneLine(strings.NewReplacer("[", "", "]", "").Replace(label), width) + "]"
}

// continued starts a quoted line that could otherwise pass for the start of a piece.
const continued = "[>] "

// quote returns text in which no later line starts as a tag does, and nothing steers a terminal.
func quote(text string) string {
	text = unseen().ReplaceAllLiteralString(lineBreak().ReplaceAllLiteralString(text, "\n"), excerpt.Cut(1))
	return likeTag().ReplaceAllString(text, "\n"+continued+"$1")
}

var (
	lineBreak = txt.Pattern(`\r\n|[\r\v\f\x{85}\x{2028}\x{2029}]`)
	unseen    = txt.Pattern(`[^\P{Cc}\n\t]|[\x{202a}-\x{202e}\x{2066}-\x{2069}]`)
	likeTag   = txt.Pattern(`\n([\t\pZ\p{Cf}]*[\[［])`)
)

// size counts characters as hosts do, in UTF-16.
func size(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}
