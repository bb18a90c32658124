// Package jsonfile edits JSON files that belong to the user without disturbing them.
package jsonfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/hint"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	maxDocumentBytes = 64 << 20
	// maxContainers bounds nesting, and with it the recursive parser's stack.
	maxContainers = 100_000
)

// A Document is a JSON object in a file that belongs to someone else. An edit changes only the
// bytes it must: comments, key order, indentation, line ends and a byte order mark survive. A value is
// named by its keys, taken literally, with a decimal index for an element of an array.
type Document struct {
	Path string

	exists   bool
	stored   []byte // as on disk
	original string
	text     string
	root     hujson.Value
	// standard is text at the same offsets, without comments, trailing commas and members that a
	// later one of the same name overrides.
	standard string
}

// Open reads a document. A missing or blank file is an empty object; any other file that is not
// a JSON object is an error that gives its path, the position and the cause.
func Open(path string) (*Document, error) {
	data, err := disk.Read(path, maxDocumentBytes)
	if err != nil && !absent(err) {
		return nil, err
	}
	exists := err == nil
	d, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	d.Path, d.exists = path, exists
	return d, nil
}

// Parse reads a document that is in no file.
func Parse(data []byte) (*Document, error) {
	text := txt.Decode(data)
	d := &Document{stored: data, original: string(text)}
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
		d.original = string(text)
	}
	return d, d.load(string(text))
}

// load makes text the document's content, if it is valid.
func (d *Document) load(text string) error {
	if strings.Count(text, "{")+strings.Count(text, "[") > maxContainers {
		return fmt.Errorf("more than %d objects and arrays", maxContainers)
	}
	root, err := hujson.Parse(terminated(text))
	if err != nil && strings.Contains(text, "\x00") {
		return hint.New("not UTF-8, nor UTF-16 with a byte order mark", "save it as UTF-8")
	}
	if err != nil {
		// The parser quotes a bad string whole, and it may be a secret.
		cause, _, inString := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), `invalid literal: "`)
		if inString {
			cause += `a string has a line break or a bad escape; write a backslash as \\`
		}
		return errors.New("not valid JSON: " + cause)
	}
	if root.Value.Kind() != '{' {
		return errors.New("not a JSON object")
	}
	standard := []byte(text)
	if !root.IsStandard() {
		standard = standardize(text)
	}
	blankOverridden(standard, &root)
	d.text, d.root, d.standard = text, root, string(standard)
	return nil
}

// terminated ends a comment on the last line, as the parser requires.
func terminated(text string) []byte {
	if strings.Contains(text[strings.LastIndexByte(text, '\n')+1:], "//") {
		text += "\n"
	}
	return []byte(text)
}

// standardize blanks the comments and trailing commas of a valid text. It parses again because
// hujson's Clone drops a trailing comma, which would shift the offsets.
func standardize(text string) []byte {
	standard, _ := hujson.Standardize(terminated(text))
	return standard[:len(text)]
}

// blankOverridden makes gjson, which takes the first of two equal keys, agree with JavaScript.
func blankOverridden(standard []byte, v *hujson.Value) {
	all := items(v)
	last := make(map[string]int, len(all))
	for i, it := range all {
		last[it.key] = i
	}
	for i, it := range all {
		if last[it.key] == i {
			blankOverridden(standard, it.value)
			continue
		}
		for at := it.start; at < all[i+1].start; at++ {
			standard[at] = ' '
		}
	}
}

// An item is a member of an object or an element of an array.
type item struct {
	key   string
	start int // the offset of a member's name
	value *hujson.Value
}

func items(v *hujson.Value) []item {
	var all []item
	switch container := v.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			m := &container.Members[i]
			name, _ := m.Name.Value.(hujson.Literal)
			all = append(all, item{name.String(), m.Name.StartOffset, &m.Value})
		}
	case *hujson.Array:
		for i := range container.Elements {
			e := &container.Elements[i]
			all = append(all, item{strconv.Itoa(i), e.StartOffset, e})
		}
	}
	return all
}

// find follows keys as far as they exist. It returns the value reached and the keys left over.
func (d *Document) find(keys []string) (*hujson.Value, []string) {
	v := &d.root
	for ; len(keys) > 0; keys = keys[1:] {
		all := items(v)
		i := lastIndex(all, keys[0])
		if i < 0 {
			break
		}
		v = all[i].value
	}
	return v, keys
}

func lastIndex(all []item, key string) int {
	i := len(all) - 1
	for i >= 0 && all[i].key != key {
		i--
	}
	return i
}

// Get returns the value that keys name, or with no keys the whole object.
func (d *Document) Get(keys ...string) gjson.Result {
	v, missing := d.find(keys)
	if len(missing) > 0 {
		return gjson.Result{}
	}
	return gjson.Parse(d.standard[v.StartOffset:v.EndOffset])
}

// Strict returns an error that locates the first comment or trailing comma. Claude Code ignores
// the whole of a file that has one.
func (d *Document) Strict() error {
	if d.root.IsStandard() {
		return nil
	}
	standard, at := standardize(d.text), 0
	for standard[at] == d.text[at] {
		at++
	}
	what := "comment"
	if d.text[at] == ',' {
		what = "trailing comma"
	}
	line := 1 + strings.Count(d.text[:at], "\n")
	return hint.Wrap(fmt.Errorf("%s:%d: Claude Code ignores this whole file because of a %s", d.Path, line, what), "remove it")
}

// Exists reports whether there was a file when the document was opened.
func (d *Document) Exists() bool { return d.exists }

// Changed reports whether Save has anything to write.
func (d *Document) Changed() bool { return d.text != d.original }

// Text returns the content as edited, in UTF-8.
func (d *Document) Text() string { return d.text }

// Stored returns what the file held when it was opened, in UTF-8.
func (d *Document) Stored() string {
	return string(txt.Decode(d.stored))
}

// Save writes the edits in one step, through a symlink and keeping the file's mode; a new file
// gets newMode. It refuses if the file has changed since it was opened.
func (d *Document) Save(newMode fs.FileMode) error {
	if !d.Changed() {
		return nil
	}
	if err := d.unchangedOnDisk(); err != nil {
		return err
	}
	data, _ := txt.Rewrite(d.stored, []byte(d.text)) // an edit has checked it
	if err := disk.Replace(d.Path, data, newMode); err != nil {
		return fmt.Errorf("cannot write %s: %w", d.Path, err)
	}
	d.exists, d.stored, d.original = true, data, d.text
	return nil
}

// Remove deletes the file, unless it has changed since it was opened.
func (d *Document) Remove() error {
	if err := d.unchangedOnDisk(); err != nil {
		return err
	}
	return os.Remove(d.Path)
}

func (d *Document) unchangedOnDisk() error {
	now, err := disk.Read(d.Path, maxDocumentBytes)
	if err != nil && !absent(err) {
		return err
	}
	if !bytes.Equal(now, d.stored) {
		return fmt.Errorf("%s was changed by another program meanwhile; try again", d.Path)
	}
	return nil
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
