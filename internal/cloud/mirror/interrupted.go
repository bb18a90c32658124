package mirror

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/lock"
)

// The files in an edit's folder that tell of its progress. The mark is there while the user's files
// may be half-way between the two versions, and a live process holds the lock for as long.
const (
	lockFile    = "lock"
	midwayFile  = "midway"
	tempPattern = ".spillway-*.tmp"
)

// lock does without where the folder is read-only, as it is from a sandbox, so that an edit can
// still be undone there.
func (e *Edit) lock() (unlock func()) {
	if len(e.Changes) == 0 { // and so no folder
		return func() {}
	}
	release, err := lock.Take(context.Background(), filepath.Join(e.Dir, lockFile))
	if err != nil {
		return func() {}
	}
	return release
}

// marked runs a change to the user's files so that Recover learns if it never ends.
func (e *Edit) marked(change func() error) error {
	if len(e.Changes) == 0 { // and so no folder
		return nil
	}
	mark := filepath.Join(e.Dir, midwayFile)
	_ = disk.Replace(mark, nil, 0o600) // see lock
	err := change()
	_ = os.Remove(mark)
	return err
}

// Interrupted reports whether the edit saved in dir is, or was left, partly applied or restored.
func Interrupted(dir string) bool {
	return disk.Exists(filepath.Join(dir, midwayFile))
}

// Recover is Restore for an edit that a dead process left midway. It does nothing to any other, and
// then returns false.
func (e *Edit) Recover() (bool, error) {
	release, _ := lock.Try(filepath.Join(e.Dir, lockFile))
	if release == nil {
		return false, nil
	}
	defer release()
	if !Interrupted(e.Dir) {
		return false, nil
	}
	e.sweep()
	return true, e.marked(e.restore)
}

// sweep removes the temporary file of the write that was cut off, which is known by its content.
func (e *Edit) sweep() {
	for _, c := range e.Changes {
		dir := filepath.Dir(c.Path)
		temps, _ := fs.Glob(os.DirFS(dir), tempPattern)
		for _, name := range temps {
			temp := filepath.Join(dir, name)
			part, err := disk.Read(temp, maxFileBytes)
			for _, version := range []string{e.BeforePath(c), e.AfterPath(c)} {
				if whole, keptErr := disk.Read(version, maxFileBytes); err == nil && keptErr == nil && bytes.HasPrefix(whole, part) {
					_ = os.Remove(temp)
				}
			}
		}
		if c.Before == "" && len(temps) > 0 {
			removeEmptyParents(c.Path, c.Name)
		}
	}
}
