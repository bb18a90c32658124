package outline

import (
	"strconv"
	"strings"
)

// maxKeyDepth is how many levels of keys are listed.
const maxKeyDepth = 3

// keepsKey is true of every top key, and of inner ones whose value takes several lines.
func (s *scanner) keepsKey(depth int, m mark) bool {
	return depth == 0 || depth < maxKeyDepth && strings.Contains(s.src[m.first:m.last+1], "\n")
}

func findJSON(s *scanner) {
	for i := 0; i < len(s.toks); i = s.next(i) {
		s.jsonMembers(i, 0)
	}
}

// jsonMembers records the keys of an object, and the items of an array that is the whole document.
func (s *scanner) jsonMembers(open, depth int) {
	isArray := s.kind(open) == '['
	if depth >= maxKeyDepth || s.kind(open) != '{' && (!isArray || depth > 0) {
		return
	}
	for i, n := open+1, 0; !s.stops(i); n++ {
		m := mark{name: s.title(i), kind: KindKey, first: i, at: i, body: i, public: true}
		value := i + 2
		if isArray {
			m.name, value = "["+strconv.Itoa(n)+"]", i
		} else if s.kind(i+1) != ':' {
			s.broken = true
			return
		}
		for i = s.next(i); !s.stops(i) && s.kind(i) != ','; {
			i = s.next(i)
		}
		if m.last = i - 1; depth == 0 && !isArray || s.multiline(m.first, m.last) {
			s.add(m)
			s.jsonMembers(value, depth+1)
		}
		i = s.skip(i, ',')
	}
}

// findTOML records each table, the keys before the first, and long keys within tables.
func findTOML(s *scanner) {
	table := mark{first: -1}
	for i := 0; i < len(s.toks); {
		last := s.logicalLineLast(i)
		if s.kind(i) == '[' {
			s.add(table)
			name := strings.Trim(s.between(i, s.partner(i)), "[] \t")
			table = mark{name: name, kind: KindKey, first: i, at: i, body: i, public: true}
		} else if table.first < 0 || s.multiline(i, last) {
			equals := i
			for equals < last && s.kind(equals) != '=' {
				equals++
			}
			m := mark{name: s.between(i, equals-1), kind: KindKey, first: i, at: i, body: i, last: last, public: true}
			if equals == i+1 {
				m.name = s.title(i)
			}
			s.add(m)
		}
		table.last, i = last, last+1
	}
	s.add(table)
}

// A yamlFinder follows indentation. A key's level is twice its column and an item's is one more,
// since a list may sit in the same column as the key that holds it.
type yamlFinder struct {
	ladder
	scalar  int  // lines indented by more than this continue a value; -1 when none is open
	literal bool // that value is a block scalar, in which "#" is text
}

func findYAML(s *scanner) {
	f := &yamlFinder{ladder: ladder{s: s}, scalar: -1}
	s.eachLine(f.read)
	f.closeTo(0)
}

func (f *yamlFinder) read(ln line) {
	inValue := f.scalar >= 0 && ln.indent > f.scalar
	switch {
	case ln.text == "", ln.text[0] == '#' && (!inValue || !f.literal):
		return
	case inValue:
	case ln.indent == 0 && endsDocument(ln.text):
		f.closeTo(0)
		f.scalar = -1
	default:
		f.scalar = -1
		f.entry(ln)
	}
	f.last = ln.last()
}

func endsDocument(line string) bool {
	line = strings.TrimRight(line, " \t\r")
	return line == "---" || line == "..." || strings.HasPrefix(line, "--- ")
}

func (f *yamlFinder) entry(ln line) {
	text, column := ln.text, ln.indent
	if text == "-" || strings.HasPrefix(text, "- ") {
		text = strings.TrimLeft(text[1:], " ")
		f.push(2*column+1, KindKey, ln.text, ln.start)
		f.openValue(column, text)
		column += len(ln.text) - len(text)
	}
	if key, value, ok := yamlKey(text); ok {
		f.push(2*column, KindKey, key, ln.start+column-ln.indent)
		f.openValue(column, value)
	}
}

// openValue notes whether the text after a key or dash starts a scalar or a flow collection.
func (f *yamlFinder) openValue(column int, value string) {
	for value != "" && (value[0] == '&' || value[0] == '!') { // an anchor or a tag
		_, value, _ = strings.Cut(value, " ")
	}
	if f.scalar = -1; value != "" && value[0] != '#' {
		f.scalar, f.literal = column, isOneOf(value[0], `|>"'`)
	}
}

func yamlKey(text string) (key, value string, ok bool) {
	if text == "" || text[0] == '{' || text[0] == '[' || text[0] == '#' {
		return "", "", false
	}
	from := 0
	if text[0] == '"' || text[0] == '\'' {
		if from = strings.IndexByte(text[1:], text[0]) + 1; from == 0 {
			return "", "", false
		}
	}
	for i := max(from, 1); i < len(text) && (text[i] != '#' || text[i-1] != ' '); i++ {
		if text[i] == ':' && (i+1 == len(text) || isSpace(text[i+1])) {
			if key = strings.TrimSpace(text[:i]); from > 1 {
				key = text[1:from]
			}
			return key, strings.TrimSpace(text[i+1:]), true
		}
	}
	return "", "", false
}
