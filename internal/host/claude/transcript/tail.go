package transcript

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"unsafe"

	"github.com/spillway-hook/spillway/internal/disk"
)

const (
	// TailBytes is how much of a transcript's end Tail returns in full.
	TailBytes = 400 << 10
	// reachBytes is how far back Tail looks for prompts and edits.
	reachBytes = 4 << 20
	// chunkBytes is the step of that search, and so the longest line that it finds.
	chunkBytes = 128 << 10
	// markBytes is the start of a line, in which the host writes what kind of record it is.
	markBytes = 1 << 10
)

// Tail returns the end of a conversation, oldest first, from its last compaction on. The last
// TailBytes are complete. One turn can be far longer, so prompts and edits are kept from the few
// megabytes before that too. The cost does not grow with the file; an unreadable one has no records.
func Tail(path string) []Record { return fromFile(path, tail) }

// Recent is Tail that looks back no further than the last prompt, and so costs less.
func Recent(path string) []Record { return fromFile(path, recent) }

func tail(src io.ReaderAt, size int64) []Record   { return backwards(src, size, false) }
func recent(src io.ReaderAt, size int64) []Record { return backwards(src, size, true) }

func fromFile(path string, read func(io.ReaderAt, int64) []Record) []Record {
	f, info, err := disk.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	return read(f, info.Size())
}

func backwards(src io.ReaderAt, size int64, toPrompt bool) []Record {
	var records []Record
	compacted, prompted := false, false
	keep := func(r Record, ok bool) bool {
		if ok {
			records = append(records, r)
			compacted, prompted = r.Boundary, prompted || r.IsPrompt()
		}
		return !compacted
	}
	end := linesBefore(src, size, make([]byte, min(size, TailBytes)), func(line []byte) bool {
		// The buffer is never written again, so the records can share it.
		return keep(parse(JSON(unsafe.String(unsafe.SliceData(line), len(line)))))
	})
	var chunk []byte
	for !compacted && (!toPrompt || !prompted) && end > max(0, size-reachBytes) {
		if chunk == nil {
			chunk = make([]byte, chunkBytes)
		}
		end = linesBefore(src, end, chunk, func(line []byte) bool { return !isLandmark(line) || keep(Parse(line)) })
	}
	slices.Reverse(records)
	return records
}

// linesBefore fills buf with what precedes end and visits its lines, last first, until visit returns
// false. It returns where the next call should end. A line longer than buf arrives in pieces.
func linesBefore(src io.ReaderAt, end int64, buf []byte, visit func(line []byte) bool) int64 {
	start := max(0, end-int64(len(buf)))
	buf = buf[:end-start]
	if n, _ := src.ReadAt(buf, start); n < len(buf) {
		return 0
	}
	if cut := bytes.IndexByte(buf, '\n') + 1; start > 0 && cut < len(buf) {
		start, buf = start+int64(cut), buf[cut:]
	}
	for _, line := range slices.Backward(slices.Collect(bytes.Lines(buf))) {
		if !visit(line) {
			break
		}
	}
	return start
}

// isLandmark tells from the start of a line whether it may hold a prompt, an edit or a compaction.
func isLandmark(line []byte) bool {
	start := unsafe.String(unsafe.SliceData(line), min(len(line), markBytes)) // not kept
	if _, role, ok := strings.Cut(start, `role":"`); ok && strings.HasPrefix(role, User) {
		return !strings.Contains(role, `tool_use_id"`) && !strings.Contains(role, `tool_result"`)
	} else if ok {
		return strings.Contains(role, `Edit","input`) || strings.Contains(role, `Write","input`)
	}
	return strings.Contains(start, `compact_boundary"`) || strings.Contains(start, `queued_command"`)
}
