// Package ledger keeps the record of what Spillway did: versioned JSON lines, one file for each
// UTC day, only ever appended to, and by many processes at once.
package ledger

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
)

const (
	extension    = ".jsonl"
	maxLineBytes = 64 << 10
)

// ErrNoFolder means that there is no state folder to keep a ledger in.
var ErrNoFolder = errors.New("no folder for the ledger; set HOME or XDG_STATE_HOME")

// A Ledger is a folder of entries.
type Ledger struct {
	Dir string
}

// In returns the ledger of a state folder.
func In(stateDir string) Ledger {
	if stateDir == "" {
		return Ledger{}
	}
	return Ledger{Dir: filepath.Join(stateDir, "ledger")}
}

// Append adds an entry to the file of its day. The caller sets its Time.
func (l Ledger) Append(e Entry) error {
	if l.Dir == "" {
		return ErrNoFolder
	}
	e.Version, e.Time = Version, e.Time.UTC()
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	path := filepath.Join(l.Dir, e.Time.Format(time.DateOnly)+extension)
	const flags = os.O_RDWR | os.O_APPEND | os.O_CREATE
	f, err := os.OpenFile(path, flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(l.Dir, 0o700); err == nil {
			f, err = os.OpenFile(path, flags, 0o600)
		}
	}
	if err != nil {
		return err
	}
	if endsMidLine(f) {
		line = append([]byte{'\n'}, line...)
	}
	// One write, so that lines from different processes never interleave.
	_, err = f.Write(append(line, '\n'))
	return errors.Join(err, f.Close())
}

// endsMidLine detects what a full disk or a killed writer leaves.
func endsMidLine(f *os.File) bool {
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return false
	}
	var last [1]byte
	_, err = f.ReadAt(last[:], size-1)
	return err == nil && last[0] != '\n'
}

// Scan calls visit for each entry made at or after since, day by day in the order written. It
// skips torn lines and entries of a later format.
func (l Ledger) Scan(since time.Time, visit func(Entry)) error {
	files, err := os.ReadDir(l.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	firstDay := since.UTC().Format(time.DateOnly)
	for _, file := range files {
		if day, ok := strings.CutSuffix(file.Name(), extension); ok && day >= firstDay {
			err = errors.Join(err, scanFile(filepath.Join(l.Dir, file.Name()), since, nil, visit))
		}
	}
	return err
}

// scanFile decodes only the lines that contain needle.
func scanFile(path string, since time.Time, needle []byte, visit func(Entry)) error {
	f, _, err := disk.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	lines := bufio.NewReaderSize(f, maxLineBytes)
	for {
		line, err := lines.ReadSlice('\n')
		var e Entry
		if bytes.Contains(line, needle) && json.Unmarshal(line, &e) == nil && e.Version == Version && !e.Time.Before(since) {
			visit(e)
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}
