package outline

import "strings"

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
		return f.kind(i-1) != ':' && (f.kind(i) == tokWord || f.kind(i) == '(' || f.kind(i) == '[') && !has(controlWords, word)
	case f.kind(i) == '@':
		return true
	default:
		return f.kind(i) == tokWord && (f.lang.kindOf(word) != "" || has(f.lang.modifiers, word) ||
			f.kind(i+1) == '(' && has(sectionMacros, word))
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
		if f.dialect == dialectC {
			if past := f.pastNoise(i, &in); past > i {
				i = past
				continue
			}
		}
		i = max(f.statement(i, &in)+1, f.next(i))
	}
}

// A header is a statement up to its body, value or semicolon.
type header struct {
	first, end int
	keyword    int // class, struct and the like, or -1
	name       int // of the function, or -1
	params     int // the function's "(", or -1
	colon      int // opens a list of bases or initialisers, or -1
}

func (f *typedFinder) readHeader(first int) header {
	h := header{first: first, keyword: -1, name: -1, params: -1, colon: -1}
	for i := first; ; i = f.next(i) {
		switch k := f.kind(i); {
		case k == '{' && h.colon >= 0 && h.params >= 0 && f.dialect == dialectC && f.initialises(i):
		case k == '{', k == ';', k == '=', k == tokArrow, f.stops(i):
			h.end = i
			return h
		case k == '@' && f.text(i+1) != "interface":
			i = f.prev(f.pastAnnotation(i))
		case k == '<':
			i = max(i, f.pastAngles(i)-1)
		case k == ':' && h.colon < 0:
			h.colon = i
		case h.colon >= 0:
		case k == '(':
			f.noteParameters(&h, i)
		case k == tokWord && f.text(i) == "operator" && f.dialect != dialectJava && f.lacksName(h):
			i = f.noteOperator(&h, i)
		case k == tokWord && h.keyword < 0 && f.lacksName(h) && f.opensType(i):
			h.keyword, h.name, h.params = i, -1, -1
		}
	}
}

// lacksName is true until a header has parameters that are not just a macro's.
func (f *typedFinder) lacksName(h header) bool {
	return h.params < 0 || f.dialect == dialectC && isMacro(f.text(h.name))
}

// initialises tells "member{0}" in a constructor's initialisers from the body that follows them.
func (f *typedFinder) initialises(open int) bool {
	return f.kind(open-1) == '>' || f.kind(open-1) == tokWord && !isMacro(f.text(open-1)) || f.kind(f.next(open)) == ',' || f.kind(f.next(open)) == '{'
}

func (s *scanner) pastAnnotation(at int) int {
	for at += 2; s.kind(at) == '.' || s.kind(at) == ':' && s.touches(at) && s.touches(at+1); {
		at += 2
	}
	return s.skip(s.pastAngles(at), '(')
}

func (f *typedFinder) opensType(i int) bool {
	word, next := f.text(i), f.kind(i+1)
	switch {
	case f.lang.kindOf(word) == "" || f.kind(i-1) == '.':
		return false
	case word == "record":
		return next == tokWord && f.kind(i+2) != '=' && f.kind(i+2) != ';'
	}
	return next == tokWord || f.dialect == dialectC && (next == '{' || next == '[' || next == ':')
}

// noteParameters considers the "(" at open. The first that follows a name wins, unless that name
// looks like a macro and a later one does not.
func (f *typedFinder) noteParameters(h *header, open int) {
	name := open - 1
	if f.kind(name) == '>' {
		name = f.anglesStart(name) - 1
	}
	if f.dialect == dialectC {
		name, open = f.declarator(name, open)
	} else if k := f.kind(f.next(open)); f.dialect == dialectCSharp && f.isTuple(open, k) {
		return
	}
	if name < h.first || f.kind(name) != tokWord || f.dialect == dialectC && f.among(name, notFunctions) {
		return
	}
	if h.params < 0 || f.dialect == dialectC && isMacro(f.text(h.name)) && (!isMacro(f.text(name)) || h.name == h.first && name > f.next(h.params)) {
		h.name, h.params = name, open
	}
}

// isTuple is true of parentheses that are a C# type; after is the kind of the token that follows them.
func (f *typedFinder) isTuple(open int, after byte) bool {
	return after == tokWord && f.text(f.next(open)) != "where" || after == '[' || after == '?'
}

func (f *typedFinder) noteOperator(h *header, i int) int {
	open := i + 1
	if f.kind(open) == '(' && f.kind(open+2) == '(' {
		open += 2
	}
	for !f.stops(open) && f.kind(open) != '(' && f.kind(open) != ';' && f.kind(open) != '{' {
		open = f.next(open)
	}
	if f.kind(open) != '(' {
		return i
	}
	h.name, h.params = i, open
	return open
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

// semicolon returns the one that ends the statement through i, or else the statement's last token.
func (s *scanner) semicolon(i int) int {
	for !s.stops(i) && s.kind(i) != ';' {
		i = s.next(i)
	}
	return s.skip(i, ';') - 1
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
