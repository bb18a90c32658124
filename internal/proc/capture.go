package proc

import (
	"bytes"
	"slices"
)

// A Capture keeps the first and the last Limit bytes written to it.
type Capture struct {
	Limit int

	head  []byte
	tail  []byte // a ring once it is full
	next  int    // the oldest byte of a full ring
	total int64
}

func (c *Capture) Write(p []byte) (int, error) {
	c.total += int64(len(p))
	rest := p
	for _, end := range []*[]byte{&c.head, &c.tail} {
		n := min(len(rest), c.Limit-len(*end))
		*end, rest = append(*end, rest[:n]...), rest[n:]
	}
	for len(rest) > 0 {
		n := copy(c.tail[c.next:], rest)
		c.next, rest = (c.next+n)%c.Limit, rest[n:]
	}
	return len(p), nil
}

// Ends returns what was kept, and how many bytes between the two were not. When any were lost, each
// is cut at the end of a line if it has one.
func (c *Capture) Ends() (head, tail []byte, lost int64) {
	if c.total <= 2*int64(c.Limit) {
		return c.head, c.tail, 0
	}
	head, tail = c.head, slices.Concat(c.tail[c.next:], c.tail[:c.next])
	if end := bytes.LastIndexByte(head, '\n'); end >= 0 {
		head = head[:end+1]
	}
	if start := bytes.IndexByte(tail, '\n') + 1; start < len(tail) {
		tail = tail[start:]
	}
	return head, tail, c.total - int64(len(head)+len(tail))
}

func (c *Capture) String() string {
	head, tail, _ := c.Ends()
	return string(head) + string(tail)
}
