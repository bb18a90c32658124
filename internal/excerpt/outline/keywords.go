package outline

import "strings"

// walkKeywords serves the languages in which a keyword opens every declaration. read is given a mark
// whose first and at are the keyword and the token after it; it completes the mark or rejects it.
func (s *scanner) walkKeywords(read func(m *mark, in int) bool) {
	s.walk(func(i, in int) {
		if k := s.kind(i - 1); s.toks[i].kind != tokWord || (k == '.' || k == tokScope || k == tokThin) && !s.fresh(i) {
			return
		}
		m := mark{kind: s.lang.kindOf(s.text(i)), first: i, at: i + 1}
		if m.kind == "" {
			s.testCall(i)
			return
		}
		if !read(&m, in) {
			return
		}
		if isType(m.kind) || m.kind == KindImpl {
			s.setScope(m.body, scopeMembers)
		}
		if m.name == "" {
			m.name = strings.Trim(s.text(m.at), "`")
		}
		m.first = s.modifiersStart(i)
		m.public = m.public || s.isPublic(m.first, i)
		s.add(m)
	})
}

// modifiersStart returns the first of the modifiers, attributes and annotations before i.
func (s *scanner) modifiersStart(i int) int {
	for {
		before := s.prev(i)
		switch at := s.annotationBefore(i); {
		case at >= 0 && s.opensAnnotation(at) && s.text(at+1) != "file":
			i = at
		case s.kind(before) == '[' && (s.kind(before-1) == '#' || s.kind(before-1) == '@'),
			s.kind(before) == '(' && s.among(before-1, "pub context private fileprivate internal public package nonisolated unowned") &&
				(!s.fresh(i) || s.startsLine(before-1)),
			s.kind(before) == tokLiteral && s.text(before-1) == "extern":
			i = before - 1
		case s.among(before, s.lang.modifiers) && (!s.fresh(i) || s.startsLine(before)):
			i = before
		default:
			return i
		}
	}
}

// startsLine reports whether only modifiers precede i on its line.
func (s *scanner) startsLine(i int) bool {
	for !s.fresh(i) && s.among(i-1, s.lang.modifiers) {
		i = s.prev(i)
	}
	return s.fresh(i) || s.annotationBefore(i) >= 0
}

// isPublic applies the language's rule to the modifiers in [first, end).
func (s *scanner) isPublic(first, end int) bool {
	if s.lang.public != "" {
		return s.mentions(first, end, s.lang.public)
	}
	for i := first; i < end; i = s.next(i) {
		if s.among(i, s.lang.private) && s.kind(i+1) != '(' { // private(set) leaves reading public
			return false
		}
	}
	return true
}

// testCall records describe("title") { ... } and it('title', function () { ... }).
func (s *scanner) testCall(i int) {
	if !s.fresh(i) || s.kind(i+1) != '(' || s.kind(i+2) != tokLiteral || !s.among(i, testWords+" should given") {
		return
	}
	m := mark{name: s.title(i + 2), kind: KindTest, first: i, at: i, body: i + 2, last: s.partner(i + 1)}
	if s.kind(m.last+1) == '{' {
		m.last = s.partner(m.last + 1)
	} else if !s.mentions(i+3, m.last, "function fn") {
		return
	}
	s.add(m)
}

// bodyOrSemicolon completes a declaration that runs to a body or a semicolon.
func (s *scanner) bodyOrSemicolon(m *mark) bool {
	valued := m.kind == KindVariable || m.kind == KindType
	for i := m.at; !s.stops(i); i = max(s.next(i), s.pastAngles(i)) {
		if k := s.kind(i); k == ';' || k == '{' && !valued {
			m.body, m.last = i, s.partner(i)
			if valued {
				m.body = m.at
			}
			return true
		}
	}
	return false
}

// bodyOrLineEnd completes a declaration that runs to a body, a value or the end of its header.
// It reports whether there was a body.
func (s *scanner) bodyOrLineEnd(m *mark, i int) bool {
	for complete := true; ; {
		switch k := s.kind(i); {
		case k == '{':
			m.body, m.last = i, s.partner(i)
			return true
		case k == '=':
			m.body, m.last = i, s.statementEnd(i+1)
			return false
		case s.stops(i), k == ';', complete && s.fresh(i) && !s.continues(i) && k != '(' && !s.among(i, "throws rethrows async"):
			m.last = i - 1
			return false
		}
		past := s.pastAngles(i)
		complete = past > i || s.completes(i)
		i = max(s.next(i), past)
	}
}

func findPHP(s *scanner) {
	s.walkKeywords(func(m *mark, _ int) bool {
		if m.kind == KindFunction {
			m.at = s.skip(m.at, '&')
			return s.kind(m.at) == tokWord && s.kind(m.at+1) == '(' && s.bodyOrSemicolon(m)
		}
		return s.kind(m.at) == tokWord && s.text(m.first-1) != "new" && s.text(m.first-1) != "function" &&
			s.bodyOrSemicolon(m) && s.kind(m.body) == '{'
	})
}
