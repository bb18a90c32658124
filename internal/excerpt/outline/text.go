package outline

import (
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

func isWordByte(c byte) bool { return txt.IsLetter(c) || txt.IsDigit(c) || c == '_' || c >= 0x80 }
func isSpace(c byte) bool    { return c <= ' ' }

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func isOpener(c byte) bool { return c == '(' || c == '[' || c == '{' }
func isCloser(c byte) bool { return c == ')' || c == ']' || c == '}' }

func closerOf(c byte) byte {
	switch c {
	case '(':
		return ')'
	case '[', '{', '<':
		return c + 2
	}
	return c
}

// oneLine makes a name fit to print: on one line, and of bounded length.
func oneLine(name string) string {
	const maxName = 200
	if strings.ContainsAny(name, "\r\n\t") {
		name = strings.Join(strings.Fields(name), " ")
	}
	return txt.Prefix(name, maxName)
}

// lineIndex holds the offset at which each line starts.
type lineIndex []int32

func lineStarts(src string) lineIndex {
	starts := make(lineIndex, 1, strings.Count(src, "\n")+1)
	for at := lineEnd(src, 0); at < len(src); at = lineEnd(src, at+1) {
		starts = append(starts, int32(at+1))
	}
	return starts
}

func (x lineIndex) line(offset int) int {
	n, _ := slices.BinarySearch(x, int32(offset+1))
	return max(n, 1)
}

// lineEnd returns the offset of the first "\n" at or after from, or the length of src.
func lineEnd(src string, from int) int {
	if n := strings.IndexByte(src[from:], '\n'); n >= 0 {
		return from + n
	}
	return len(src)
}
