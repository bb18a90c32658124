package outline

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

var pythonQuotes = []quote{
	{open: `"""`, close: `"""`, multiline: true},
	{open: `'''`, close: `'''`, multiline: true},
	{open: `"`, close: `"`},
	{open: `'`, close: `'`},
}

// pythonLiteral reads f-strings, whose holes may reuse the outer quotes.
func pythonLiteral(l *lexer) bool {
	if prefix := l.prefix(); len(prefix) > 2 || !txt.Listed("f fr rf t tr rt", strings.ToLower(prefix)) {
		return false
	}
	for _, q := range pythonQuotes {
		if l.ahead(q.open) {
			q.hole, q.formats = "{", true
			return l.tryQuoted(&q)
		}
	}
	return false
}

// A suite is an open block of indented lines.
type suite struct {
	indent int  // of the line that opens it
	inner  int  // of its own lines; -1 until the first
	decl   mark // its kind is "" for if, for and the like
}

// findPython follows indentation from one logical line to the next.
func findPython(s *scanner) {
	open := []suite{{indent: -1, inner: -1}}
	decorated := -1
	for i := 0; i < len(s.toks); {
		indent, last := s.indent(i), s.logicalLineLast(i)
		open = s.closeSuites(open, indent, i-1)
		top := &open[len(open)-1]
		if top.inner < 0 {
			top.inner = indent
		}
		s.broken = s.broken || top.inner != indent
		if decorated < 0 {
			decorated = i
		}
		if s.kind(i) != '@' {
			decl := s.pythonDecl(decorated, i, last, len(open) == 1)
			if s.kind(last) == ':' {
				open = append(open, suite{indent: indent, inner: -1, decl: decl})
			} else if decl.kind != "" {
				s.add(decl)
			}
			decorated = -1
		}
		i = last + 1
	}
	s.closeSuites(open, 0, len(s.toks)-1)
}

// closeSuites ends, at last, every suite that a line at indent leaves.
func (s *scanner) closeSuites(open []suite, indent, last int) []suite {
	for top := open[len(open)-1]; top.indent >= indent; top = open[len(open)-1] {
		s.broken = s.broken || top.inner < 0
		if top.decl.kind != "" {
			top.decl.last = last
			s.add(top.decl)
		}
		open = open[:len(open)-1]
	}
	return open
}

// indent returns the column of a token that starts its line, with tab stops every eight.
func (s *scanner) indent(i int) int {
	before := s.src[:s.toks[i].start]
	column := 0
	for _, c := range []byte(before[strings.LastIndexAny(before, "\n\f")+1:]) {
		if c == '\t' {
			column |= 7
		}
		column++
	}
	return column
}

// pythonDecl reads the logical line from i to last. Its decorators start at first.
func (s *scanner) pythonDecl(first, i, last int, topLevel bool) mark {
	if s.text(i) == "async" {
		i++
	}
	m := mark{first: first, at: i + 1, last: last}
	switch word := s.text(i); {
	case word == "def":
		m.kind = KindFunction
	case word == "class":
		m.kind = KindClass
	case word == "type" && s.kind(i+1) == tokWord && s.kind(s.skip(i+2, '[')) == '=':
		m.kind = KindType
	case topLevel && s.kind(i) == tokWord && (s.kind(i+1) == '=' || s.kind(i+1) == ':' && !txt.Listed("else try except finally", word)):
		m.kind, m.at = KindVariable, i
	default:
		return mark{}
	}
	for m.body = m.at; m.body < last && s.kind(m.body) != ':' && s.kind(m.body) != '='; {
		m.body = s.next(m.body)
	}
	name := s.text(m.at)
	m.public = !strings.HasPrefix(name, "_") || strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
	return m
}
