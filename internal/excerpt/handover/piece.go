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
	closing  // the model's last message of a turn
	latest   // a step shortly before the compaction
	edit     // what one of the last edits wrote
	declared // the declarations that an edit wrote
	topics
)

// A piece is one quotation that the record may hold.
type piece struct {
	topic topic
	label string
	text  string
	at    excerpt.Span // where the past has it, or has its outcome
	// answered is set on a closing message that the user's reply leans on. Its end matters most.
	answered bool
	// then is what worked after a failure. It is shown whenever the failure is.
	then *piece
	// covers is a piece that says a part of this one, and gives way to it.
	covers *piece

	shown string // as the record has it, or ""
}

// question is how many bytes at the end of a message usually hold what it asks.
const question = 400

// render returns the piece with about limit bytes of its text.
func (p *piece) render(limit int) string {
	name := plain(p.label) + " L" + p.at.String()
	if p.text == "" {
		return excerpt.Header + " " + name + "\n"
	}
	head := limit * 2 / 3
	if p.answered {
		head = max(0, limit-question) * 2 / 3
	}
	return "[" + name + "] " + quote(shorten(p.text, head, limit-head)) + "\n"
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
			start = strings.TrimRight(start[:i], "\n")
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

// plain fits a label for a tag. It may hold a name that someone else chose.
func plain(label string) string {
	const width = 44
	return txt.OneLine(strings.ReplaceAll(label, "]", ")"), width)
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
