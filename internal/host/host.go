// Package host records how Claude Code behaves: what it shows of a result, and where it keeps
// its files. The figures were observed on 2.1.358.
package host

const (
	// PreviewChars is how much is shown of a successful command's output that is too long.
	PreviewChars = 2_000
	// ContextChars is the most additionalContext that arrives whole.
	ContextChars = 9_500
	// ReadBytes is the largest file that a whole Read accepts.
	ReadBytes = 256 << 10

	// A failure longer than failureChars loses all but failureEndChars at each end.
	failureChars    = 11_000
	failureEndChars = 5_000
)

// Limits are the sizes that the user can set. A field that is 0 has the host's default.
type Limits struct {
	// SuccessChars is the longest output of a successful command that is shown whole.
	SuccessChars int `json:",omitempty"`
	// WindowChars is how much of any output the host reads. Of a failure, the rest is lost.
	WindowChars int `json:",omitempty"`
	// ReadTokens is where a whole Read stops.
	ReadTokens int `json:",omitempty"`
}

func orDefault(value, fallback int) int {
	if value > 0 {
		return value
	}
	return fallback
}

func (l Limits) window() int { return orDefault(l.WindowChars, 30_000) }

// Whole is the longest output of a command that is shown whole.
func (l Limits) Whole(failed bool) int {
	if failed {
		return min(l.window(), failureChars)
	}
	return min(l.window(), orDefault(l.SuccessChars, 30_000))
}

// Cuts reports whether the host would leave out part of a command's output of this size.
func (l Limits) Cuts(size int64, failed bool) bool { return size > int64(l.Whole(failed)) }

// Visible says which part of a command's output the host shows: what is before head, and what is
// from tail up to end.
func (l Limits) Visible(size int64, failed bool) (head, tail, end int64) {
	end = min(size, int64(l.window()))
	switch {
	case !l.Cuts(size, failed):
		return size, size, size
	case !failed:
		return min(end, PreviewChars), end, end
	case end <= failureChars:
		return end, end, end
	}
	return failureEndChars, end - failureEndChars, end
}

// BashShown is how many characters of a command's output the host shows the model.
func (l Limits) BashShown(size int64, failed bool) int {
	head, tail, end := l.Visible(size, failed)
	return int(head + end - tail)
}

// ReadChars estimates where a Read stops, at the low end of 2.1 to 2.8 characters a token so that
// a saving is never overstated.
func (l Limits) ReadChars() int { return orDefault(l.ReadTokens, 25_000) * 21 / 10 }

// ReadShown is how many characters the host shows for a whole Read of a file, line numbers included.
func (l Limits) ReadShown(size int64, lines int) int {
	if size > ReadBytes {
		return 0
	}
	shown := int(size)
	for first := 1; first <= lines; first *= 10 {
		shown += lines - first + 1 // one more digit from this line on
	}
	return min(shown+lines, l.ReadChars())
}
