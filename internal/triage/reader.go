package triage

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	chunkBytes = 64 << 10
	// wholeBytes is the largest output that is read in full. Of a larger one, endBytes at each end
	// are read, and the lines between are only counted.
	wholeBytes = 256 << 20
	endBytes   = 64 << 20
)

// A reader splits an output into numbered lines of UTF-8, in bounded memory.
type reader struct {
	in     io.Reader
	size   int64
	read   int64
	number int // of the last line ended
	// skipFrom and skipTo bound the bytes whose lines are only counted.
	skipFrom, skipTo int64
}

func newReader(src io.ReaderAt, size int64) *reader {
	var start [64]byte
	n, _ := src.ReadAt(start[:min(size, int64(len(start)))], 0) // a failure shows again in each
	order, mark := encodingOf(start[:n])
	r := &reader{in: io.NewSectionReader(src, mark, size-mark), size: size}
	if order != nil {
		r.in = &utf16Reader{in: bufio.NewReader(r.in), order: order}
		r.size /= 2
	}
	if r.size > wholeBytes {
		r.skipFrom, r.skipTo = endBytes, r.size-endBytes
	}
	return r
}

// each passes every line to visit. A line too long to keep arrives already cut.
func (r *reader) each(ctx context.Context, visit func(line)) error {
	buffer := make([]byte, min(r.size+1, chunkBytes))
	var partial condenser // the line that the last chunk left unfinished
	for {
		n, err := io.ReadFull(r.in, buffer)
		done := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !done {
			return fmt.Errorf("reading the output: %w", err)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if r.read += int64(n); r.read > r.skipFrom && r.read < r.skipTo {
			r.number += bytes.Count(buffer[:n], []byte{'\n'})
			partial = condenser{}
			continue
		}
		r.split(string(buffer[:n]), &partial, visit)
		if done {
			if !partial.empty() {
				visit(partial.line(r.next()))
			}
			return nil
		}
	}
}

func (r *reader) split(chunk string, partial *condenser, visit func(line)) {
	for {
		end := strings.IndexByte(chunk, '\n')
		switch {
		case end < 0:
			partial.add(chunk)
			return
		case end > longestLine || !partial.empty():
			partial.add(chunk[:end])
			visit(partial.line(r.next()))
			*partial = condenser{}
		default:
			visit(line{number: r.next(), text: chunk[:end]})
		}
		chunk = chunk[end+1:]
	}
}

func (r *reader) next() int {
	r.number++
	return r.number
}

// encodingOf returns the byte order of UTF-16 text, or nil for anything else, and the length of its
// byte order mark. Without a mark, UTF-16 shows by the zero beside each ASCII character.
func encodingOf(start []byte) (binary.ByteOrder, int64) {
	switch {
	case bytes.HasPrefix(start, []byte("\xef\xbb\xbf")):
		return nil, 3
	case bytes.HasPrefix(start, []byte("\xff\xfe")):
		return binary.LittleEndian, 2
	case bytes.HasPrefix(start, []byte("\xfe\xff")):
		return binary.BigEndian, 2
	}
	var zeros [2]int
	for i, b := range start {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch most := max(4, len(start)/3); {
	case zeros[0] == 0 && zeros[1] > most:
		return binary.LittleEndian, 0
	case zeros[1] == 0 && zeros[0] > most:
		return binary.BigEndian, 0
	}
	return nil, 0
}

// utf16Reader reads UTF-16 as UTF-8.
type utf16Reader struct {
	in      *bufio.Reader
	order   binary.ByteOrder
	decoded []byte
}

func (u *utf16Reader) Read(p []byte) (int, error) {
	for len(u.decoded) < len(p) {
		units, err := u.in.Peek(4)
		if len(units) < 2 {
			if len(u.decoded) > 0 {
				break
			}
			return 0, err
		}
		r, width := rune(u.order.Uint16(units)), 2
		if len(units) == 4 && utf16.IsSurrogate(r) {
			if pair := utf16.DecodeRune(r, rune(u.order.Uint16(units[2:]))); pair != utf8.RuneError {
				r, width = pair, 4
			}
		}
		u.decoded = utf8.AppendRune(u.decoded, r)
		_, _ = u.in.Discard(width) // cannot fail after Peek
	}
	n := copy(p, u.decoded)
	u.decoded = append(u.decoded[:0], u.decoded[n:]...)
	return n, nil
}
