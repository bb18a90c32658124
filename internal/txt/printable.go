package txt

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Controls reports whether a terminal or a browser would obey r and not show it: the control
// characters other than newline and tab, and those that reverse the direction of text.
func Controls(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\n' && r != '\t' || r == 0x7f
	}
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029'
}

// Printable spells out each character that [Controls], as \x1b or \u202e, and replaces bytes that
// are not UTF-8.
func Printable(text string) string {
	plain := 0 // most text is all ASCII, which needs no decoding
	for plain < len(text) && (text[plain]-' ' < 0x7f-' ' || text[plain] == '\n' || text[plain] == '\t') {
		plain++
	}
	if rest := text[plain:]; utf8.ValidString(rest) && !strings.ContainsFunc(rest, Controls) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case !Controls(r):
			out.WriteRune(r)
		case r <= unicode.MaxLatin1:
			fmt.Fprintf(&out, `\x%02x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

// OneLine is the start of text, printable and with single spaces for white space, in at most
// about width characters.
func OneLine(text string, width int) string {
	var out strings.Builder
	gap := false
	for _, r := range text {
		if unicode.IsSpace(r) {
			gap = out.Len() > 0
			continue
		}
		if gap {
			out.WriteByte(' ')
			gap, width = false, width-1
		}
		if width--; width < 0 {
			out.WriteRune('…')
			break
		}
		out.WriteRune(r)
	}
	return Printable(out.String())
}

// Prefix returns at most the first n bytes of text, without splitting a character.
func Prefix(text string, n int) string {
	if n >= len(text) {
		return text
	}
	for back := 1; back < utf8.UTFMax && n > 0 && !utf8.RuneStart(text[n]); back++ {
		n--
	}
	return text[:n]
}
