// Package disk reads and writes files with care: bounded reads of regular files only, writes that
// are whole or absent, and folders that only their owner can enter.
package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Reasons for which Open and Read refuse a file.
var (
	ErrNotRegular = errors.New("not a regular file")
	ErrTooLarge   = errors.New("too large")
)

// Open opens a regular file for reading. It never blocks on a FIFO or a device.
func Open(path string) (*os.File, fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%s: %w", path, ErrNotRegular)
	}
	f, err := os.OpenFile(path, os.O_RDONLY|nonblocking, 0)
	return f, info, err
}

// Read returns the content of a regular file of at most limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	f, info, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info.Size() > limit {
		return nil, fmt.Errorf("%s: %w (over %d bytes)", path, ErrTooLarge, limit)
	}
	data := make([]byte, info.Size())
	n, err := io.ReadFull(f, data)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}

// Write puts data at path in one step, so that a reader or a crash sees the old file or the new
// one. It suits state that can be rebuilt: it does not wait for the disk.
func Write(path string, data []byte, mode fs.FileMode) error {
	return write(path, data, mode, false)
}

// Replace is Write for a file that belongs to the user. It writes through a symlink, keeps the
// mode of an existing file, makes missing folders and waits for the disk.
func Replace(path string, data []byte, newMode fs.FileMode) error {
	path, err := filepath.Abs(path)
	if err == nil {
		path, err = Resolve("", path)
	}
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil {
		newMode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return write(path, data, newMode, true)
}

func write(path string, data []byte, mode fs.FileMode, durable bool) error {
	f, err := os.CreateTemp(filepath.Dir(path), ".spillway-*.tmp")
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err == nil && mode != 0o600 {
		err = f.Chmod(mode)
	}
	if err == nil && durable {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}

// Tail returns up to the last n bytes of a regular file.
func Tail(path string, n int64) ([]byte, error) {
	f, info, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.NewSectionReader(f, max(0, info.Size()-n), n))
}
