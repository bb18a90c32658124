package runner

import (
	"bytes"
	"slices"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

// endBytes is how much is kept from each end of an output.
const endBytes = 16 << 20

// droppedMark starts the line that stands for the middle of a huge output.
const droppedMark = excerpt.Header + " Not kept: "

// A capture keeps the first and the last limit bytes written to it.
type capture struct {
	limit int
	head  []byte
	tail  []byte // a ring once it is full
	next  int    // the oldest byte of a full ring
	total int64
}

func (c *capture) Write(p []byte) (int, error) {
	c.total += int64(len(p))
	rest := p
	for _, end := range []*[]byte{&c.head, &c.tail} {
		n := min(len(rest), c.limit-len(*end))
		*end, rest = append(*end, rest[:n]...), rest[n:]
	}
	for len(rest) > 0 {
		n := copy(c.tail[c.next:], rest)
		c.next, rest = (c.next+n)%c.limit, rest[n:]
	}
	return len(p), nil
}

// bytes returns what was kept, cut at the ends of lines where there are any, and how much was not.
func (c *capture) bytes() (kept []byte, dropped int64) {
	if c.total <= 2*int64(c.limit) {
		return append(c.head, c.tail...), 0
	}
	head, tail := c.head, slices.Concat(c.tail[c.next:], c.tail[:c.next])
	mark := "\n" + droppedMark
	if end := bytes.LastIndexByte(head, '\n'); end >= 0 {
		head, mark = head[:end+1], droppedMark
	}
	if start := bytes.IndexByte(tail, '\n') + 1; start < len(tail) {
		tail = tail[start:]
	}
	dropped = c.total - int64(len(head)+len(tail))
	return slices.Concat(head, []byte(mark+excerpt.Count(dropped)+" bytes.\n"), tail), dropped
}
