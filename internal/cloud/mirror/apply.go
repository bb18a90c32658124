package mirror

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
)

// A ConflictError lists the files that someone else has changed since the edit began.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string {
	return strings.Join(e.Paths, ", ") + " changed in the meantime"
}

// Apply makes every change that was not refused, or none: it returns a ConflictError if any file
// is neither as agy found it nor as agy left it.
func (e *Edit) Apply() error {
	defer e.lock()()
	moves, conflicts := e.plan(true)
	if conflicts != nil {
		return &ConflictError{conflicts}
	}
	return e.marked(func() error {
		for _, m := range moves {
			if err := m.make(); err != nil {
				return errors.Join(err, e.restore())
			}
		}
		return nil
	})
}

// Restore puts back each file that is still as the edit left it. The others hold later work: they
// are left alone, and listed in a ConflictError.
func (e *Edit) Restore() error {
	defer e.lock()()
	return e.marked(e.restore)
}

func (e *Edit) restore() error {
	moves, conflicts := e.plan(false)
	var errs []error
	for _, m := range moves {
		errs = append(errs, m.make())
	}
	if conflicts != nil {
		errs = append(errs, &ConflictError{conflicts})
	}
	return errors.Join(errs...)
}

// A move turns one of the user's files from one kept version into the other.
type move struct {
	Change
	from, to         content
	fromPath, toPath string
}

// plan puts deletions first, since a new file may need the place of an old one.
func (e *Edit) plan(forward bool) (moves []move, conflicts []string) {
	for _, c := range e.Changes {
		m := move{c, c.Before, c.After, e.BeforePath(c), e.AfterPath(c)}
		if !forward {
			m = move{c, c.After, c.Before, e.AfterPath(c), e.BeforePath(c)}
		}
		switch now := contentAt(c.Path); {
		case c.Refused != "" || now == m.to:
		case now != m.from || !direct(c.Path):
			conflicts = append(conflicts, c.Path)
		case m.to == "":
			moves = slices.Insert(moves, 0, m)
		default:
			moves = append(moves, m)
		}
	}
	return moves, conflicts
}

func (m move) make() error {
	if err := keep(m.Path, m.fromPath, m.from); err != nil {
		return err
	}
	if contentAt(m.Path) != m.from {
		return &ConflictError{[]string{m.Path}}
	}
	if m.to == "" {
		defer removeEmptyParents(m.Path, m.Name)
		return os.Remove(m.Path)
	}
	data, err := disk.Read(m.toPath, maxFileBytes)
	if err != nil {
		return err
	}
	// The kept file of a deleted one has its mode, so that restoring opens it to no one new.
	mode := fs.FileMode(0o644)
	if kept, err := os.Stat(m.toPath); err == nil && m.to == m.Before {
		mode = kept.Mode().Perm()
	}
	if err := disk.Replace(m.Path, data, mode); err != nil {
		return err
	}
	info, err := os.Stat(m.Path)
	if err != nil || m.to.is(programMark) == (info.Mode()&0o100 != 0) {
		return err
	}
	if mode = info.Mode().Perm(); m.to.is(programMark) {
		return os.Chmod(m.Path, mode|mode&0o444>>2)
	}
	return os.Chmod(m.Path, mode&^0o111)
}

// keep saves a lasting copy of a file, unless there is none to save or it is saved already.
func keep(from, to string, want content) error {
	if want == "" || contentAt(to) == want {
		return nil
	}
	data, err := disk.Read(from, maxFileBytes)
	info, statErr := os.Stat(from)
	if err = cmp.Or(err, statErr, os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
		return err
	}
	return disk.Replace(to, data, info.Mode().Perm())
}

// contentAt takes a folder for nothing, as git does.
func contentAt(path string) content {
	st, err := lstat(path)
	switch {
	case err != nil || st.mode.IsDir():
		return ""
	case st.mode.Type() == fs.ModeSymlink:
		target, _ := os.Readlink(path) // "" differs from every target
		return content(linkMark + target)
	}
	f, info, err := disk.Open(path)
	if err != nil {
		return otherMark
	}
	defer f.Close()
	if st.size <= maxFileBytes {
		if sum, err := digest(f, info); err == nil {
			return sum
		}
	}
	return otherMark
}

// direct reports whether the way to a file runs through no link.
func direct(path string) bool {
	dir, err := disk.Resolve("", filepath.Dir(path))
	return err == nil && dir == filepath.Dir(path)
}
