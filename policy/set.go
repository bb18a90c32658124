package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/txt"
)

// Set gives a key a value in the policy file at path, which it creates if need be.
func Set(path, key, value string) error {
	data, err := disk.Read(path, maxFileBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if data, err = Edit(data, key, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return disk.Replace(path, data, 0o600)
}

// Edit returns a policy file with one key changed. Comments, order, line ends and a byte order mark stay.
// The value is written as in a variable: a list is "a, b" or a TOML array. One tier of a table is
// named like "cloud.weights.flash-low".
func Edit(file []byte, key, value string) ([]byte, error) {
	literal, err := toLiteral(key, value)
	if err != nil {
		return nil, err
	}
	data := txt.Decode(file)
	var doc map[string]toml.Primitive
	if _, err := toml.Decode(withoutComments(data), &doc); err != nil {
		p := syntaxProblem("", data, err)
		return nil, fmt.Errorf("line %d: %s; mend it first", p.Line, p.Message)
	}
	newline := "\n"
	if strings.Contains(string(data), "\r\n") {
		newline = "\r\n"
	}
	text := assign(string(data), key, literal, newline)
	if md, err := toml.Decode(withoutComments([]byte(text)), &doc); err != nil || !md.IsDefined(strings.Split(key, ".")...) {
		return nil, fmt.Errorf("%s is part of a table written in a form that cannot be edited; change it by hand", key)
	}
	if file, err = txt.Rewrite(file, []byte(text)); err != nil {
		return nil, fmt.Errorf("the file %w", err)
	}
	return file, nil
}

// ProjectMay reports whether a project's file may give key this value.
func ProjectMay(key, value string) bool {
	p := Default()
	k, ok := find(p.keys(), key)
	return ok && k.value.parse(value) == nil && k.trusts()
}

func toLiteral(name, s string) (string, error) {
	p := Default()
	k, ok := find(p.keys(), name)
	if dot := strings.LastIndexByte(name, '.'); !ok && dot > 0 {
		parent, _ := find(p.keys(), name[:dot])
		if t, isTable := parent.value.(interface{ blank() value }); isTable {
			k.value, ok = t.blank(), true
		}
	}
	if !ok {
		return "", unknownKey(p.keys(), name)
	}
	if err := k.value.parse(s); err != nil {
		return "", fmt.Errorf("%s %w", name, err)
	}
	return k.value.literal(), nil
}

func assign(text, key, literal, newline string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += newline
	}
	dot := strings.LastIndexByte(key, '.')
	table := key[:dot]
	var sibling *statement
	for _, s := range split(text) {
		if s.key == key && s.key != s.table {
			return text[:s.start] + replaceValue(text[s.start:s.end], literal, newline) + text[s.end:]
		}
		if s.table == table || s.key != s.table && strings.HasPrefix(s.key, table+".") && len(s.table) < len(table) {
			sibling = &s
		}
	}
	if sibling != nil {
		name := strings.TrimPrefix(key[len(sibling.table):], ".")
		return text[:sibling.end] + name + " = " + literal + newline + text[sibling.end:]
	}
	if text != "" {
		text += newline
	}
	return text + "[" + table + "]" + newline + key[dot+1:] + " = " + literal + newline
}

// replaceValue rewrites one statement. Comments inside a list of several lines move above it.
func replaceValue(statement, literal, newline string) string {
	name, _, _ := strings.Cut(statement, "=")
	var above, before, last string
	for line := range strings.Lines(statement) {
		if last != "" {
			above += strings.TrimSpace(last) + newline
		}
		last = comment(before, strings.TrimRight(line, "\r\n"))
		before += line
	}
	return above + name + "= " + literal + last + newline
}

// comment returns the comment that ends line, with the space before it.
func comment(before, line string) string {
	for i, c := range line {
		if c != '#' {
			continue
		}
		for _, closer := range [...]string{"", "\n]", "\n}"} {
			if _, ok := firstKey(before + line[:i] + closer); ok {
				return line[len(strings.TrimRight(line[:i], " \t")):]
			}
		}
	}
	return ""
}
