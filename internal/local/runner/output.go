package runner

import (
	"bytes"
	"slices"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/internal/txt"
)

// endBytes is how much is kept from each end of an output.
const endBytes = 16 << 20

// droppedMark starts the line that stands for the middle of a huge output.
const droppedMark = excerpt.Header + " Not kept: "

// marked returns captured output, with a line in place of the bytes that were dropped.
func marked(c *proc.Capture) (kept []byte, dropped int64) {
	head, tail, dropped := c.Ends()
	if dropped == 0 {
		return append(head, tail...), 0
	}
	mark := droppedMark + txt.Count(dropped) + " bytes.\n"
	if !bytes.HasSuffix(head, []byte("\n")) {
		mark = "\n" + mark
	}
	return slices.Concat(head, []byte(mark), tail), dropped
}
