package triage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/txt"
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
	raw    *io.SectionReader
	in     io.Reader // raw as text
	size   int64
	number int // of the last line ended
	// skipFrom and skipTo bound the bytes whose lines are only counted.
	skipFrom, skipTo int64
}

func newReader(src io.ReaderAt, size int64) *reader {
	r := &reader{raw: io.NewSectionReader(src, 0, size), size: size}
	r.in = txt.Reader(r.raw)
	if r.size > wholeBytes {
		r.skipFrom, r.skipTo = endBytes, r.size-endBytes
	}
	return r
}

// each passes every line to visit. A line too long to keep arrives already cut.
func (r *reader) each(ctx context.Context, visit func(line)) error {
	buffer := make([]byte, min(r.size+utf8.UTFMax, chunkBytes))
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
		if at, _ := r.raw.Seek(0, io.SeekCurrent); at > r.skipFrom && at < r.skipTo {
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
