// Package host records how Claude Code behaves: what it shows of a result, and where it keeps
// its files. The figures were observed on 2.1.328.
package host

const (
	// SuccessChars is the longest output of a successful command that is shown whole.
	SuccessChars = 30_000
	// PreviewChars is how much of a longer one is shown.
	PreviewChars = 2_000
	// FailureChars is the longest output of a failing command that is shown whole.
	FailureChars = 11_000
	// FailureEndChars is how much is shown from each end of a longer one's first SuccessChars.
	FailureEndChars = 5_000
	// ContextChars is the most additionalContext that arrives whole.
	ContextChars = 9_500
	// ReadBytes is the largest file that a whole Read accepts.
	ReadBytes = 256 << 10
	// ReadChars estimates where a Read stops: 25,000 tokens at the low end of 2.1 to 2.8
	// characters a token, so that a saving is never overstated.
	ReadChars = 52_500
)

// Cuts reports whether the host would leave out part of a command's output of this size.
func Cuts(size int64, failed bool) bool {
	if failed {
		return size > FailureChars
	}
	return size > SuccessChars
}

// BashShown is how many characters of a command's output the host shows the model.
func BashShown(size int64, failed bool) int {
	switch {
	case !Cuts(size, failed):
		return int(size)
	case failed:
		return 2 * FailureEndChars
	default:
		return PreviewChars
	}
}

// ReadShown is how many characters the host shows for a whole Read of a file, line numbers included.
func ReadShown(size int64, lines int) int {
	if size > ReadBytes {
		return 0
	}
	shown := int(size)
	for first := 1; first <= lines; first *= 10 {
		shown += lines - first + 1 // one more digit from this line on
	}
	return min(shown+lines, ReadChars)
}
