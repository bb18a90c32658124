package outline

import (
	"slices"
	"strings"
)

func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c >= 0x80 }
func isLetter(c byte) bool   { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isDigit(c byte) bool    { return c >= '0' && c <= '9' }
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

// oneLine makes a name fit to print: valid UTF-8, on one line, and of bounded length.
func oneLine(name string) string {
	const maxName = 200
	name = name[:min(len(name), maxName)]
	if strings.ContainsAny(name, "\r\n\t") {
		name = strings.Join(strings.Fields(name), " ")
	}
	return strings.ToValidUTF8(name, "\uFFFD")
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

// has reports whether word is one of the space-separated words in list.
func has(list, word string) bool {
	for from := 0; word != ""; {
		n := strings.Index(list[from:], word)
		if n < 0 {
			break
		}
		start, end := from+n, from+n+len(word)
		if (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return true
		}
		from = start + 1
	}
	return false
}
