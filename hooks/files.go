package hooks

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/state/saved"
)

// Files is the disk, as an Engine sees it.
type Files interface {
	// Open opens a regular file.
	Open(path string) (File, error)
	// Name returns the one name under which a file is marked.
	Name(path string) string
	// NewCopy returns the path for a new saved copy, SaveCopy fills it, and OpenCopy opens one that a
	// sandboxed command may have replaced since.
	NewCopy() (string, error)
	SaveCopy(path string, content io.Reader) error
	OpenCopy(path string) (File, error)
	RemoveCopy(path string)
	// AddShown keeps what the model was shown under a path from NewCopy. The excerpt stands without it.
	AddShown(path string, shown saved.Shown)
}

// A File is open for reading.
type File struct {
	*io.SectionReader
	io.Closer
	Modified time.Time // zero in a replay
}

// start returns up to the first n bytes.
func (f File) start(n int64) []byte {
	data := make([]byte, min(n, f.Size()))
	got, _ := f.ReadAt(data, 0) // a file that shrank is just shorter
	return data[:got]
}

// whole reads from the start of an output, wherever other readers have got to.
func whole(src *io.SectionReader) io.Reader { return io.NewSectionReader(src, 0, src.Size()) }

// Disk is the real Files, with a folder for the copies.
type Disk struct{ Copies saved.Folder }

// Open implements Files.
func (Disk) Open(path string) (File, error) {
	f, info, err := disk.Open(path)
	if err != nil {
		return File{}, err
	}
	return File{io.NewSectionReader(f, 0, info.Size()), f, info.ModTime()}, nil
}

// Name implements Files.
func (Disk) Name(path string) string { return state.MarkName(path) }

// NewCopy implements Files.
func (d Disk) NewCopy() (string, error) { return d.Copies.NewPath() }

// SaveCopy implements Files.
func (d Disk) SaveCopy(path string, content io.Reader) error { return d.Copies.Write(path, content) }

// OpenCopy implements Files.
func (d Disk) OpenCopy(path string) (File, error) {
	path, err := d.Copies.Find(path)
	if err != nil {
		return File{}, err
	}
	return d.Open(path)
}

// RemoveCopy implements Files. A copy that stays expires.
func (d Disk) RemoveCopy(path string) {
	if path, err := d.Copies.Find(path); err == nil {
		_ = os.Remove(path)
	}
}

// AddShown implements Files.
func (d Disk) AddShown(path string, shown saved.Shown) { _ = d.Copies.AddShown(path, shown) }

// Memory is Files for a replay: content by path.
type Memory map[string][]byte

// Open implements Files.
func (m Memory) Open(path string) (File, error) {
	data, ok := m[path]
	if !ok {
		return File{}, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return File{io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), io.NopCloser(nil), time.Time{}}, nil
}

// Name implements Files.
func (Memory) Name(path string) string { return path }

// NewCopy implements Files. The path is as long as a real one, since a digest pays for it.
func (m Memory) NewCopy() (string, error) {
	return fmt.Sprintf("/tmp/%s/spillway/%08x.log", strings.Repeat("x", 48), len(m)), nil
}

// SaveCopy implements Files.
func (m Memory) SaveCopy(path string, content io.Reader) (err error) {
	m[path], err = io.ReadAll(content)
	return err
}

// OpenCopy implements Files.
func (m Memory) OpenCopy(path string) (File, error) { return m.Open(path) }

// RemoveCopy implements Files.
func (m Memory) RemoveCopy(path string) { delete(m, path) }

// AddShown implements Files. Nobody looks at a replay's excerpts later.
func (Memory) AddShown(string, saved.Shown) {}
