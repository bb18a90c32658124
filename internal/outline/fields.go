package outline

import "github.com/spillway-hook/spillway/internal/disk"

// A Field is a data member of a type.
type Field struct {
	Name string
	Line int
}

// Fields returns the fields of the types in src that are called typeName, in source order.
func Fields(name string, src []byte, typeName string) []Field {
	src, _ = disk.Decode(src)
	lang := languageOf(name, src)
	if lang == nil {
		return nil
	}
	s := scan(lang, src)
	if s.broken {
		return nil
	}
	var fields []Field
	starts := lineStarts(s.src)
	for _, m := range s.marks {
		for i, t := range s.toks {
			if m.name == typeName && isType(m.kind) && int(t.start) > m.body && int(t.start) < m.last && t.fresh && t.kind == tokWord && s.kind(i+1) != '(' {
				fields = append(fields, Field{s.text(i), starts.line(int(t.start))})
			}
		}
	}
	return fields
}
