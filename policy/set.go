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
	v, err := blankValue(key)
	if err != nil {
		return nil, err
	}
	if err := v.parse(value); err != nil {
		return nil, fmt.Errorf("%s %w", key, err)
	}
	return rewrite(file, key, true, func(text, newline string) string { return assign(text, key, v.literal(), newline) })
}

var errInline = errors.New("is part of a table written in a form that cannot be edited; change it by hand")

// rewrite changes the text of a file, and checks that key then is or is not defined.
func rewrite(file []byte, key string, defined bool, change func(text, newline string) string) ([]byte, error) {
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
	text := change(string(data), newline)
	if md, err := toml.Decode(withoutComments([]byte(text)), &doc); err != nil || md.IsDefined(strings.Split(key, ".")...) != defined {
		return nil, fmt.Errorf("%s %w", key, errInline)
	}
	file, err := txt.Rewrite(file, []byte(text))
	if err != nil {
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

// blankValue returns a value of the kind that a key, or one tier of a table, holds.
func blankValue(name string) (value, error) {
	p := Default()
	if k, ok := find(p.keys(), name); ok {
		return k.value, nil
	}
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		parent, _ := find(p.keys(), name[:dot])
		if t, isTable := parent.value.(tiers); isTable {
			cell, _ := t.tier(name[dot+1:])
			return cell, nil
		}
	}
	return nil, unknownKey(p.keys(), name)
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
	above, last := comments(statement, newline)
	return above + name + "= " + literal + last + newline
}

// comments returns the comment that ends a statement, and a line for each one before it.
func comments(statement, newline string) (above, last string) {
	var before string
	for line := range strings.Lines(statement) {
		if last != "" {
			above += strings.TrimSpace(last) + newline
		}
		last = comment(before, strings.TrimRight(line, "\r\n"))
		before += line
	}
	return above, last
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
