package excerpt

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	// Header starts each line in which Spillway speaks.
	Header = "[spillway]"
	// Redacted stands where the first secret was: see [Redaction].
	Redacted = redactedStart + "]"

	redactedStart = "[redacted"
)

// Redaction stands where the nth distinct secret was, counting from 1.
func Redaction(n int) string {
	if n == 1 {
		return Redacted
	}
	return redactedStart + " " + strconv.Itoa(n) + "]"
}

// Redactions returns the number of each such mark in text.
func Redactions(text string) (numbers []int) {
	for {
		var found bool
		if _, text, found = strings.Cut(text, redactedStart); !found {
			return numbers
		}
		const longest = len(" 999999999]")
		inside, _, closed := strings.Cut(text[:min(len(text), longest)], "]")
		if n, err := strconv.Atoi(strings.TrimPrefix(inside, " ")); closed && inside == "" {
			numbers = append(numbers, 1)
		} else if closed && err == nil && inside[0] == ' ' {
			numbers = append(numbers, n)
		}
	}
}

// Gap is the line, without its newline, that stands for lines left out.
func Gap(s Span) string { return "[… " + s.String() + "]" }

// Cut stands inside a line for n characters left out.
func Cut(n int) string { return "[… " + strconv.Itoa(n) + " chars]" }

// Clip is [txt.Prefix] with a mark for what it leaves out.
func Clip(text string, n int) string {
	kept := txt.Prefix(text, n)
	if len(kept) == len(text) {
		return text
	}
	return kept + Cut(utf8.RuneCountInString(text[len(kept):]))
}
