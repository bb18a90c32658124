package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
)

// A Cursor is a place in a ledger: the start of a line in one day's file.
type Cursor struct {
	Day    string `json:"day"`
	Offset int64  `json:"offset"`
}

// Holds reports whether the ledger still reaches c, as it does until it is purged.
func (l Ledger) Holds(c Cursor) bool {
	info, err := os.Stat(l.dayFile(c.Day))
	return err == nil && info.Size() >= c.Offset
}

// Newest returns the place from which at most limit bytes have been written up to now. It may be
// inside a line, which Follow then skips as torn.
func (l Ledger) Newest(limit int64, now time.Time) Cursor {
	var c Cursor
	for _, day := range slices.Backward(l.days("", now)) {
		info, err := os.Stat(l.dayFile(day))
		if err != nil {
			continue
		}
		c = Cursor{Day: day, Offset: max(0, info.Size()-limit)}
		if limit -= info.Size(); limit <= 0 {
			break
		}
	}
	return c
}

// Follow calls visit for each entry after c, up to the day of now, and returns the place at which
// to go on. When session is not empty it visits only that conversation's entries, and passes over
// the others without decoding them.
func (l Ledger) Follow(c Cursor, now time.Time, session string, visit func(Entry)) (Cursor, error) {
	needle := []byte("{")
	if session != "" {
		needle, _ = json.Marshal(session)
	}
	for _, day := range l.days(c.Day, now) {
		if day != c.Day {
			c = Cursor{Day: day}
		}
		var err error
		c.Offset, err = linesWith(l.dayFile(day), c.Offset, needle, func(line []byte) {
			var e Entry
			if json.Unmarshal(line, &e) == nil && e.Version == Version && (session == "" || e.Session == session) {
				visit(e)
			}
		})
		if err != nil {
			return c, err
		}
	}
	return c, nil
}

func (l Ledger) dayFile(day string) string { return filepath.Join(l.Dir, day+extension) }

// days lists, in order, the days from first to now that have a file.
func (l Ledger) days(first string, now time.Time) []string {
	files, _ := os.ReadDir(l.Dir)
	last := now.UTC().Format(time.DateOnly)
	var days []string
	for _, file := range files {
		if day, ok := strings.CutSuffix(file.Name(), extension); ok && day >= first && day <= last {
			days = append(days, day)
		}
	}
	return days
}

// linesWith visits the finished lines after offset that contain needle, and returns where the
// last finished line ends.
func linesWith(path string, offset int64, needle []byte, visit func(line []byte)) (int64, error) {
	f, info, err := disk.Open(path)
	if err != nil {
		return offset, err
	}
	defer f.Close()
	buffer := make([]byte, min(max(0, info.Size()-offset), 4*maxLineBytes))
	for offset < info.Size() {
		n, err := f.ReadAt(buffer, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return offset, err
		}
		lines := buffer[:bytes.LastIndexByte(buffer[:n], '\n')+1]
		switch {
		case len(lines) > 0:
			offset += int64(len(lines))
		case n > maxLineBytes: // too long to be an entry
			offset += int64(n)
		default: // still being written
			return offset, nil
		}
		for at := bytes.Index(lines, needle); at >= 0; at = bytes.Index(lines, needle) {
			end := at + bytes.IndexByte(lines[at:], '\n')
			visit(lines[bytes.LastIndexByte(lines[:at], '\n')+1 : end])
			lines = lines[end+1:]
		}
	}
	return offset, nil
}
