package outline

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// isMacro guesses from its spelling whether a name is a macro or a compiler's own word.
func isMacro(name string) bool {
	for _, c := range []byte(name) {
		if c >= 'a' && c <= 'z' {
			return false
		}
	}
	return len(name) > 1
}

// pastNoise steps over an access label, or a macro that stands alone without a semicolon.
func (f *typedFinder) pastNoise(i int, in *typeBody) int {
	if f.kind(i) != tokWord {
		return i
	}
	if f.among(i, "public private protected signals Q_SIGNALS") {
		if colon := f.skip(i+1, tokWord); f.kind(colon) == ':' {
			in.hidden = f.among(i, "private protected")
			return colon + 1
		}
	}
	past := f.skip(i+1, '(')
	called := past > i+1
	if !called && !isMacro(f.text(i)) || f.text(i) == in.name || f.among(i, notFunctions) {
		return i
	}
	switch {
	case f.among(past, "namespace template typedef using public private protected"), f.stops(past):
		return past
	case !f.fresh(past) || f.kind(past) != tokWord && f.kind(past) != '[' && f.kind(past) != '~':
		return i
	case strings.Count(f.src[f.toks[past-1].end:f.toks[past].start], "\n") > 1, f.text(i) == "Q_OBJECT":
		return past
	case called && isMacro(f.text(i)) && (f.kind(past+1) != '(' || isMacro(f.text(past)) || f.text(past) == in.name):
		return past
	}
	return i
}

// declarator sees through the parentheses in "(name)(...)" and "(*name(...))(...)". It returns a
// name of -1 for a pointer to a function.
func (f *typedFinder) declarator(name, open int) (int, int) {
	after := f.kind(f.next(open))
	if after != '(' && after != '[' {
		return name, open
	}
	last := f.partner(open) - 1
	if inner := f.partner(last); f.kind(inner) == '(' && (f.kind(open+1) == '*' || f.kind(open+1) == '&') {
		return inner - 1, inner
	}
	if (last == open+1 || f.kind(last-1) == tokScope) && after == '(' {
		return last, f.next(open)
	}
	if after == '[' && f.kind(f.next(open)+1) == '[' { // an attribute
		return name, open
	}
	return -1, open
}

func (f *typedFinder) nameCType(h header, m *mark) {
	m.at = h.keyword
	for i := h.keyword + 1; i < h.end && i != h.colon; i = max(f.next(i), f.pastAngles(i)) {
		if f.kind(i) == tokWord && f.kind(i+1) != '(' && !f.among(i, "final class struct") {
			m.at = i
		}
	}
	switch {
	case f.mentions(h.first, h.keyword, "typedef"):
		if m.last = f.semicolon(h.end); m.at > h.keyword {
			m.tag = f.text(m.at)
		}
		if name := f.aliasName(f.next(h.end), m.last); name >= 0 {
			m.name = f.text(name)
		}
	case m.at == h.keyword && f.kind(m.last+1) == tokWord && !f.fresh(m.last+1):
		m.name = f.text(m.last + 1)
	case m.at == h.keyword:
		m.name = "(anonymous)"
	}
}

func (f *typedFinder) isAlias(h header) bool {
	return f.kind(h.end) == ';' && f.mentions(h.first, h.end, "typedef") ||
		f.kind(h.end) == '=' && f.mentions(h.first, h.end, "using concept")
}

func (f *typedFinder) alias(h header, m *mark) {
	m.last = f.semicolon(h.end)
	if m.at = f.aliasName(h.first, h.end); m.at >= 0 {
		m.kind = KindType
	}
}

// aliasName returns the name that the tokens in [from, to) declare, or -1.
func (f *typedFinder) aliasName(from, to int) int {
	name := -1
	for i := from; i < to && f.kind(i) != ','; i = max(f.next(i), f.pastAngles(i)) {
		switch {
		case f.kind(i) == '(' && (f.kind(f.next(i)) == '(' || f.kind(f.next(i)) == '[' && f.kind(i+1) == '*'):
			for i++; f.kind(f.next(i)) != '(' && f.kind(f.next(i)) != '[' && !f.stops(f.next(i)); {
				i = f.next(i)
			}
			return i
		case f.kind(i) == tokWord && !f.among(i, notFunctions):
			name = i
		}
	}
	return name
}

// cFunction settles what a header with parameters declares.
func (f *typedFinder) cFunction(h header, m *mark, in *typeBody) {
	name, qualifier := f.text(h.name), h.name-1
	if f.kind(qualifier) == '~' {
		m.name, qualifier = "~"+name, qualifier-1
	}
	if owner := qualifier - 1; f.kind(qualifier) == tokScope {
		if f.kind(owner) == '>' {
			owner = f.anglesStart(owner) - 1
		}
		m.kind, m.owner = KindMethod, f.text(owner)
	}
	untyped := h.name == h.first && name != in.name && name != "operator"
	switch end := f.kind(h.end); {
	case end == '{' && untyped && isMacro(name):
		f.macroBlock(h, m)
	case in.local:
		m.kind = ""
	case end == '{':
		for f.text(m.last+1) == "catch" {
			m.last = f.partner(f.next(m.last + 2))
		}
	case end == ';' && f.oldStyleBody(h) >= 0:
		m.body = f.oldStyleBody(h)
		m.last = f.partner(m.body)
	case untyped, f.kind(qualifier) == tokThin, f.kind(qualifier) == '.', f.stops(h.end), f.holdsValues(h.params),
		end == '=' && !txt.Listed("0 default delete", f.text(h.end+1)):
		m.kind = ""
	}
}

// holdsValues tells the arguments in "Type name(1, "two");" from parameters.
func (f *typedFinder) holdsValues(open int) bool {
	for i := open + 1; !f.stops(i) && f.kind(i) != '='; i = max(f.next(i), f.pastAngles(i)) {
		if k := f.kind(i); k == tokLiteral || k == tokNumber {
			return true
		}
	}
	return false
}

// macroBlock names a body that a macro opens, such as TEST(Suite, Name) or TEST_CASE("title").
func (f *typedFinder) macroBlock(h header, m *mark) {
	macro := f.text(h.name)
	m.name = f.between(h.name, f.partner(h.params))
	if strings.Contains(macro, "TEST") || macro == "SCENARIO" || txt.Listed(sectionMacros, macro) {
		m.kind, m.public = KindTest, false
	}
}

// oldStyleBody returns the brace after the declarations in "f(a, b) int a; char *b; {", or -1.
func (f *typedFinder) oldStyleBody(h header) int {
	if k := f.kind(h.params + 2); f.next(h.params) == h.end || k != ',' && k != ')' {
		return -1
	}
	for i, left := h.end+1, f.partner(h.params)-h.params; left > 0 && !f.stops(i); i, left = f.semicolon(i)+1, left-2 {
		if f.kind(i) == '{' {
			return i
		}
	}
	return -1
}
