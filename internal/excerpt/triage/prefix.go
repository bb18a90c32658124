package triage

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/txt"
)

// stripPrefixes sets body, indent and level from what is left after times, container names and
// log levels.
func (l *line) stripPrefixes(v *vocabulary) {
	rest := l.text
	for range 4 {
		n := l.prefixLength(strings.TrimLeft(rest, " "), v)
		if n == 0 {
			break
		}
		rest = strings.TrimPrefix(strings.TrimLeft(rest, " ")[n:], " ")
	}
	l.setBody(rest)
}

func (l *line) setBody(text string) {
	i := 0
	for l.indent = 0; i < len(text) && (text[i] == ' ' || text[i] == '\t'); i++ {
		if l.indent++; text[i] == '\t' {
			l.indent += 7
		}
	}
	l.body = strings.TrimRight(text[i:], " \t")
}

func (l *line) prefixLength(s string, v *vocabulary) int {
	if s == "" {
		return 0
	}
	if n := max(timeLength(s), syslogLength(s)); n > 0 {
		l.traits |= stamped
		return n
	}
	for _, p := range v.prefixes[s[0]] {
		if n := matchStart(p.pattern, s); n > 0 && (n == len(s) || s[n] == ' ' || s[n-1] == ']' || s[n-1] == '=') {
			l.level = max(l.level, p.level)
			return n
		}
	}
	if n, word := levelLength(s, v); n > 0 && l.level == noLevel {
		if l.level = word.level(); word&fatalWord != 0 {
			l.traits |= fatal
		}
		return n
	}
	if len(s) == len(l.text) {
		return originLength(s)
	}
	return 0
}

// timeLength is the length of a leading date and time, such as "2026-01-02T03:04:05.6Z" or "[03:04:05]".
func timeLength(s string) int {
	i := 0
	if s[0] == '[' {
		i++
	}
	if !txt.IsDigit(byteAt(s, i)) {
		return 0
	}
	if n := max(matchStart("%-%-%", s[i:]), matchStart("%/%/%", s[i:])); n > 0 {
		i = min(i+n+1, len(s))
	}
	n := matchStart("%:%:%", s[i:])
	if n < len("0:00:00") {
		return 0
	}
	for i += n; i < len(s) && (txt.IsDigit(s[i]) || strings.IndexByte(".,:+-Z]", s[i]) >= 0); {
		i++
	}
	return i
}

// syslogLength is the length of a prefix such as "Jan 02 03:04:05 host unit[7]:".
func syslogLength(s string) int {
	const date = len("Jan 02 ")
	if len(s) < date || s[3] != ' ' || s[date-1] != ' ' || matchStart("%:%:% ", s[date:]) < 0 {
		return 0
	}
	if end := strings.Index(s, ": "); end > 0 && strings.Count(s[date:max(date, end)], " ") == 2 {
		return end + 1
	}
	return 0
}

// levelLength gives the length and the sense of a leading log level: "[error]", "WARN", "[main] INFO", "ERROR:app:".
// "ERROR: text" is no level, as tools state their own failures that way.
func levelLength(s string, v *vocabulary) (int, sense) {
	start := 0
	if s[0] == '[' {
		if end := strings.IndexByte(s[:min(len(s), 40)], ']'); end > 0 {
			if word := v.senseOf(strings.TrimSpace(s[1:end])); word.level() != noLevel {
				return end + 1, word
			}
			start = min(end+2, len(s))
		}
	}
	end := start
	for end < len(s) && txt.IsUpper(s[end]) {
		end++
	}
	if end-start < 4 {
		return 0, 0
	}
	word := v.senseOf(s[start:end])
	level := word.level()
	if next := byteAt(s, end); level != noLevel && (next == ' ' || next == '\t' || next == ':' && (level == infoLevel || byteAt(s, end+1) != ' ')) {
		return min(end+1, len(s)), word
	}
	return 0, 0
}

// originLength is the length of a prefix that says whose line this is: "web-1  |" from Compose or
// "web:test:" from Turborepo.
func originLength(s string) int {
	end := strings.IndexAny(s[:min(len(s), 60)], " \t")
	if end < 2 || !txt.IsLetter(s[0]) && s[0] != '@' {
		return 0
	}
	name, rest := s[:end], strings.TrimLeft(s[end:], " ")
	switch {
	case txt.IsDigit(name[end-1]) && strings.HasPrefix(rest, "|") && strings.ContainsAny(name, "-_"):
		return len(s) - len(rest) + 1
	case name[end-1] == ':' && strings.Count(name, ":") >= 2 && !strings.ContainsAny(name, ".0123456789") &&
		!strings.Contains(name, "::") && name == strings.ToLower(name):
		return end
	}
	return 0
}

// unwrapEvent reads a line of a JSON event stream as the text and the verdict that it carries.
func (l *line) unwrapEvent(v *vocabulary) {
	var text string
	var verdict sense
	var read func(key, value gjson.Result) bool
	read = func(key, value gjson.Result) bool {
		switch field := v.senseOf(key.Str); {
		case field&textField != 0 && value.IsObject():
			gjson.Parse(value.Raw).ForEach(func(key, value gjson.Result) bool { return value.IsObject() || read(key, value) })
		case value.Type != gjson.String:
		case field&textField != 0 && text == "":
			text = value.Str
		case field&verdictField != 0:
			verdict |= v.senseOf(value.Str)
		}
		return true
	}
	gjson.Parse(l.body).ForEach(read)
	switch {
	case verdict&failWord != 0:
		l.role = title
	case text != "":
		l.level = verdict.level()
		first, _, _ := strings.Cut(text, "\n")
		l.setBody(first)
	case verdict&errorWord != 0:
		l.role = problem
	case verdict&passWord != 0:
		l.role = passed
	case verdict&progressWord != 0:
		l.role = progress
	}
	if l.traits |= event; verdict&fatalWord != 0 {
		l.traits |= fatal
	}
}
