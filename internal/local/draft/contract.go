package draft

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt/outline"
)

// A Contract says what a file must and must not hold, outside its comments and strings.
type Contract struct {
	// A symbol is a whole name, such as Parse, os.Exit or Store.Get.
	RequiredSymbols  []string `json:"required_symbols"`
	ForbiddenSymbols []string `json:"forbidden_symbols"`
	RequiredFields   Fields   `json:"required_fields"`
	ForbiddenFields  Fields   `json:"forbidden_fields"`
	// A pattern matches as plain text, and also as a regular expression if it is one.
	ForbiddenPatterns []string `json:"forbidden_patterns"`
}

// Fields are written "Type.field", or "field" for one of any type.
type Fields []string

// UnmarshalJSON also accepts an object that lists the fields of each type.
func (f *Fields) UnmarshalJSON(data []byte) error {
	var byType map[string][]string
	if json.Unmarshal(data, &byType) != nil {
		return json.Unmarshal(data, (*[]string)(f))
	}
	for _, owner := range slices.Sorted(maps.Keys(byType)) {
		for _, field := range byType[owner] {
			*f = append(*f, owner+"."+field)
		}
	}
	return nil
}

// ParseContract refuses unknown keys, since a misspelt one would check nothing.
func ParseContract(data []byte) (Contract, error) {
	var c Contract
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&c)
	if err == nil && !json.Valid(data) {
		err = errors.New("there is text after the object")
	}
	if err == nil && slices.ContainsFunc(c.entries(), func(entry string) bool { return strings.TrimSpace(entry) == "" }) {
		err = errors.New("an entry is empty")
	}
	if err != nil {
		return Contract{}, fmt.Errorf("invalid contract (%s); give a JSON object with lists of strings under required_symbols, "+
			"forbidden_symbols, required_fields, forbidden_fields or forbidden_patterns", strings.TrimPrefix(err.Error(), "json: "))
	}
	return c, nil
}

func (c Contract) entries() []string {
	return slices.Concat(c.RequiredSymbols, c.ForbiddenSymbols, c.RequiredFields, c.ForbiddenFields, c.ForbiddenPatterns)
}

// Len is the number of things that the contract asks.
func (c Contract) Len() int { return len(c.entries()) }

// terms puts the contract to a model.
func (c Contract) terms() string {
	var text strings.Builder
	for _, term := range []struct {
		words   string
		entries []string
	}{
		{"It must have these names", c.RequiredSymbols}, {"It must have these fields", c.RequiredFields},
		{"It must not use these names", c.ForbiddenSymbols}, {"It must not have these fields", c.ForbiddenFields},
		{"It must not match these patterns", c.ForbiddenPatterns},
	} {
		if len(term.entries) > 0 {
			fmt.Fprintf(&text, "%s: %s\n", term.words, strings.Join(term.entries, ", "))
		}
	}
	return text.String()
}

// Check lists the breaches of the contract, one to a line. What is required may be in any of the files.
func (c Contract) Check(files ...File) []string {
	var sources []source
	for _, f := range files {
		text := []byte(f.Text)
		sources = append(sources, source{f.Name, text, outline.Blank(f.Name, text), outline.File(f.Name, text).Decls})
	}
	var breaches []string
	check := func(kind string, required, forbidden []string, find func(source, string) int) {
		for _, entry := range required {
			if !slices.ContainsFunc(sources, func(s source) bool { return find(s, entry) > 0 }) {
				breaches = append(breaches, fmt.Sprintf("required %s %s is missing", kind, entry))
			}
		}
		for _, entry := range forbidden {
			for _, s := range sources {
				if line := find(s, entry); line > 0 {
					breaches = append(breaches, fmt.Sprintf("%s:%d: forbidden %s %s", s.name, line, kind, entry))
				}
			}
		}
	}
	check("symbol", c.RequiredSymbols, c.ForbiddenSymbols, source.symbol)
	check("field", c.RequiredFields, c.ForbiddenFields, source.field)
	check("pattern", nil, c.ForbiddenPatterns, source.pattern)
	return breaches
}

// A source is a file ready for searching. Its methods give the line of the first match, or 0.
type source struct {
	name          string
	text, blanked []byte
	decls         []outline.Decl
}

func (s source) lineAt(offset int) int {
	if offset < 0 {
		return 0
	}
	return bytes.Count(s.blanked[:offset], []byte("\n")) + 1
}

// match finds nothing with an expression that does not compile.
func (s source) match(expression string) int {
	compiled, err := regexp.Compile("(?m)" + expression)
	if err != nil {
		return 0
	}
	if at := compiled.FindIndex(s.blanked); at != nil {
		return s.lineAt(at[0])
	}
	return 0
}

func (s source) word(name string) int {
	const edge = `[^\pL\d_$\n]`
	return s.match(`(^|` + edge + `)` + regexp.QuoteMeta(name) + `($|` + edge + `)`)
}

// qualified splits Type.member or Type::member.
func qualified(name string) (owner, member string) {
	name = strings.ReplaceAll(name, "::", ".")
	dot := strings.LastIndexByte(name, '.')
	return name[:max(dot, 0)], name[dot+1:]
}

func (s source) symbol(name string) int {
	owner, member := qualified(name)
	for _, d := range s.decls {
		if d.Name == member && (owner == "" || d.Owner == owner) && d.Kind != outline.KindTest && d.Kind != outline.KindBlock {
			return d.Line
		}
	}
	return s.word(name)
}

// field looks at the members of types. In a file that declares none, a bare name counts anywhere.
func (s source) field(name string) int {
	owner, member := qualified(name)
	typed := false
	for _, d := range s.decls {
		if d.Kind == outline.KindKey && d.Name == member {
			return d.Line
		}
		typed = typed || d.IsType()
		if !d.IsType() || owner != "" && d.Name != owner {
			continue
		}
		for _, f := range outline.Fields(s.name, s.text, d.Name) {
			if f.Name == member {
				return f.Line
			}
		}
	}
	if typed || owner != "" && s.word(owner) == 0 {
		return 0
	}
	return s.word(member)
}

func (s source) pattern(text string) int {
	if line := s.lineAt(bytes.Index(s.blanked, []byte(text))); line > 0 {
		return line
	}
	// An empty group is never what is meant by a call's parentheses.
	return s.match(strings.ReplaceAll(text, "()", `\(\)`))
}
