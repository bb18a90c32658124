package saved

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/policy"
)

// Limits bound the copies under one root. The zero value keeps none.
type Limits struct {
	Age   time.Duration
	Bytes int64
	// Grace protects the newest copies from the bound on size, as a digest still points to them.
	Grace time.Duration
}

// LimitsOf returns the limits that a policy sets.
func LimitsOf(p policy.Saved) Limits {
	return Limits{Age: p.MaxAge, Bytes: int64(p.MaxMegabytes) << 20, Grace: 10 * time.Minute}
}

// Usage counts copies. An output and what was shown of it are one.
type Usage struct {
	Files int
	Bytes int64
}

type file struct {
	path string
	info fs.FileInfo
}

// Prune removes the copies that are too old, then the oldest until the rest fit, in every project
// under root. It returns what it removed.
func Prune(root string, limits Limits, now time.Time) (Usage, error) {
	if _, err := disk.Private(root); err != nil {
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		return Usage{}, err
	}
	copies := list(root, 0)
	slices.SortFunc(copies, func(a, b file) int { return b.info.ModTime().Compare(a.info.ModTime()) })
	var removed Usage
	var kept int64
	var failed error
	gone := map[string]bool{}
	for _, c := range copies {
		age, size := max(0, now.Sub(c.info.ModTime())), c.info.Size()
		if kept += size; age < limits.Age && (kept <= limits.Bytes || age < limits.Grace) {
			continue
		}
		if err := os.Remove(c.path); err == nil {
			gone[stem(c.path)] = true
			removed.Files, removed.Bytes = len(gone), removed.Bytes+size
		} else if !errors.Is(err, fs.ErrNotExist) {
			failed = err
		}
	}
	return removed, failed
}

// list finds the copies in dir/<project>/[<session>/]spillway, following no symlink.
func list(dir string, depth int) []file {
	const sessionDepth = 2
	entries, _ := os.ReadDir(dir) // a folder that vanished holds nothing
	var copies []file
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		switch {
		case e.IsDir() && (depth < sessionDepth || depth == sessionDepth && e.Name() == folder):
			copies = append(copies, list(path, depth+1)...)
		case e.Type().IsRegular() && (IsCopy(path) || isShown(path)):
			if info, err := e.Info(); err == nil {
				copies = append(copies, file{path, info})
			}
		}
	}
	return copies
}
