package outline

import (
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

// The kinds of member.
const (
	KindField    = "field"
	KindDocument = "document" // one of several in a YAML file
	KindLabel    = "label"    // a line that says what a document is, named for its value
)

// A Member is a part of a file that a reader looks for by name, though it is not a declaration.
type Member struct {
	Name, Kind string
	Span       excerpt.Span
}

// WithMembers is [File], and the fields of the file's types or the documents of a YAML file.
func WithMembers(name string, src []byte) (Outline, []Member) {
	o, s := outlineOf(name, src)
	switch {
	case !o.Balanced:
		return o, nil
	case o.Language == "YAML":
		return o, s.documents(o.Decls)
	}
	var members []Member
	finder := s.fieldFinder()
	for _, d := range o.Decls {
		for _, f := range finder.fieldsOf(d.Name) {
			members = append(members, Member{f.Name, KindField, excerpt.Span{First: f.Line, Last: f.Line}})
		}
		delete(finder.types, d.Name)
	}
	return o, members
}

// documents lists those of a YAML file that has several, each with its labels.
func (s *scanner) documents(keys []Decl) (members []Member) {
	lines := strings.Split(s.src, "\n")
	first, count := 0, 0
	for i := 1; i <= len(keys); i++ {
		if i < len(keys) && !slices.ContainsFunc(lines[keys[i-1].Line-1:keys[i].Line-1], endsDocument) {
			continue
		}
		members = append(members, document(lines, keys[first:i])...)
		first, count = i, count+1
	}
	if count < 2 {
		return nil
	}
	return members
}

// document takes the labels from the top keys "kind", "name" and "id", and from the name in "metadata".
func document(lines []string, keys []Decl) []Member {
	members := []Member{{Kind: KindDocument, Span: keys[0].Span}}
	label := func(n int, wanted ...string) {
		if key, value, _ := yamlKey(strings.TrimSpace(lines[n-1])); value != "" && slices.Contains(wanted, key) {
			value, _, _ = strings.Cut(value, " #")
			value = oneLine(strings.Trim(value, `"' `))
			members = append(members, Member{value, KindLabel, excerpt.Span{First: n, Last: n}})
			if key != "kind" {
				members[0].Name = value
			}
		}
	}
	for _, key := range keys {
		if key.Depth > 0 {
			continue
		}
		members[0].Span.Last = key.Span.Last
		label(key.Line, "kind", "name", "id")
		for n := key.Line + 1; key.Name == "metadata" && n <= key.Span.Last; n++ {
			if indentOf(lines[n-1]) == indentOf(lines[key.Line]) {
				label(n, "name")
			}
		}
	}
	return members
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
