package outline

import "strings"

func findSwift(s *scanner) {
	s.walkKeywords(func(m *mark, in int) bool {
		keyword, inType := m.first, s.scopeOf(in) == scopeMembers
		if in >= 0 && s.kind(in) != '{' || s.text(keyword-1) == "import" {
			return false
		}
		switch m.kind {
		case KindMethod:
			m.at = keyword
			s.bodyOrLineEnd(m, keyword+1)
			return inType && s.text(keyword-1) != "case"
		case KindFunction:
			return s.swiftFunction(m)
		case KindVariable:
			if in >= 0 && !inType || s.kind(m.at) != tokWord || s.among(keyword-1, "if guard while case") || s.kind(keyword-1) == ',' {
				return false
			}
			if s.bodyOrLineEnd(m, m.at+1) {
				m.kind = KindProperty
			}
			return !inType || m.kind == KindProperty || s.multiline(keyword, m.last)
		}
		if m.kind == KindImpl && s.kind(m.at) == '[' {
			m.name = s.between(m.at, s.partner(m.at))
			return s.bodyOrLineEnd(m, m.at)
		}
		if s.kind(m.at) != tokWord || s.fresh(m.at) || s.lang.kindOf(s.text(m.at)) != "" || s.among(m.at, s.lang.modifiers+" in") {
			return false
		}
		for m.kind == KindImpl && s.kind(m.at+1) == '.' {
			m.at += 2
		}
		return s.bodyOrLineEnd(m, m.at+1) || m.kind == KindType
	})
}

// swiftFunction completes a func, whose name may be an operator.
func (s *scanner) swiftFunction(m *mark) bool {
	last := m.at
	for s.kind(m.at) != tokWord && s.touches(last+1) && !s.stops(last+1) && s.kind(last+1) != '(' && s.pastAngles(last+1) == last+1 {
		last = s.next(last)
	}
	m.name = strings.Trim(s.between(m.at, last), "`")
	s.bodyOrLineEnd(m, last+1)
	return s.kind(s.pastAngles(last+1)) == '('
}
