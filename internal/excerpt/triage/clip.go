package triage

import (
	"strings"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

const (
	// longestLine is the most bytes of one line that are kept for analysis.
	longestLine = 8 << 10
	// pieceBytes is how much of a longer line is kept from its start, its first trouble and its end.
	pieceBytes = 400
)

// findTrouble returns the offset of the likeliest sign of a failure in a long text, or -1.
func findTrouble(s string) int {
	for _, sign := range [...]string{
		"FAIL", "Error:", "error:", "ERROR", "Exception:", "panic:", "fatal:", `:"fail`, `: "fail`, `:"error`, `: "error`, "failed:",
	} {
		if i := strings.Index(s, sign); i >= 0 {
			return i
		}
	}
	return -1
}

// A condenser gathers one line of any length from its pieces.
type condenser struct {
	head    string // all of the line while it is short
	trouble string // the text around the first trouble after the head
	tail    string
	// Characters from the start of the line to trouble, and in all; both 0 while it is short.
	troubleAt, length int
}

func (c *condenser) empty() bool { return c.head == "" }

func (c *condenser) add(piece string) {
	if c.length == 0 {
		if c.head += piece; len(c.head) <= longestLine {
			return
		}
		end := cutPoint(c.head, pieceBytes)
		c.head, piece = strings.Clone(c.head[:end]), c.head[end:]
		c.length = countCharacters(c.head)
	}
	start := c.length - countCharacters(c.tail)
	c.length += countCharacters(piece)
	piece = c.tail + piece
	if c.trouble == "" {
		if at := findTrouble(piece); at >= 0 && at+pieceBytes < len(piece) {
			from := cutPoint(piece, at-pieceBytes/2)
			c.trouble = strings.Clone(piece[from:cutPoint(piece, at+pieceBytes)])
			c.troubleAt = start + countCharacters(piece[:from])
		}
	}
	c.tail = strings.Clone(piece[cutPoint(piece, len(piece)-pieceBytes-pieceBytes/2):])
}

func (c *condenser) line(number int) line {
	if c.length == 0 {
		return line{number: number, text: c.head}
	}
	var text string
	shown := 0
	for _, p := range [...]struct {
		text string
		at   int
	}{{c.head, 0}, {c.trouble, c.troubleAt}, {c.tail, c.length - countCharacters(c.tail)}} {
		if p.text != "" {
			if p.at > 0 {
				text += " " + excerpt.Cut(max(0, p.at-shown)) + " "
			}
			piece, _ := clean(p.text)
			text += piece
			shown = p.at + countCharacters(p.text)
		}
	}
	if strings.Contains(strings.TrimRight(c.tail, "\r"), "\r") && c.trouble == "" { // a progress bar
		return line{number: number, text: c.tail}
	}
	return line{number: number, text: text, traits: condensed}
}

// countCharacters counts bytes that start a character, so pieces cut anywhere add up.
func countCharacters(s string) (n int) {
	for i := range len(s) {
		if utf8.RuneStart(s[i]) {
			n++
		}
	}
	return n
}

// cutPoint returns an offset at or shortly before at that splits no character, escape or mark and,
// if it can, no word: half a secret would not be recognised.
func cutPoint(s string, at int) int {
	if at <= 0 || at >= len(s) {
		return max(0, min(at, len(s)))
	}
	near := max(0, at-100)
	if i := strings.LastIndexAny(s[near:at], "[\x1b"); i >= 0 && at-near-i < 24 {
		at = near + i
		if at > 0 && s[at-1] == 0x1b {
			at--
		}
		return at
	}
	if i := strings.LastIndexAny(s[near:at], " \t,\""); i >= 0 {
		return near + i + 1
	}
	for at > 0 && !utf8.RuneStart(s[at]) {
		at--
	}
	return at
}

// display is a line as it is shown: valid UTF-8, redacted, and about width bytes at most.
func (g *log) display(l *line, width int, spared []excerpt.Span) string {
	text := g.redact(l, spared)
	if len(text) <= width+40 || l.has(condensed) && width >= wideLine {
		return text
	}
	if l.has(condensed) {
		text, _, _ = strings.Cut(text, " [… ")
		return text[:cutPoint(text, width)] + " […]"
	}
	return clip(text, width)
}

// clip keeps the start and the end of text, and what surrounds the first trouble between them.
func clip(text string, width int) string {
	cut := func(s string) string { return " " + excerpt.Cut(countCharacters(s)) + " " }
	head, tail := cutPoint(text, width*2/3), cutPoint(text, len(text)-width/3)
	if at := findTrouble(text[head:max(head, tail)]); at >= 0 && findTrouble(text[:head]) < 0 {
		at += head
		head, tail = cutPoint(text, width/4), cutPoint(text, len(text)-width/6)
		from, to := max(head, cutPoint(text, at-width/6)), min(tail, cutPoint(text, at+width/2))
		if from < to {
			return text[:head] + cut(text[head:from]) + text[from:to] + cut(text[to:tail]) + text[tail:]
		}
	}
	tail = max(head, tail)
	return text[:head] + cut(text[head:tail]) + text[tail:]
}

// trimRules shortens a rule at either end of text. One drawn in ASCII stays unless all is set: it may
// be what someone will search for.
func trimRules(text string, all bool) string {
	const longest = 3
	for _, stroke := range [...]string{"─", "━", "═", "⎯", "┈", "=", "-", "_", "*"} {
		if len(stroke) == 1 && !all {
			break
		}
		rule := strings.Repeat(stroke, longest+1)
		for strings.HasSuffix(text, rule) {
			text = text[:len(text)-len(stroke)]
		}
		for strings.HasPrefix(text, rule) {
			text = text[len(stroke):]
		}
	}
	return text
}
