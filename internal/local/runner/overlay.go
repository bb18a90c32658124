package runner

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spillway-hook/spillway/internal/disk"
)

// maxSiblings keeps an overlay well inside bubblewrap's limit of 9,000 arguments.
const maxSiblings = 1000

// An Overlay makes a confined command see the file From at Path, while the disk stays as it is.
// Path need not exist, nor its folders. Both are absolute and hold no symlink.
type Overlay struct{ Path, From string }

// CanOverlay reports whether an Overlay at path would work. One is ignored by a command that runs
// unconfined, so ask first, and check Result.Confined.
func (r Runner) CanOverlay(ctx context.Context, path string) bool {
	if _, err := r.bubblewrap(ctx); err != nil {
		return false
	}
	if _, err := os.Lstat(path); err == nil {
		return true
	}
	dir, siblings := nearestFolder(path)
	return dir != filepath.Dir(dir) && len(siblings) <= maxSiblings
}

func nearestFolder(path string) (string, []fs.DirEntry) {
	for {
		dir := filepath.Dir(path)
		if entries, err := os.ReadDir(dir); err == nil || dir == path {
			return dir, entries
		}
		path = dir
	}
}

// overlay must follow the mounts of the folders, and come before those that hide and protect.
func (b *sandbox) overlay(o Overlay) {
	if o.Path == "" {
		return
	}
	if _, err := os.Lstat(o.Path); err != nil {
		// A mount point would be made on the real disk, so its folder is rebuilt in memory.
		dir, siblings := nearestFolder(o.Path)
		how := "--ro-bind-try"
		if b.mayWrite(dir) {
			how = "--bind-try"
		}
		b.mounts = append(b.mounts, "--tmpfs", dir)
		for _, sibling := range siblings {
			path := filepath.Join(dir, sibling.Name())
			if target, err := os.Readlink(path); err == nil {
				b.mounts = append(b.mounts, "--symlink", target, path)
			} else {
				b.mounts = append(b.mounts, how, path, path)
			}
		}
	}
	b.mounts = append(b.mounts, "--ro-bind", o.From, o.Path)
}

func (b *sandbox) mayWrite(dir string) bool {
	for i, word := range b.mounts {
		if word == "--bind" && disk.Within(b.mounts[i+1], dir) {
			return true
		}
	}
	return false
}
