package transcript

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// maxLineBytes bounds the memory that one record can take. Only embedded images and PDFs come near.
const maxLineBytes = 16 << 20

// A Step is a record and its place in the file.
type Step struct {
	Line int   // from 1, so that Read can fetch it
	End  int64 // the offset after the line
	Record
}

// TailAt returns what [Tail] did when a transcript was only size bytes long.
func TailAt(src io.ReaderAt, size int64) []Record { return tail(src, size) }

// Each visits the steps of a conversation in order, until visit returns false. It holds one line
// at a time, and skips the lines that [Parse] refuses or that are over 16 MB.
func Each(src io.Reader, visit func(*Step) bool) error {
	return eachLine(src, func(number int, end int64, line []byte) bool {
		record, ok := Parse(line)
		return !ok || visit(&Step{number, end, record})
	})
}

// eachLine reuses the memory of a line once visit returns.
func eachLine(src io.Reader, visit func(number int, end int64, line []byte) bool) error {
	lines := bufio.NewReaderSize(src, 256<<10)
	var long []byte
	var end int64
	for number := 1; ; number++ {
		line, err := lines.ReadSlice('\n')
		end += int64(len(line))
		if errors.Is(err, bufio.ErrBufferFull) {
			for long = append(long[:0], line...); errors.Is(err, bufio.ErrBufferFull); {
				line, err = lines.ReadSlice('\n')
				if end += int64(len(line)); len(long) <= maxLineBytes {
					long = append(long, line...)
				}
			}
			line = long
		}
		if number == 1 {
			line = txt.Decode(line)
		}
		if len(line) <= maxLineBytes && !visit(number, end, line) {
			return nil
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// HeadBytes is how much of a file's start IsRaw needs.
const HeadBytes = 8 << 10

// IsRaw tells from the start of a file whether it is a transcript. The name is no guide: the
// output file of a subagent's task is one too.
func IsRaw(head []byte) bool {
	for line := range strings.Lines(string(head[:min(len(head), HeadBytes)])) {
		if !strings.HasPrefix(line, `{"`) {
			return false
		}
		fields := JSON(line)
		switch fields.Get("type").Str {
		case "queue-operation", "file-history-snapshot":
			return true
		}
		if fields.Get("leafUuid").Exists() || fields.Get("parentUuid").Exists() && fields.Get("isSidechain").Exists() {
			return true
		}
	}
	return false
}
