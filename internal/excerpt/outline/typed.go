package outline

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// A typedFinder reads C, C++, Java and C#, in which a function starts with its type rather than a
// keyword. It cuts the body of a file, namespace or type into statements and reads each one's header.
type typedFinder struct {
	*scanner
	dialect dialect
	bodies  map[int]typeBody // by opening brace
}

type dialect int

const (
	dialectC dialect = iota
	dialectJava
	dialectCSharp
)

// A typeBody is what the statements in a pair of braces need to know about their owner.
type typeBody struct {
	name, kind string
	hidden     bool // in C++, the current section is not public
	local      bool // a function's body
}

func findC(s *scanner)      { findTyped(s, dialectC) }
func findJava(s *scanner)   { findTyped(s, dialectJava) }
func findCSharp(s *scanner) { findTyped(s, dialectCSharp) }

func findTyped(s *scanner, d dialect) {
	f := &typedFinder{s, d, map[int]typeBody{}}
	f.statements(0, typeBody{kind: KindModule})
	s.walk(func(i, in int) {
		switch kind := s.toks[i].kind; {
		case kind == '{' && s.toks[i].scope == scopeMembers:
			f.statements(i+1, f.bodies[i])
		case kind == '{' && d == dialectJava && f.opensAnonymousClass(i, in):
			f.enter(i, typeBody{kind: KindClass})
			f.statements(i+1, f.bodies[i])
		case s.kind(in) == '{' && s.scopeOf(in) == scopeCode && f.mayDeclareLocally(i):
			f.statement(i, &typeBody{local: true})
		}
	})
}

func (f *typedFinder) enter(open int, body typeBody) {
	f.setScope(open, scopeMembers)
	f.bodies[open] = body
}

// opensAnonymousClass is true of the brace in "new T(...) {" and in an enum constant.
func (f *typedFinder) opensAnonymousClass(open, in int) bool {
	i := f.prev(open)
	if body := f.bodies[in]; body.kind == KindEnum && open < f.pastConstants(in+1) {
		return true
	}
	if f.kind(i) != '(' {
		return false
	}
	if i--; f.kind(i) == '>' {
		i = f.anglesStart(i) - 1
	}
	for f.kind(i-1) == '.' {
		i -= 2
	}
	return f.text(i-1) == "new"
}

func (f *typedFinder) pastConstants(i int) int {
	for !f.stops(i) && f.kind(i) != ';' {
		i = f.next(i)
	}
	return i
}

// mayDeclareLocally is a cheap test of whether i starts a statement that declares a type, a local
// function or a test section.
func (f *typedFinder) mayDeclareLocally(i int) bool {
	if k := f.kind(i - 1); k != ';' && k != '{' && k != '}' && k != ':' {
		return false
	}
	switch word := f.text(i); {
	case f.dialect == dialectCSharp:
		return f.kind(i-1) != ':' && (f.kind(i) == tokWord || f.kind(i) == '(' || f.kind(i) == '[') && !txt.Listed(controlWords, word)
	case f.kind(i) == '@':
		return true
	default:
		return f.kind(i) == tokWord && (f.lang.kindOf(word) != "" || txt.Listed(f.lang.modifiers, word) ||
			f.kind(i+1) == '(' && txt.Listed(sectionMacros, word))
	}
}

const (
	controlWords = "if else for foreach while do switch case default try catch finally return throw new using lock " +
		"await yield var fixed checked unchecked goto get set init add remove"
	sectionMacros = "SECTION SUBCASE GIVEN WHEN THEN"
	// Words whose parentheses are not a function's parameters.
	notFunctions = "__attribute__ __attribute __declspec alignas _Alignas decltype typeof __typeof__ __typeof noexcept throw " +
		"requires explicit sizeof asm __asm__ __asm _Pragma __pragma _Atomic static_assert _Static_assert if for while switch catch"
)

func (f *typedFinder) statements(i int, in typeBody) {
	if in.kind == KindEnum {
		i = f.pastConstants(i)
	}
	for !f.stops(i) {
		past := i
		if f.dialect == dialectC {
			past = f.pastNoise(i, &in)
		} else if f.kind(i) == '[' && f.among(i+1, "assembly module") && f.kind(i+2) == ':' {
			past = f.next(i)
		}
		if past == i {
			past = max(f.statement(i, &in)+1, f.next(i))
		}
		i = past
	}
}

// statement records what the statement at first declares, and returns its last token.
func (f *typedFinder) statement(first int, in *typeBody) int {
	h := f.readHeader(first)
	m := mark{first: first, body: h.end, public: f.offered(h, in)}
	switch {
	case h.keyword >= 0 && f.declaresType(h):
		f.typeDecl(h, &m)
	case f.dialect == dialectC && f.isAlias(h):
		f.alias(h, &m)
	case h.params >= 0:
		f.function(h, &m, in)
	default:
		f.other(h, &m, in)
	}
	if m.kind != "" {
		f.add(m)
	}
	return m.last
}

func (f *typedFinder) offered(h header, in *typeBody) bool {
	switch {
	case f.dialect == dialectC:
		return !in.hidden && (in.kind != KindModule || !f.mentions(h.first, h.end, "static"))
	case f.dialect == dialectCSharp && (in.kind == KindModule || in.kind == KindInterface):
		return !f.mentions(h.first, h.end, "private file")
	}
	return f.isPublic(h.first, h.end)
}

func (f *typedFinder) declaresType(h header) bool {
	if f.dialect != dialectC {
		return f.kind(h.end) == '{' || f.kind(h.end) == ';' && f.lang.kindOf(f.text(h.keyword)) != KindModule
	}
	return f.kind(h.end) == '{' && (h.params < 0 || h.name == h.keyword+1 || f.text(h.keyword) == "namespace")
}

func (f *typedFinder) typeDecl(h header, m *mark) {
	m.kind, m.at, m.last = f.lang.kindOf(f.text(h.keyword)), h.keyword+1, f.partner(h.end)
	switch {
	case m.kind == KindModule:
		m.name = f.between(m.at, h.end-1)
		if m.name == "" {
			m.name, m.at, m.public = "(anonymous)", h.keyword, false
		}
	case f.dialect == dialectC:
		f.nameCType(h, m)
	case f.among(m.at, "class struct"): // record struct
		m.at++
	}
	if m.kind == KindEnum && f.dialect != dialectJava {
		f.setScope(h.end, scopeType)
	} else if f.kind(h.end) == '{' {
		f.enter(h.end, typeBody{name: f.text(m.at), kind: m.kind, hidden: f.text(h.keyword) == "class"})
	}
}

func (f *typedFinder) function(h header, m *mark, in *typeBody) {
	m.kind, m.at = KindFunction, h.name
	defined := f.kind(h.end) == '{' || f.kind(h.end) == tokArrow
	if m.last = f.partner(h.end); f.kind(h.end) != '{' {
		m.last = f.semicolon(h.end)
	}
	if f.text(h.name) == "operator" {
		m.name = f.between(h.name, h.params-1)
	}
	switch {
	case f.dialect == dialectC:
		f.cFunction(h, m, in)
	case f.mentions(h.first, h.name, "delegate"):
		m.kind = KindType
	case f.kind(h.end) == '=', f.stops(h.end):
		m.kind = ""
	case f.kind(h.name-1) == '~':
		m.name = "~" + f.text(h.name)
	case (in.local || in.kind == KindModule) && (!defined || !f.hasReturnType(h)):
		m.kind = ""
	}
}

// hasReturnType tells a local function from a call or a control statement.
func (f *typedFinder) hasReturnType(h header) bool {
	before := f.kind(h.name - 1)
	if h.name == h.first || before != tokWord && !strings.ContainsRune(">])?*", rune(before)) {
		return false
	}
	for i := h.first; i < h.name; i = max(f.next(i), f.pastAngles(i)) {
		if f.among(i, controlWords+" is not and or") || f.kind(i) == tokOperator || f.kind(i) == ',' {
			return false
		}
	}
	return !f.among(h.name, controlWords+" when")
}

// other reads a statement that is neither a type nor a function.
func (f *typedFinder) other(h header, m *mark, in *typeBody) {
	end := f.kind(h.end)
	m.at = h.end - 1
	if m.last = f.partner(h.end); end != '{' {
		m.last = f.semicolon(h.end)
	}
	switch {
	case in.local:
	case f.dialect == dialectC && end == '{' && f.kind(h.end-1) == tokLiteral: // extern "C"
		f.enter(h.end, *in)
	case f.dialect == dialectC && in.kind == KindModule && end == '=' && f.multiline(h.end, m.last):
		for m.at = f.prev(h.end); m.at > h.first && f.kind(m.at) != tokWord; {
			m.at = f.prev(m.at)
		}
		m.kind = KindVariable
	case f.dialect == dialectJava && end == '{' && h.end > h.first:
		if m.kind = KindBlock; f.text(m.at) == in.name { // a record's compact constructor
			m.kind = KindMethod
		}
	case f.dialect == dialectCSharp && in.kind != KindModule && (end == '{' || end == tokArrow):
		if m.kind = KindProperty; f.kind(m.at) == ']' {
			m.at = f.partner(m.at) - 1
		}
		if end == '{' && f.kind(m.last+1) == '=' {
			m.last = f.semicolon(m.last + 1)
		}
	}
}
