package host

import "cmp"

// A Profile is what a host shows the model when nothing interferes. Sizes are characters.
type Profile struct {
	Name string // as people know the host
	// Success and Failure say what is shown of a command's output.
	Success, Failure Cut
	// NoteChars is the longest note that arrives whole.
	NoteChars int
	// ReadBytes is the largest file that a whole Read accepts, and ReadChars where one stops.
	ReadBytes int64
	ReadChars int
	// RangeWords completes "Read a range with", and WholeWords "Read it again".
	RangeWords, WholeWords string
	// OffWords completes "For a command's own output,", where a command has no description.
	OffWords string
}

// A Cut says what a host shows of an output: all of it up to Whole, and of a longer one the Head
// and the Tail of its first Window. A Window of 0 is all of it.
type Cut struct{ Whole, Head, Tail, Window int }

// Cut returns what applies to a command that ended with this status.
func (p Profile) Cut(status int) Cut {
	if status == 0 {
		return p.Success
	}
	return p.Failure
}

// Cuts reports whether the host would leave out part of an output of this size.
func (c Cut) Cuts(size int64) bool { return size > int64(c.Whole) }

// Visible says which part of an output is shown: what is before head, and what is from tail up to end.
func (c Cut) Visible(size int64) (head, tail, end int64) {
	if !c.Cuts(size) {
		return size, size, size
	}
	end = min(size, cmp.Or(int64(c.Window), size))
	head = min(end, int64(c.Head))
	return head, max(head, end-int64(c.Tail)), end
}

// Shown is how much of an output the model gets.
func (c Cut) Shown(size int64) int {
	head, tail, end := c.Visible(size)
	return int(head + end - tail)
}

// ReadShown is how much the model gets for a whole Read of a file, line numbers included.
func (p Profile) ReadShown(size int64, lines int) int {
	if size > p.ReadBytes {
		return 0
	}
	shown := int(size)
	for first := 1; first <= lines; first *= 10 {
		shown += lines - first + 1 // one more digit from this line on
	}
	return min(shown+lines, p.ReadChars)
}
