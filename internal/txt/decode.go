// Package txt is the plumbing for text: decoding, clipping, matching and formatting it.
package txt

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func decoder() transform.Transformer { return unicode.BOMOverride(unicode.UTF8.NewDecoder()) }

// Reader gives r as UTF-8 with no byte order mark. A mark is the only sign of UTF-16.
func Reader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

// Decode is Reader for bytes.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(decoder(), data) // what is not text becomes U+FFFD, never an error
	return text
}

// ErrNotUTF8 reads on from the name of a file that Rewrite refuses.
var ErrNotUTF8 = errors.New("is not UTF-8, so it cannot be written back as it was; save it as UTF-8 and try again")

// Rewrite returns what replaces a file's old bytes so that it holds text. A byte order mark stays.
func Rewrite(old, text []byte) ([]byte, error) {
	mark, whole := bytes.CutSuffix(old, Decode(old))
	if !whole || !utf8.Valid(old) {
		return nil, ErrNotUTF8
	}
	return slices.Concat(mark, text), nil
}
