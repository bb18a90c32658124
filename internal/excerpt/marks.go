package excerpt

import (
	"strconv"
	"unicode/utf8"
)

const (
	// Header starts each line in which Spillway speaks.
	Header = "[spillway]"
	// Redacted stands where a secret was.
	Redacted = "[redacted]"
)

// Gap is the line, without its newline, that stands for lines left out.
func Gap(s Span) string { return "[… " + s.String() + "]" }

// Cut stands inside a line for n characters left out.
func Cut(n int) string { return "[… " + strconv.Itoa(n) + " chars]" }

// Count writes n with a comma between thousands.
func Count[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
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

// Clip is Prefix with a mark for what it leaves out.
func Clip(text string, n int) string {
	kept := Prefix(text, n)
	if len(kept) == len(text) {
		return text
	}
	return kept + Cut(utf8.RuneCountInString(text[len(kept):]))
}
