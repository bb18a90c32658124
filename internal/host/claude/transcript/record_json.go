package transcript

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Most of a transcript is long strings that no reader wants. gjson's iterators decode every string
// they pass, so objects are split here, and gjson decodes only what is asked for.

// text decodes j if it is a string, and is "" otherwise.
func (j JSON) text() string {
	if len(j) < 2 || j[0] != '"' {
		return ""
	}
	if inner := string(j[1 : len(j)-1]); !strings.Contains(inner, `\`) {
		return inner
	}
	return gjson.Parse(string(j)).Str
}

// members visits each member of an object, and reports whether j is an object that ends.
func (j JSON) members(visit func(key string, value JSON)) bool {
	rest, ok := j.after('{')
	for ok {
		if _, closed := rest.after('}'); closed {
			return true
		}
		var key, value JSON
		key, rest = rest.next()
		if rest, ok = rest.after(':'); !ok {
			break
		}
		if value, rest = rest.next(); value == "" {
			break
		}
		visit(key.text(), value)
		rest, _ = rest.after(',')
	}
	return false
}

// elements visits each element, if j is an array.
func (j JSON) elements(visit func(JSON)) {
	for rest, ok := j.after('['); ok; rest, ok = rest.after(',') {
		var value JSON
		if value, rest = rest.next(); value != "" {
			visit(value)
		}
	}
}

// after skips white space and then c, if c is next.
func (j JSON) after(c byte) (JSON, bool) {
	if j = j.trimmed(); j != "" && j[0] == c {
		return j[1:], true
	}
	return j, false
}

func (j JSON) trimmed() JSON {
	for j != "" && j[0] <= ' ' {
		j = j[1:]
	}
	return j
}

// next splits off the first value. It is "" when j ends before the value does.
func (j JSON) next() (value, rest JSON) {
	j = j.trimmed()
	depth := 0
	for i := 0; i < len(j); i++ {
		switch j[i] {
		case '"':
			i = closingQuote(string(j), i)
		case '{', '[':
			depth++
		case '}', ']':
			if depth == 0 {
				return j[:i], j[i:]
			}
			depth--
		case ',', ':', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return j[:i], j[i:]
			}
		}
	}
	return "", ""
}

// closingQuote finds the end of the string that opens at s[open], or returns len(s).
func closingQuote(s string, open int) int {
	for i := open + 1; ; i++ {
		n := strings.IndexByte(s[i:], '"')
		if n < 0 {
			return len(s)
		}
		i += n
		slashes := 0
		for s[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i
		}
	}
}
