// Package outline finds the declarations in a file, each with its exact first and last line.
//
// One lexer, driven by a table row, drops comments, reduces each literal to a token and pairs the
// brackets. A finder for the language's family then reads declarations off the tokens; Go's hands
// them to go/parser. A file that does not balance gets no declarations at all,
// since a wrong range is worse than none.
package outline

import (
	"cmp"
	"slices"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

// The values of Decl.Kind.
const (
	KindFunction  = "function"
	KindMethod    = "method" // a function of a type or object, constructors included
	KindClass     = "class"  // also a record, object or actor
	KindStruct    = "struct" // also a union
	KindInterface = "interface"
	KindEnum      = "enum"
	KindType      = "type"   // an alias, or any other named type
	KindImpl      = "impl"   // a Rust impl, Swift extension or Ruby singleton class, named for the type it extends
	KindModule    = "module" // a namespace or module with a body
	KindMacro     = "macro"
	KindProperty  = "property" // a property with accessors
	KindVariable  = "variable" // a top-level variable or constant, or a group of them
	KindTest      = "test"     // a block such as describe or it, named by its title
	KindBlock     = "block"    // another titled block, such as a route handler or Rake task
	KindTable     = "table"    // an SQL table or view
	KindStatement = "statement"
	KindHeading   = "heading"
	KindKey       = "key"
)

// An Outline is the structure of one file.
type Outline struct {
	Language string // as in Languages; "" when the file's language has no outline
	Balanced bool   // false when the structure could not be followed; Decls is then empty
	TooDense bool   // the reason is the number or depth of its tokens or declarations
	Decls    []Decl // in source order, each parent before its children
}

// A Decl is one declaration, heading or key. Lines end at "\n" and count from 1.
type Decl struct {
	Name string
	Kind string
	// Span starts at the first decorator, attribute, annotation, template line or modifier, and ends
	// at the last token. Comments above it are not part of it.
	Span excerpt.Span
	// Line holds the name.
	Line int
	// Signature runs from the start of Span to the line on which the body opens.
	Signature excerpt.Span
	// Depth is the number of declarations around this one.
	Depth int
	// Public reports whether the declaration, and each one around it, is offered to other files.
	Public bool
	// Owner names the type that a method belongs to, when that is known.
	Owner string
	// Tag is the other name in C's "typedef struct Tag {...} Name", and the one that Line holds.
	Tag string
}

// IsType reports whether d declares a type.
func (d Decl) IsType() bool { return isType(d.Kind) }

// IsFunc reports whether d is a function or a method.
func (d Decl) IsFunc() bool { return d.Kind == KindFunction || d.Kind == KindMethod }

func isType(kind string) bool {
	switch kind {
	case KindClass, KindStruct, KindInterface, KindEnum, KindType:
		return true
	}
	return false
}

// File outlines src. The language comes from name or, failing that, from a "#!" line.
func File(name string, src []byte) Outline {
	o, _ := outlineOf(name, src)
	return o
}

func outlineOf(name string, src []byte) (Outline, *scanner) {
	src = txt.Decode(src)
	lang := languageOf(name, src)
	if lang == nil {
		return Outline{}, nil
	}
	s := scan(lang, src)
	var decls []Decl
	if !s.broken {
		decls = s.decls()
	}
	return Outline{Language: lang.name, Balanced: !s.broken, TooDense: s.dense, Decls: decls}, s
}

// Blank returns a copy of src in which comments, and what lies between the quotes of strings, are
// spaces. Its length and line breaks are those of src. A language with no outline is copied as it is.
func Blank(name string, src []byte) []byte {
	out := slices.Clone(src)
	lang := languageOf(name, src)
	if lang == nil || lang.class != Code || len(src) > maxSource {
		return out
	}
	l := newLexer(lang, lang.codeOf(src))
	l.blanked = out
	l.run()
	return out
}

// A mark is a declaration in byte offsets, each of which lies on the line that it stands for.
type mark struct {
	name, kind, owner, tag string
	first, at, body, last  int
	public                 bool
}

// decls turns the marks into lines and works out their nesting.
func (s *scanner) decls() []Decl {
	slices.SortStableFunc(s.marks, func(a, b mark) int {
		return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(b.last, a.last))
	})
	if len(s.marks) == 0 {
		return []Decl{}
	}
	starts := lineStarts(s.src)
	decls := make([]Decl, 0, len(s.marks))
	var around []int
	for i, m := range s.marks {
		for len(around) > 0 && s.marks[around[len(around)-1]].last < m.last {
			around = around[:len(around)-1]
		}
		if len(around) == maxDeclDepth {
			s.giveUp()
			return nil
		}
		first, last := starts.line(m.first), starts.line(m.last)
		at := min(max(starts.line(m.at), first), last)
		d := Decl{
			Name: oneLine(m.name), Kind: m.kind, Owner: m.owner, Tag: m.tag, Public: m.public, Depth: len(around),
			Span: excerpt.Span{First: first, Last: last}, Line: at,
			Signature: excerpt.Span{First: first, Last: min(max(starts.line(m.body), at), last)},
		}
		if len(around) > 0 {
			d.nestIn(decls[around[len(around)-1]])
		}
		decls = append(decls, d)
		around = append(around, i)
	}
	return decls
}

func (d *Decl) nestIn(parent Decl) {
	member := parent.IsType() || parent.Kind == KindImpl
	if member && d.IsFunc() {
		d.Kind, d.Owner = KindMethod, parent.Name
	}
	local := parent.IsFunc() || parent.Kind == KindTest || parent.Kind == KindBlock || parent.Kind == KindProperty
	d.Public = d.Public && parent.Public && !local
}
