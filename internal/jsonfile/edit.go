package jsonfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/txt"
)

const whitespace = " \t\r\n"

// Quote returns s as a JSON string, leaving <, > and & readable.
func Quote(s string) string {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return strings.TrimSuffix(quoted.String(), "\n")
}

// Set puts the JSON text raw at keys, making any objects that are missing on the way. A new
// member goes last. A value that is already equal is left as it is spelt.
func (d *Document) Set(raw string, keys ...string) error {
	if !json.Valid([]byte(raw)) {
		return fmt.Errorf("%s: the new value of %s is not valid JSON", d.Path, dotted(keys))
	}
	v, missing := d.find(keys)
	if len(missing) == 0 {
		if compact(d.Get(keys...).Raw) == compact(raw) {
			return nil
		}
		return d.edit(d.text[:v.StartOffset] + d.format(raw, d.indentAt(v.StartOffset)) + d.text[v.EndOffset:])
	}
	if v.Value.Kind() != '{' {
		return fmt.Errorf("%s: %s is not an object; correct it or remove it", d.Path, dotted(keys[:len(keys)-len(missing)]))
	}
	for _, key := range slices.Backward(missing[1:]) {
		raw = "{" + Quote(key) + ":" + raw + "}"
	}
	colon := ": "
	if d.minified() {
		colon = ":"
	}
	return d.insert(v, Quote(missing[0])+colon, raw)
}

// Append adds the JSON text raw to the end of the array at keys, which it makes if need be.
func (d *Document) Append(raw string, keys ...string) error {
	v, missing := d.find(keys)
	switch {
	case !json.Valid([]byte(raw)):
		return fmt.Errorf("%s: the new element of %s is not valid JSON", d.Path, dotted(keys))
	case len(missing) > 0:
		return d.Set("["+raw+"]", keys...)
	case v.Value.Kind() != '[':
		return fmt.Errorf("%s: %s is not an array; correct it or remove it", d.Path, dotted(keys))
	}
	return d.insert(v, "", raw)
}

// insert adds label and raw as the last item of a container, laid out like its neighbours.
func (d *Document) insert(container *hujson.Value, label, raw string) error {
	all := items(container)
	outer := d.indentAt(container.StartOffset)
	end := container.EndOffset - 1
	at := d.afterComments(end)
	if len(all) == 0 {
		if d.minified() {
			return d.edit(d.text[:end] + label + compact(raw) + d.text[end:])
		}
		indent := outer + d.unit()
		added := d.eol() + indent + label + d.format(raw, indent)
		if !strings.Contains(d.text[at:end], "\n") {
			added += d.eol() + outer
		}
		return d.edit(d.text[:at] + added + d.text[at:])
	}

	last := all[len(all)-1]
	after := last.value.EndOffset
	if !strings.Contains(d.text[container.StartOffset:last.start], "\n") {
		comma := ", "
		if d.minified() {
			comma = ","
		}
		return d.edit(d.text[:after] + comma + label + compact(raw) + d.text[after:])
	}
	indent := d.indentAt(last.start)
	added := d.eol() + indent + label + d.format(raw, indent)
	if d.commaAfter(last) >= 0 {
		return d.edit(d.text[:at] + added + "," + d.text[at:])
	}
	return d.edit(d.text[:after] + "," + d.text[after:at] + added + d.text[at:])
}

// Delete removes the value that keys name, if there is one. It undoes Set and Append exactly, but
// for space inside a container that was empty.
func (d *Document) Delete(keys ...string) error {
	if len(keys) == 0 || !d.Get(keys...).Exists() {
		return nil
	}
	container, _ := d.find(keys[:len(keys)-1])
	all := items(container)
	i := lastIndex(all, keys[len(keys)-1])
	before, after := d.text[:all[i].start], d.text[all[i].value.EndOffset:]
	if comma := d.commaAfter(all[i]); comma >= 0 {
		after = d.text[all[i].value.EndOffset:comma] + d.text[comma+1:]
	} else if i > 0 {
		comma = d.commaAfter(all[i-1])
		before = before[:comma] + before[comma+1:]
	}

	head, tail := strings.TrimRight(before, whitespace), strings.TrimLeft(after, " \t")
	endsLine := strings.HasPrefix(tail, "\n") || strings.HasPrefix(tail, "\r\n")
	// Joining the next text to a line with a comment would make it part of the comment.
	joinable := !strings.Contains(before[len(head):], "\n") || !strings.Contains(head[strings.LastIndexByte(head, '\n')+1:], "//")
	switch closing := strings.TrimLeft(after, whitespace); {
	case len(all) == 1 && len(head) == container.StartOffset+1 && len(closing) == len(d.text)-container.EndOffset+1:
		return d.edit(head + closing)
	case endsLine, i == len(all)-1 && joinable && !strings.HasPrefix(tail, "/"):
		return d.edit(head + after)
	}
	return d.edit(before + tail)
}

// commaAfter returns the offset of the comma that follows an item, or -1.
func (d *Document) commaAfter(it item) int {
	at := it.value.EndOffset + len(it.value.AfterExtra)
	if d.text[at] != ',' {
		return -1
	}
	return at
}

// afterComments returns the end of the last line that holds anything before a closing bracket.
func (d *Document) afterComments(bracket int) int {
	at := len(strings.TrimRight(d.text[:bracket], whitespace))
	if line, _, found := strings.Cut(d.text[at:bracket], "\n"); found {
		at += len(strings.TrimSuffix(line, "\r"))
	}
	return at
}

// format lays out a JSON value whose first line is indented by indent.
func (d *Document) format(raw, indent string) string {
	if d.minified() {
		return compact(raw)
	}
	var laid bytes.Buffer
	_ = json.Indent(&laid, []byte(compact(raw)), indent, d.unit()) // raw is valid
	return strings.ReplaceAll(laid.String(), "\n", d.eol())
}

// IsEmpty reports whether v is an object or an array with nothing in it.
func IsEmpty(v gjson.Result) bool {
	return v.IsObject() && len(v.Map()) == 0 || v.IsArray() && len(v.Array()) == 0
}

func (d *Document) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// unit is one level of the document's indentation.
func (d *Document) unit() string {
	unit := ""
	if all := items(&d.root); len(all) > 0 {
		unit = strings.TrimPrefix(d.indentAt(all[0].start), d.indentAt(d.root.StartOffset))
	}
	return cmp.Or(unit, "  ")
}

func (d *Document) minified() bool {
	return len(items(&d.root)) > 0 && !strings.Contains(d.text[d.root.StartOffset:d.root.EndOffset], "\n")
}

func (d *Document) eol() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func compact(raw string) string {
	var tight bytes.Buffer
	_ = json.Compact(&tight, []byte(raw)) // raw is valid
	return tight.String()
}

func dotted(keys []string) string { return Quote(strings.Join(keys, ".")) }

// edit makes text the document's content, if it could be saved.
func (d *Document) edit(text string) error {
	if _, err := txt.Rewrite(d.stored, nil); err != nil {
		return fmt.Errorf("%s %w", d.Path, err)
	}
	return d.load(text)
}
