package policy

import (
	"strings"

	"github.com/BurntSushi/toml"
)

// A statement is a table header, or a key with its value, as it stands in a file. The TOML library
// gives no positions, so they are found by asking it which pieces of the file parse.
type statement struct {
	key        string // in full, such as "bash.min_lines"
	table      string // the header above it, or its own key for a header
	line       int
	start, end int // bytes, the final newline included
}

// split returns the statements of a file that parses.
func split(text string) []statement {
	const maxValueLines = 500
	var found []statement
	var table string
	start, end, first, number := 0, 0, 1, 0
	for line := range strings.Lines(text) {
		end, number = end+len(line), number+1
		key, ok := firstKey(text[start:end])
		if !ok && number-first < maxValueLines {
			continue
		}
		switch {
		case key == "":
		case strings.HasPrefix(strings.TrimSpace(text[start:end]), "["):
			table = key
			found = append(found, statement{key, table, first, start, end})
		default:
			found = append(found, statement{strings.TrimPrefix(table+"."+key, "."), table, first, start, end})
		}
		start, first = end, number+1
	}
	return found
}

// firstKey parses a piece of a file. The key is empty for a comment or a blank line.
func firstKey(piece string) (key string, ok bool) {
	var doc map[string]toml.Primitive
	md, err := toml.Decode(withoutComments([]byte(piece)), &doc)
	if err != nil {
		return "", false
	}
	// The keys inside an inline table may be listed before the table's own, which is the shortest.
	for _, k := range md.Keys() {
		if name := strings.Join(k, "."); key == "" || len(name) < len(key) {
			key = name
		}
	}
	return key, true
}

// lineOf returns the line that sets key, or failing that, the table around it.
func lineOf(statements []statement, key string) int {
	line := 0
	for _, s := range statements {
		if s.key == key || strings.HasPrefix(s.key, key+".") {
			return s.line
		}
		if strings.HasPrefix(key, s.key+".") {
			line = s.line
		}
	}
	return line
}
