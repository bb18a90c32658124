// Package git finds a repository's folders, and runs git so that it changes and starts nothing.
package git

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
)

// Top returns the nearest folder at or above dir that has a .git, or "".
func Top(dir string) string {
	for !disk.Exists(filepath.Join(dir, ".git")) {
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Dirs returns the folder with the state of the checkout at top, and the one that it shares with
// the repository's other worktrees.
func Dirs(top string) (own, common string) {
	follow := func(dir, file string) string {
		pointer, err := disk.Read(filepath.Join(dir, file), 4096)
		if err != nil {
			return ""
		}
		return disk.From(dir, strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:")))
	}
	own = cmp.Or(follow(top, ".git"), filepath.Join(top, ".git"))
	return own, cmp.Or(follow(own, "commondir"), own)
}

// WorktreeDir returns the state folder of the linked worktree at top, or "" if it is not one. A
// submodule has the same pointer, but shares nothing.
func WorktreeDir(top string) string {
	if own, common := Dirs(top); own != common {
		return own
	}
	return ""
}

// MainCheckout returns the top of the repository that holds dir, going from a linked worktree to
// its main checkout. Outside a repository it returns dir.
func MainCheckout(dir string) string {
	top := Top(dir)
	if top == "" {
		return dir
	}
	own, _ := Dirs(top)
	if main, _, linked := strings.Cut(filepath.ToSlash(own), "/.git/worktrees/"); linked {
		return filepath.FromSlash(main)
	}
	return top
}
