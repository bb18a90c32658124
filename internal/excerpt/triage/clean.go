package triage

import (
	"strings"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

// clean returns a raw line as a terminal would leave it: without escapes and control characters,
// and with only its last state if it was redrawn. It also reports whether any of it was red.
func clean(raw string) (text string, red bool) {
	text = strings.TrimRight(raw, "\r")
	for i := range len(text) {
		if isControl(text[i]) {
			text, red = stripEscapes(text)
			return lastDrawn(text), red
		}
	}
	return text, false
}

// unspell turns colour codes spelt with a caret, as in ^[[31m, back into escapes.
func unspell(s string) string {
	if !strings.Contains(s, "^[[") {
		return s
	}
	pieces := strings.Split(strings.ReplaceAll(s, "^[(B", ""), "^[[")
	for i, piece := range pieces[1:] {
		rest := strings.TrimLeft(piece, "0123456789;?")
		if end := byteAt(rest, 0); end == 'm' || end == 'K' || txt.IsLetter(end) && rest != piece {
			pieces[i+1] = "\x1b[" + piece
		} else {
			pieces[i+1] = "^[[" + piece
		}
	}
	return strings.Join(pieces, "")
}

func isControl(b byte) bool { return b < ' ' && b != '\t' || b == 0x7f }

// stripEscapes keeps carriage returns, and reports whether anything was printed in red.
func stripEscapes(s string) (plain string, red bool) {
	var out strings.Builder
	out.Grow(len(s))
	for len(s) > 0 {
		i := 0
		for i < len(s) && (!isControl(s[i]) || s[i] == '\r') {
			i++
		}
		out.WriteString(s[:i])
		if s = s[i:]; s != "" {
			n := escapeLength(s)
			red = red || s[n-1] == 'm' && (strings.Contains(s[:n], "31") || strings.Contains(s[:n], "91"))
			s = s[n:]
		}
	}
	return out.String(), red
}

// escapeLength is the length of the escape sequence, or lone control character, that starts s.
func escapeLength(s string) int {
	if s[0] != 0x1b || len(s) < 2 {
		return 1
	}
	switch s[1] {
	case '[':
		i := 2
		for i < len(s) && s[i] >= ' ' && s[i] <= '?' {
			i++
		}
		if i < len(s) && s[i] >= '@' && s[i] <= '~' {
			return i + 1
		}
	case ']':
		if end := strings.IndexAny(s[2:], "\a\x1b") + 2; end >= 2 && s[end] == '\a' {
			return end + 1
		} else if end >= 2 && strings.HasPrefix(s[end:], "\x1b\\") {
			return end + 2
		}
	case '(', ')':
		if len(s) > 2 && (txt.IsDigit(s[2]) || s[2] == 'A' || s[2] == 'B') {
			return 3
		}
	case '=', '>', '7', '8', 'M':
		return 2
	}
	return 1
}

// lastDrawn returns the last state of a line with carriage returns. An error that a progress bar
// drew over is kept before it.
func lastDrawn(s string) string {
	s = strings.TrimRight(s, "\r \t")
	at := strings.LastIndexByte(s, '\r')
	if at < 0 {
		return s
	}
	last, earlier := s[at+1:], s[:at]
	if i := findTrouble(earlier); i >= 0 && findTrouble(last) < 0 {
		state, _, _ := strings.Cut(earlier[strings.LastIndexByte(earlier[:i], '\r')+1:], "\r")
		return state + " " + excerpt.Cut(utf8.RuneCountInString(earlier)-utf8.RuneCountInString(state)+1) + " " + last
	}
	return last
}

// Clean returns one line of output as a terminal would leave it.
func Clean(raw string) string {
	text, _ := clean(raw)
	return text
}
