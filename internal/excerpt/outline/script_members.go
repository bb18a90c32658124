package outline

import "strings"

// members records the methods in the body of a class or an interface.
func (f *scriptFinder) members(open int, isClass bool) {
	f.setScope(open, scopeMembers)
	if !isClass {
		f.setScope(open, scopeType)
	}
	for i := open + 1; !f.stops(i); {
		m := f.member(i)
		if m.kind != "" {
			f.add(m)
		}
		i = max(m.last+1, f.next(i))
	}
}

// member reads the member that starts at first. The kind is "" unless it is a method or a class.
func (f *scriptFinder) member(first int) mark {
	at := f.memberName(first)
	m := mark{name: f.title(at), first: first, at: at}
	m.public = !f.mentions(first, at, "private protected") && !strings.HasPrefix(m.name, "#")
	switch f.kind(at) {
	case tokWord, tokLiteral, tokNumber:
	case '[':
		m.name = f.between(at, f.partner(at))
	case '(', '<': // a call signature
		m.last = f.pastSignature(at) - 1
		return m
	default:
		m.last = f.partner(at)
		return m
	}
	i := f.skip(f.skip(f.next(at), '?'), '!')
	if m.body = f.pastSignature(i); m.body >= 0 {
		m.kind, m.last = KindMethod, f.bodyLast(m.body)
		return m
	}
	if f.kind(i) == ':' {
		i = f.pastType(i + 1)
	}
	m.last = i - 1
	if f.kind(i) == '=' && !f.value(&m, i+1) {
		m.last = f.statementEnd(i + 1)
	}
	return m
}

// memberName steps over a member's decorators and modifiers.
func (s *scanner) memberName(i int) int {
	for {
		switch next := s.kind(i + 1); {
		case s.kind(i) == '@':
			i = s.pastAnnotation(i)
		case s.kind(i) == '*',
			(next == tokWord || next == tokLiteral || next == '[' || next == '*' || next == '@') && s.among(i, memberModifiers):
			i = s.next(i)
		default:
			return i
		}
	}
}

// objectMember records the member of an object literal that starts at first, if it is a function.
func (f *scriptFinder) objectMember(first int) bool {
	at := f.memberName(first)
	if k := f.kind(at); k != tokWord && k != tokLiteral && k != tokNumber && k != '[' {
		return false
	}
	m := mark{name: f.title(at), kind: KindMethod, first: first, at: at, public: true}
	if f.kind(at) == '[' {
		m.name = f.between(at, f.partner(at))
	}
	switch i := f.next(at); f.kind(i) {
	case ':':
		if !f.value(&m, i+1) {
			return false
		}
		if m.kind == KindFunction {
			m.kind = KindMethod
		}
	case '(', '<':
		if at == first && f.among(at, "if for while switch with function return await") || f.text(at) == "function" {
			return false
		}
		if m.body = f.pastSignature(i); f.kind(m.body) != '{' {
			return false
		}
		m.last = f.partner(m.body)
	default:
		return false
	}
	f.add(m)
	return true
}
