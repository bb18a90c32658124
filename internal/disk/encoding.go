package disk

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
)

// An Encoding is one of the ways in which editors save text.
type Encoding int

// The encodings that Decode tells apart, by their byte order marks.
const (
	UTF8 Encoding = iota
	UTF8BOM
	UTF16LE
	UTF16BE
)

const utf8BOM = "\xef\xbb\xbf"

// Decode returns data as UTF-8 with no byte order mark, and how it was encoded.
func Decode(data []byte) ([]byte, Encoding) {
	switch {
	case bytes.HasPrefix(data, []byte(utf8BOM)):
		return data[len(utf8BOM):], UTF8BOM
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return fromUTF16(data[2:], binary.LittleEndian), UTF16LE
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return fromUTF16(data[2:], binary.BigEndian), UTF16BE
	}
	return data, UTF8
}

// Encode undoes Decode.
func (e Encoding) Encode(text []byte) []byte {
	switch e {
	case UTF8BOM:
		return append([]byte(utf8BOM), text...)
	case UTF16LE:
		return toUTF16(text, binary.LittleEndian)
	case UTF16BE:
		return toUTF16(text, binary.BigEndian)
	default:
		return text
	}
}

func fromUTF16(data []byte, order binary.ByteOrder) []byte {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}

func toUTF16(text []byte, order binary.AppendByteOrder) []byte {
	data := order.AppendUint16(nil, 0xfeff)
	for _, unit := range utf16.Encode([]rune(string(text))) {
		data = order.AppendUint16(data, unit)
	}
	return data
}
