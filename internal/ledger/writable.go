package ledger

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Writable returns what is wrong with the file of the given day, if there is one, that would stop
// [Ledger.Append]. It adds nothing.
func (l Ledger) Writable(day time.Time) error {
	path := filepath.Join(l.Dir, day.UTC().Format(time.DateOnly)+extension)
	f, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return f.Close()
}
