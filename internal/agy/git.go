package agy

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/spillway-hook/spillway/internal/disk"
)

// GitLines returns the read-only commands that research may run. agy allows one once its settings
// hold the rule command(<line>). They are whole lines because on Windows it matches no prefixes.
func GitLines() []string {
	return []string{
		"git status", "git status --short", "git diff", "git diff --stat", "git diff HEAD", "git diff HEAD --stat",
		"git log -1 --oneline", "git log -20 --oneline", "git log --oneline -20", "git show --stat HEAD",
		"git ls-files", "git branch --show-current",
	}
}

var worktreeConfig = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^\s*worktreeConfig\s*(=\s*(true|yes|on|1)\s*)?([#;].*)?$`)
})

// RepoProblem describes a setting of the repository at root that is known to break agy, or
// returns "". It changes nothing.
func RepoProblem(root string) string {
	const limit = 1 << 20
	gitDir := filepath.Join(root, ".git")
	if pointer, err := disk.Read(gitDir, limit); err == nil { // a linked worktree
		gitDir = follow(root, strings.TrimPrefix(string(pointer), "gitdir:"))
		if common, err := disk.Read(filepath.Join(gitDir, "commondir"), limit); err == nil {
			gitDir = follow(gitDir, string(common))
		}
	}
	path := filepath.Join(gitDir, "config")
	if config, err := disk.Read(path, limit); err != nil || !worktreeConfig().Match(config) {
		return ""
	}
	return path + " sets extensions.worktreeConfig, which is known to break agy in that folder. Spillway's private copies " +
		"do not have it. If no worktree needs it: git config --unset extensions.worktreeConfig"
}

func follow(from, path string) string {
	if path = strings.TrimSpace(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(from, path)
}
