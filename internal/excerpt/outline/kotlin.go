package outline

func findKotlin(s *scanner) {
	s.walkKeywords(func(m *mark, in int) bool {
		keyword, inType := m.first, s.scopeOf(in) == scopeMembers
		switch word := s.text(keyword); {
		case word == "constructor":
			m.at = keyword
			s.bodyOrLineEnd(m, keyword+1)
			return inType && s.kind(keyword+1) == '(' && !s.isPrimaryConstructor(keyword)
		case word == "init":
			m.at = keyword
			return in >= 0 && (inType || s.fresh(keyword)) && s.kind(keyword+1) == '{' && s.bodyOrLineEnd(m, keyword+1)
		case word == "object" && s.text(keyword-1) == "companion" && (s.kind(m.at) != tokWord || s.fresh(m.at)):
			m.name, m.at = "Companion", keyword
		case m.kind == KindFunction:
			m.at = s.pastReceiver(m.at)
			if s.kind(m.at+1) != '(' {
				return false
			}
		case m.kind == KindVariable:
			m.at = s.pastReceiver(m.at)
			return (in < 0 || inType) && s.kind(m.at) == tokWord && s.kotlinProperty(m, inType)
		case word == "class" && s.text(keyword-1) == "enum":
			m.kind = KindEnum
		}
		s.bodyOrLineEnd(m, s.pastPrimaryConstructor(m))
		return s.kind(m.at) == tokWord
	})
}

// pastReceiver returns the name in "<T> List<T>?.name".
func (s *scanner) pastReceiver(i int) int {
	for i = s.pastAngles(i); ; {
		dot := s.skip(s.pastAngles(s.next(i)), '?')
		if s.kind(dot) != '.' {
			return i
		}
		i = dot + 1
	}
}

// pastPrimaryConstructor returns where a header goes on: a class's constructor may start a line.
func (s *scanner) pastPrimaryConstructor(m *mark) int {
	from := s.pastAngles(m.at + 1)
	for i := from; isType(m.kind) && (s.kind(i) == '@' || s.kind(i) == '(' && i > from || s.kind(i) == tokWord); i = s.next(i) {
		if s.text(i) == "constructor" && s.isPrimaryConstructor(i) {
			return i + 1
		}
		if s.kind(i) == tokWord && s.kind(i-1) != '@' && !s.among(i, "public private protected internal actual") {
			break
		}
	}
	return from
}

func (s *scanner) isPrimaryConstructor(keyword int) bool {
	name := s.modifiersStart(keyword) - 1
	if s.kind(name) == '>' {
		name = s.anglesStart(name) - 1
	}
	return s.text(name-1) == "class"
}

// kotlinProperty completes a val or var. In a type it counts only with accessors.
func (s *scanner) kotlinProperty(m *mark, inType bool) bool {
	s.bodyOrLineEnd(m, m.at+1)
	if s.mentions(m.at+1, m.body, "get") {
		m.kind = KindProperty
	}
	for {
		accessor := s.memberName(m.last + 1)
		for s.among(accessor, s.lang.modifiers) {
			accessor = s.next(accessor)
		}
		if !s.among(accessor, "get set") || s.kind(accessor+1) != '(' {
			return m.kind == KindProperty || !inType
		}
		rest := *m
		s.bodyOrLineEnd(&rest, accessor+1)
		m.kind, m.body, m.last = KindProperty, m.at, rest.last
	}
}
