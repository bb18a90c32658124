package outline

import "strings"

func findRust(s *scanner) {
	open := map[int]bool{} // bodies of traits and their impls, whose items need no pub
	s.walkKeywords(func(m *mark, in int) bool {
		keyword := m.first
		m.public = open[in]
		switch m.kind {
		case KindImpl:
			return s.rustImpl(m, open)
		case KindMacro:
			m.at, m.body, m.last = keyword+2, keyword+3, s.partner(keyword+3)
			m.public = strings.Contains(s.between(s.modifiersStart(keyword), keyword), "macro_export")
			return s.kind(keyword+1) == '!' && isOpener(s.kind(m.body))
		case KindVariable:
			if s.text(m.at) == "mut" {
				m.at++
			}
			if in >= 0 || s.kind(m.at+1) != ':' || !s.startsItem(keyword) {
				return false
			}
		}
		if s.kind(m.at) != tokWord || s.kind(keyword-1) == '$' || s.text(keyword) == "union" && !s.startsItem(keyword) || !s.bodyOrSemicolon(m) {
			return false
		}
		if m.kind == KindInterface {
			open[m.body] = true
		}
		return m.kind != KindModule || s.kind(m.body) == '{'
	})
}

func (s *scanner) startsItem(keyword int) bool {
	k := s.kind(s.modifiersStart(keyword) - 1)
	return k == tokNone || k == ';' || k == '{' || k == '}' || k == ']'
}

func (s *scanner) rustImpl(m *mark, open map[int]bool) bool {
	if !s.startsItem(m.first) || !s.bodyOrSemicolon(m) {
		return false
	}
	for i := s.pastAngles(m.at); i < m.body && s.text(i) != "where"; i = max(s.next(i), s.pastAngles(i)) {
		if s.text(i) == "for" {
			open[m.body] = true
		} else if s.kind(i) != '<' && s.kind(i) != '+' && s.kind(i-1) != '+' && s.kind(i-1) != '\'' {
			m.name = s.between(i, s.partner(i))
		}
	}
	m.at, m.public = m.first, true
	return true
}
