package excerpt

import "strconv"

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
