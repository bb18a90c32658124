package outline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// A Field is a data member of a type, or a column of a table.
type Field struct {
	Name string
	Line int
}

// Fields returns the fields of the types in src that are called typeName, private ones included,
// each once and in source order. Fields are those declared in the body or in a primary constructor
// and, in Python, JavaScript, TypeScript and Ruby, those that methods assign. Inherited ones are
// left out, and a file that does not balance has none.
func Fields(name string, src []byte, typeName string) []Field {
	return newFieldFinder(name, src).fieldsOf(typeName)
}

// newFieldFinder scans a file once for the fields of any number of its types.
func newFieldFinder(name string, src []byte) *fieldFinder {
	src = txt.Decode(src)
	lang := languageOf(name, src)
	if lang == nil {
		return &fieldFinder{}
	}
	return scan(lang, src).fieldFinder()
}

func (s *scanner) fieldFinder() *fieldFinder {
	f := &fieldFinder{scanner: s, decls: map[int]mark{}, types: map[string][]mark{}}
	if s.broken || s.lang.isField == nil {
		return f
	}
	f.starts = lineStarts(f.src)
	for _, m := range f.marks {
		f.decls[f.tokenAt(m.first)] = m
		if isType(m.kind) || m.kind == KindTable {
			f.types[m.name] = append(f.types[m.name], m)
			if m.tag != "" && m.tag != m.name {
				f.types[m.tag] = append(f.types[m.tag], m)
			}
		}
	}
	return f
}

func (f *fieldFinder) fieldsOf(typeName string) []Field {
	f.found = nil
	for _, m := range f.types[typeName] {
		f.read(m)
	}
	slices.Sort(f.found)
	var fields []Field
	seen := map[string]bool{}
	for _, i := range f.found {
		if name := oneLine(strings.Trim(f.between(i, f.partner(i)), "$@:`\"'[]")); !seen[name] {
			seen[name] = true
			fields = append(fields, Field{name, f.starts.line(int(f.toks[i].start))})
		}
	}
	return fields
}

// tokenAt returns the token that holds an offset.
func (s *scanner) tokenAt(offset int) int {
	i, _ := slices.BinarySearchFunc(s.toks, offset+1, func(t token, end int) int { return cmp.Compare(int(t.end), end) })
	return i
}

type fieldFinder struct {
	*scanner
	decls  map[int]mark      // by first token
	types  map[string][]mark // by name and by tag
	starts lineIndex
	found  []int
}

func (f *fieldFinder) read(m mark) {
	at, last := f.tokenAt(m.at), f.tokenAt(m.last)
	if f.lang.bare {
		f.list(f.tokenAt(m.body)+1, last+1)
	}
	for i := f.next(at); i <= last && !f.lang.bare; i = max(f.next(i), f.pastAngles(i)) {
		if f.kind(i) == '{' || f.kind(i) == '(' && m.kind != KindType && !f.mentions(at+1, i, "extends where") {
			f.list(i+1, f.partner(i))
		}
	}
	for i := at; i < last && f.lang.self != ""; i++ {
		if inner, ok := f.decls[i]; ok && i > at && isType(inner.kind) {
			i = max(i, f.tokenAt(inner.last))
		} else if f.isAssignedField(i) {
			f.found = append(f.found, i)
		}
	}
}

func (f *fieldFinder) isAssignedField(i int) bool {
	owned := f.kind(i-1) == '.' && f.text(i-2) == f.lang.self || strings.HasPrefix(f.text(i), f.lang.self) && f.lang.self == "@"
	return f.kind(i) == tokWord && owned && (f.kind(i+1) == '=' || f.text(i+1) == "||=" || f.kind(i+1) == ':' && f.fresh(i-2))
}

// list reads the members in [i, end).
func (f *fieldFinder) list(i, end int) {
	for i < end {
		inner, isDecl := f.decls[i]
		switch {
		case isDecl && inner.kind != KindProperty && inner.kind != KindVariable:
			if inner.name == "constructor" || inner.name == "__construct" {
				f.promoted(f.tokenAt(inner.at) + 1)
			}
			i = max(f.tokenAt(inner.last), i) + 1
		case f.kind(i) == '=' || f.kind(i) == tokArrow:
			i = max(f.statementEnd(i+1), i) + 1
		case f.lang.isField(f.scanner, i):
			f.found = append(f.found, i)
			i = f.next(i)
		case f.kind(i) == '(' && f.kind(i+1) == '*' && f.kind(i+3) == ')': // a pointer to a function
			f.found = append(f.found, i+2)
			i = f.next(i)
		case f.kind(i) == '<' && !f.lang.bare:
			i = max(f.next(i), f.pastAngles(i))
		default:
			i = f.next(i)
		}
	}
}

// promoted reads the parameters of a constructor that a modifier makes fields.
func (f *fieldFinder) promoted(open int) {
	wanted := false
	for i := open + 1; !f.stops(i); i = f.next(i) {
		if f.among(i, "public private protected readonly") {
			wanted = true
		} else if wanted && f.lang.isField(f.scanner, i) {
			f.found, wanted = append(f.found, i), false
		}
	}
}

func isGoField(s *scanner, i int) bool {
	first := i
	if s.kind(first-1) == '.' { // embedded
		first -= 2
	}
	if s.kind(first-1) == '*' {
		first--
	}
	return s.kind(i) == tokWord && s.kind(i+1) != '.' && (s.fresh(first) || isOneOf(s.kind(first-1), "{;,"))
}

func isPythonField(s *scanner, i int) bool {
	return s.kind(i) == tokWord && s.fresh(i) && isOneOf(s.kind(i+1), ":=") && !s.among(i, "else try except finally")
}

func isScriptField(s *scanner, i int) bool {
	starts := s.fresh(i) && !isOneOf(s.kind(i-1), "|&:?") || isOneOf(s.kind(i-1), "{;,)") || s.among(i-1, memberModifiers)
	return starts && (s.kind(i) == tokWord || s.kind(i) == tokLiteral) && (isOneOf(s.kind(i+1), ":?!=;,}") || s.fresh(i+1))
}

func isRustField(s *scanner, i int) bool { return s.kind(i) == tokWord && s.kind(i+1) == ':' }

func isKeywordField(s *scanner, i int) bool {
	return s.kind(i) == tokWord && s.among(i-1, "val var let")
}

func isPHPField(s *scanner, i int) bool { return strings.HasPrefix(s.text(i), "$") }

func isTypedField(s *scanner, i int) bool {
	ends := isOneOf(s.kind(i+1), "=;,){") || s.kind(i+1) == tokArrow ||
		s.lang.isC && (s.kind(i+1) == '[' || s.kind(i+1) == ':' && s.kind(i+2) == tokNumber)
	typed := s.kind(i-1) == tokWord && !s.among(i-1, "class struct union enum") || isOneOf(s.kind(i-1), ">*&]?,")
	return s.kind(i) == tokWord && ends && typed
}

func isRubyField(s *scanner, i int) bool {
	first := i
	for s.kind(first-1) == ',' {
		first = s.prev(first - 1)
	}
	return s.kind(i) == tokLiteral && s.among(first-1, "attr attr_reader attr_writer attr_accessor")
}

func isColumn(s *scanner, i int) bool {
	return isOneOf(s.kind(i-1), "(,") && !txt.Listed("constraint primary foreign unique check key index fulltext exclude like", strings.ToLower(s.text(i)))
}
