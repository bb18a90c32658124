// Package saved keeps the whole of each output that was shortened, where the host lets the
// model read it with no prompt and lets a sandboxed shell write it: the host's temp folder for the
// project and conversation. Copies are owner-only and expire by age and total size.
package saved

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
)

const (
	folder    = "spillway"
	extension = ".log"
	idBytes   = 4
)

// A Folder is the folder of one conversation's copies.
type Folder struct {
	Root    string // the temp folder in which the host lets the model read
	Project string // the host's name for the project
	Session string // may be empty
}

func (s Folder) names() []string {
	if s.Session == "" {
		return []string{s.Project, folder}
	}
	return []string{s.Project, s.Session, folder}
}

// NewPath returns a path for a new copy. It touches no file.
func (s Folder) NewPath() (string, error) {
	for _, name := range s.names() {
		if !filepath.IsLocal(name) || name != filepath.Base(name) {
			return "", fmt.Errorf("%q is not a folder name", name)
		}
	}
	return filepath.Join(s.Root, filepath.Join(s.names()...), fmt.Sprintf("%08x%s", rand.Uint32(), extension)), nil
}

// Find returns the path of an existing copy. A sandboxed command can write in the folder, so a
// link to some other file is refused.
func (s Folder) Find(name string) (string, error) {
	dir, err := disk.Private(s.Root, s.names()...)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, filepath.Base(name))
	info, err := os.Lstat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s: %w", path, disk.ErrNotRegular)
	}
	return path, err
}

// Save copies r to a new file and returns its path.
func (s Folder) Save(r io.Reader) (string, error) {
	path, err := s.NewPath()
	if err == nil {
		err = s.Write(path, r)
	}
	if err != nil {
		return "", err
	}
	return path, nil
}

// Write copies r to a path from NewPath. After an error no file is left.
func (s Folder) Write(path string, r io.Reader) error {
	if _, err := disk.MakePrivate(s.Root, s.names()...); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, r)
	if err = errors.Join(err, f.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}

// IsCopy reports whether path is named like a saved copy.
func IsCopy(path string) bool {
	id, ok := strings.CutSuffix(filepath.Base(path), extension)
	_, err := hex.DecodeString(id)
	return ok && err == nil && len(id) == 2*idBytes && filepath.Base(filepath.Dir(path)) == folder
}

// Mentioned returns the name of the first saved copy whose path is in text, or "".
func Mentioned(text string) string {
	const nameLen = 2*idBytes + len(extension)
	for rest, found := text, true; found; {
		_, rest, found = strings.Cut(rest, folder)
		if len(rest) > nameLen && IsCopy(folder+rest[:nameLen+1]) {
			return rest[1 : nameLen+1]
		}
	}
	return ""
}
