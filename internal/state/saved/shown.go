package saved

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
)

const shownExtension = ".shown"

// Shown is what the model was shown in place of an output or a file. It is kept under the path of
// a copy, with another extension, and expires as copies do.
type Shown struct {
	Text string
	// File is the original, as it then was. It is empty when the copy is the original.
	File     string    `json:",omitempty"`
	Size     int64     `json:",omitempty"`
	Modified time.Time `json:",omitzero"`
}

// ID is the short name of a copy.
func ID(path string) string { return stem(filepath.Base(path)) }

func stem(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

func shownPath(path string) string { return stem(path) + shownExtension }

func isShown(path string) bool {
	return filepath.Ext(path) == shownExtension && IsCopy(stem(path)+extension)
}

// AddShown keeps what was shown of a path from NewPath, after any that is kept already.
func (s Folder) AddShown(path string, shown Shown) error {
	dir, err := disk.MakePrivate(s.Root, s.names()...)
	if err != nil {
		return err
	}
	// A sandboxed command can write in the folder. O_RDWR does not wait at a FIFO.
	f, err := os.OpenFile(shownPath(filepath.Join(dir, filepath.Base(path))), os.O_RDWR|os.O_CREATE|os.O_APPEND|disk.NoFollow, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(f).Encode(shown), f.Close())
}

// HasShown reports whether what was shown of a copy is still kept.
func HasShown(path string) bool { return disk.Exists(shownPath(path)) }

// ReadShown returns all that AddShown kept for a copy.
func ReadShown(path string) (all Shown, err error) {
	const limit = 16 << 20
	data, err := disk.Read(shownPath(path), limit)
	if err != nil {
		return all, err
	}
	parts := json.NewDecoder(bytes.NewReader(data))
	for err = parts.Decode(&all); err == nil; {
		var more Shown
		if err = parts.Decode(&more); errors.Is(err, io.EOF) {
			return all, nil
		}
		all.Text += "\n" + more.Text
	}
	return Shown{}, err
}
