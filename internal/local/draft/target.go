package draft

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/txt"
)

// MaxFileBytes bounds a target or a reference. No local model's context holds as much.
const MaxFileBytes = 1 << 20

// A snapshot is a file at one moment.
type snapshot struct {
	exists bool
	data   []byte
	text   string // as UTF-8, with "\n" for line ends
	crlf   bool
}

// ReadText returns a text file as UTF-8, with "\n" for line ends. Its errors read on from the file's name.
func ReadText(path string) (string, error) {
	s, err := readText(path)
	if err == nil && !s.exists {
		err = errors.New("does not exist")
	}
	return s.text, err
}

func readText(path string) (snapshot, error) {
	data, err := disk.Read(path, MaxFileBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return snapshot{}, nil
	case errors.Is(err, disk.ErrNotRegular):
		return snapshot{}, errors.New("is not a regular file")
	case errors.Is(err, disk.ErrTooLarge):
		return snapshot{}, errors.New("is over 1 MB")
	case err != nil:
		return snapshot{}, fmt.Errorf("cannot be read: %w", err)
	}
	decoded := txt.Decode(data)
	if bytes.IndexByte(decoded, 0) >= 0 {
		return snapshot{}, errors.New("is not text")
	}
	crlf := 2*bytes.Count(decoded, []byte("\r\n")) > bytes.Count(decoded, []byte("\n"))
	return snapshot{true, data, strings.ReplaceAll(string(decoded), "\r\n", "\n"), crlf}, nil
}

// readSnapshot reads a file that is to be replaced.
func readSnapshot(path string) (snapshot, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o200 == 0 {
		return snapshot{}, errors.New("is read-only; make it writable first")
	}
	s, err := readText(path)
	if err == nil {
		_, err = txt.Rewrite(s.data, nil)
	}
	return s, err
}

// encode gives a draft the byte order mark and the line ends of the file that it replaces.
func (s snapshot) encode(text string) []byte {
	if s.exists && text == s.text {
		return s.data
	}
	if s.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	data, _ := txt.Rewrite(s.data, []byte(text)) // readSnapshot has checked it
	return data
}

// holds reports whether the file at path is still as it was: there with this content, or not there.
func holds(path string, exists bool, data []byte) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return !exists && errors.Is(err, fs.ErrNotExist)
	}
	now, err := disk.Read(path, int64(len(data)))
	return exists && info.Mode().IsRegular() && err == nil && bytes.Equal(now, data)
}

// unchanged also makes sure that no link has appeared on the way to the target.
func (j *Job) unchanged() error {
	w := j.config.Runner.Workspace
	path, err := w.Writable(w.Root, j.task.Target)
	if err != nil || path != j.task.Target || !holds(path, j.target.exists, j.target.data) {
		return fmt.Errorf("%s %w", j.name, ErrChanged)
	}
	return nil
}

// commit writes the target, and returns the command that undoes that if it replaced anything.
func (j *Job) commit(ctx context.Context, code string) (undo string, err error) {
	unlock, err := j.lock(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	if err := j.unchanged(); err != nil || j.target.exists && code == j.target.text {
		return "", err
	}
	data := j.target.encode(code)
	if j.target.exists {
		if undo, err = j.config.Keep(j.task.Target, data); err != nil {
			return "", fmt.Errorf("no copy of %s could be kept: %w", j.name, err)
		}
		if err := j.unchanged(); err != nil { // keeping waits for the disk
			return "", err
		}
	}
	return undo, disk.Replace(j.task.Target, data, 0o644)
}
