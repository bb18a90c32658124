package triage

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// isLineNumber reports whether the number at body[start:end] is a line of a file, as in "a.go:12",
// "a.ts(12,5)", "A.java:[12,5]", "line 12", or a leading "12:5" below a file's name.
func (s *scanner) isLineNumber(start, end int) bool {
	body := s.body
	if s.before&lineWord != 0 && start-s.beforeEnd == 1 {
		return true
	}
	if start == 0 {
		n := matchStart("%:%", body)
		return n > 0 && byteAt(body, n) != '.' && (byteAt(body, n) == ' ' || byteAt(body, n+1) == ' ') && n < len(body) && body[0] != '0'
	}
	file := body[:start]
	switch {
	case strings.HasSuffix(file, ":[") || strings.HasSuffix(file, ":(") || strings.HasSuffix(file, ": "):
		if file = file[:start-2]; body[start-1] == ' ' && byteAt(body, end) != ':' {
			return false
		}
	case strings.HasSuffix(file, ":") || strings.HasSuffix(file, "(") && (byteAt(body, end) == ',' || byteAt(body, end) == ')'):
		file = file[:start-1]
	default:
		return false
	}
	return isFile(file[strings.LastIndexAny(file, " \t(")+1:])
}

func isFile(name string) bool {
	if strings.Contains(name, "://") && !strings.Contains(name, "file://") {
		return false
	}
	dot := strings.LastIndexByte(name, '.')
	if extension := name[dot+1:]; dot >= 0 && extension != "" && len(extension) <= 7 && txt.IsLetter(extension[0]) {
		return extension != "com" && extension != "org" && extension != "net" && extension != "io" && extension != "local"
	}
	return strings.HasSuffix(name, "file") || strings.HasPrefix(name, "node:") || strings.Contains(name, "/") && txt.IsLetter(name[len(name)-1])
}

// locate records the location whose line number ends at end.
func (s *scanner) locate(end int) {
	s.traits |= located
	s.locationEnd, s.locatedAt = end, s.count
	if strings.Contains(strings.TrimSuffix(s.body[:end], " "), " ") && s.count > 1 {
		return
	}
	for end < len(s.body) && (txt.IsDigit(s.body[end]) || strings.IndexByte(":,-)] ", s.body[end]) >= 0) && (s.body[end-1] != ' ' || !txt.IsDigit(s.body[end])) {
		end++
	}
	if s.count == 0 || !strings.Contains(s.body[:s.locationEnd], " ") {
		s.said, s.sinceLabel = int32(end), 0
	}
}
