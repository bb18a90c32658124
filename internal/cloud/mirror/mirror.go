// Package mirror keeps private copies of the user's folders for agy to work in, and carries edits
// back from them.
//
// A copy holds what git does not ignore, less the files that are hidden from agy, and no link
// that leads out of it. Use one in rounds: [Mirror.Sync], the run, [Mirror.Changes] or [Capture],
// then [Mirror.Reset]. The caller makes sure that only one round is in progress on a store.
package mirror

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/workspace"
)

// A Config says what to copy, and where.
type Config struct {
	Store  string // a private folder that holds the copies of any number of sources
	Source string // absolute, and free of symlinks
	// Hidden reports whether a file, named in full, must stay out. Many goroutines call it at once.
	Hidden func(path string) bool
	Git    string   // the git program; "" if there is none
	Env    []string // for git
}

// A Mirror is the copy of one source.
type Mirror struct {
	Config
	// Root is the copy of Source. Like Notes, it is set by Sync.
	Root string
	// Notes tells of what is missing from the copy against expectation.
	Notes []string

	home string // the copy's own folder in the store
	// When Source lies inside a repository, the copy starts at that repository's top. Files are
	// named from there, with forward slashes.
	top, copy string
	repo      *repo // nil outside git
	manifest  *manifest
	files     []string // the manifest's, as Sync met them: nearly sorted, so quick to sort
	drift     *drift   // what the last scan found, until it is undone
	// What the source's own settings keep out: the files under a git filter, and in lower case the
	// files and folders that agy would load.
	filtered, loaded map[string]bool
}

// New does no I/O.
func New(config Config) *Mirror {
	sum := sha256.Sum256([]byte(config.Source))
	return &Mirror{Config: config, home: filepath.Join(config.Store, fmt.Sprintf("%x", sum[:6]))}
}

func (m *Mirror) inSource(name string) string { return join(m.top, name) }
func (m *Mirror) inCopy(name string) string   { return join(m.copy, name) }

// join is filepath.Join for a name that is already clean, at a fraction of the cost.
func join(dir, name string) string {
	if name == "" {
		return dir
	}
	return strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator) + filepath.FromSlash(name)
}

// nameOf is the inverse of inSource, for a path in Source.
func (m *Mirror) nameOf(path string) (string, bool) {
	name, ok := disk.Below(m.top, path)
	return name, ok && disk.Within(m.Source, path)
}

// hidden adds to the caller's rule other stores of history, which could undo it, what a git filter
// may encrypt, and what agy would run on behalf of the repository without asking.
func (m *Mirror) hidden(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if len(part) > 2 && (part[0] == '.' || part[0] == '_') {
			part = strings.ToLower(part)
			if slices.Contains([]string{".git", ".hg", ".svn", ".jj", ".sl"}, part) || slices.Contains(workspace.AgyFolders, part) {
				return true
			}
		}
	}
	if m.filtered[name] || m.isLoaded(name) {
		return true
	}
	return m.repo != nil && !strings.HasPrefix(name, m.repo.prefix) || m.Hidden(m.inSource(name))
}

// Files yields each file of the copy, named from Source with forward slashes.
func (m *Mirror) Files(yield func(name string) bool) {
	for _, name := range m.files {
		if m.repo != nil {
			name = name[len(m.repo.prefix):]
		}
		if !yield(name) {
			return
		}
	}
}

// Prune removes the copies in a store whose source is gone, as worktrees often are, or that have
// not been synced for a while.
func Prune(store string, unused time.Duration) {
	entries, _ := os.ReadDir(store) // what cannot be listed can wait
	for _, entry := range entries {
		home := filepath.Join(store, entry.Name())
		source, _ := disk.Read(filepath.Join(home, sourceFile), 1<<16) // "" does not exist either
		_, gone := os.Stat(string(source))
		if info, err := entry.Info(); gone != nil || err == nil && time.Since(info.ModTime()) > unused {
			_ = wipe(home)
		}
	}
}

// wipe is os.RemoveAll for a tree in which a tool may have left read-only folders.
func wipe(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what stays
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// inParallel calls do for each number below n, until one call fails or panics.
func inParallel(n int, do func(i int) error) error {
	const batch = 16
	var next atomic.Int64
	var workers sync.WaitGroup
	errs := make([]error, min(runtime.GOMAXPROCS(0), 8))
	for w := range errs {
		workers.Go(func() {
			defer catch(&errs[w])
			for start := 0; start < n && errs[w] == nil; {
				start = int(next.Add(batch)) - batch
				for i := start; i < min(start+batch, n) && errs[w] == nil; i++ {
					errs[w] = do(i)
				}
			}
		})
	}
	workers.Wait()
	return errors.Join(errs...)
}

// catch, deferred in a goroutine, turns a panic that would end the whole server into an error.
func catch(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("copying met a bug in Spillway (%v); use the host's own tools for this", fault)
	}
}
