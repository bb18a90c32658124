package outline

import (
	"bytes"
	"slices"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

// Surface returns the lines that show what a file offers to others: the signatures of its public
// functions, and its public types with their fields. It reports false for a file with no outline.
func Surface(name string, src []byte) ([]excerpt.Span, bool) {
	const longestValue = 12 // lines of a variable, or of a group of constants, that are shown whole
	o := File(name, src)
	var spans []excerpt.Span
	fields, listed := newFieldFinder(name, src), map[string]bool{}
	for i, d := range o.Decls {
		switch {
		case !d.Public || d.Kind == KindTest || d.Kind == KindBlock || d.Kind == KindStatement:
		case d.Kind == KindVariable && d.Span.Len() <= longestValue, d.Kind == KindTable,
			d.IsType() && d.Kind != KindImpl && !slices.ContainsFunc(inside(o.Decls, i), Decl.IsFunc):
			spans = append(spans, d.Span)
		case d.IsType():
			spans = append(spans, d.Signature)
			if !listed[d.Name] {
				listed[d.Name] = true
				for _, f := range fields.fieldsOf(d.Name) {
					spans = append(spans, excerpt.Span{First: f.Line, Last: f.Line})
				}
			}
		default:
			spans = append(spans, d.Signature)
		}
	}
	var empty []excerpt.Span // lines with at most a comment
	for i, line := range bytes.Split(Blank(name, src), []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			empty = append(empty, excerpt.Span{First: i + 1, Last: i + 1})
		}
	}
	hidden := excerpt.Merge(empty)
	var shown []excerpt.Span
	for _, s := range excerpt.Merge(spans) {
		shown = append(shown, excerpt.Gaps(hidden, s)...)
	}
	return shown, o.Language != "" && o.Balanced
}

// inside returns the declarations that decls[i] holds.
func inside(decls []Decl, i int) []Decl {
	end := i + 1
	for end < len(decls) && decls[end].Depth > decls[i].Depth {
		end++
	}
	return decls[i+1 : end]
}
