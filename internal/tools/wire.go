package tools

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// maxMessageBytes bounds one message from the client.
const maxMessageBytes = 16 << 20

// unreadable stands in for a message that was too long or badly framed. It is not JSON, so the
// client gets a parse error and the server goes on.
const unreadable = "?"

// A wire lets mcp-go, which reads and writes one message a line, also serve a client that puts a
// Content-Length header before each. Replies are framed as the latest request was.
type wire struct {
	in      *bufio.Reader
	pending []byte
	headers atomic.Bool

	mu  sync.Mutex
	out io.Writer
}

func newWire(in io.Reader, out io.Writer) *wire {
	return &wire{in: bufio.NewReader(in), out: out}
}

// Read yields each message as one line.
func (w *wire) Read(p []byte) (int, error) {
	if len(w.pending) == 0 {
		message, err := w.next()
		if err != nil {
			return 0, err
		}
		w.pending = message
		w.pending = append(w.pending, '\n')
	}
	n := copy(p, w.pending)
	w.pending = w.pending[n:]
	return n, nil
}

func (w *wire) next() ([]byte, error) {
	length := -1
	for {
		line, err := w.line()
		if err != nil {
			return nil, err
		}
		name, value, _ := strings.Cut(strings.ToLower(string(line[:min(len(line), 64)])), ":")
		switch {
		case name == "content-length":
			w.headers.Store(true)
			if length, err = strconv.Atoi(strings.TrimSpace(value)); err != nil || length < 0 {
				return []byte(unreadable), nil //nolint:nilerr // answered with a parse error
			}
		case len(line) == 0 && length >= 0:
			return w.body(length)
		case len(line) > 0 && length < 0 && name != "content-type":
			w.headers.Store(false)
			return line, nil
		}
	}
}

// line reads one line without the space around it.
func (w *wire) line() ([]byte, error) {
	var line []byte
	for {
		part, err := w.in.ReadSlice('\n')
		if len(line) <= maxMessageBytes {
			line = append(line, part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case err != nil && len(line) == 0:
			return nil, err
		case len(line) > maxMessageBytes:
			return []byte(unreadable), nil
		default:
			return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))), nil
		}
	}
}

func (w *wire) body(length int) ([]byte, error) {
	if length > maxMessageBytes {
		_, err := w.in.Discard(length)
		return []byte(unreadable), err
	}
	var body bytes.Buffer
	if _, err := io.CopyN(&body, w.in, int64(length)); err != nil {
		return nil, err
	}
	// JSON holds a raw newline only between tokens.
	return bytes.ReplaceAll(body.Bytes(), []byte("\n"), []byte(" ")), nil
}

// Write sends p, which must be one whole message and its newline.
func (w *wire) Write(p []byte) (int, error) {
	framed := p
	if w.headers.Load() {
		message := bytes.TrimSuffix(p, []byte("\n"))
		framed = fmt.Appendf(nil, "Content-Length: %d\r\n\r\n%s", len(message), message)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, err := w.out.Write(framed); err != nil {
		return 0, err
	}
	return len(p), nil
}
