package agy

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/git"
	"github.com/spillway-hook/spillway/internal/txt"
)

const maxSettings = 1 << 20

// GitLines returns the read-only commands that research may run. agy allows one once its settings
// hold the rule command(<line>). They are whole lines because on Windows it matches no prefixes.
func GitLines() []string {
	return []string{
		"git status", "git status --short", "git diff", "git diff --stat", "git diff HEAD", "git diff HEAD --stat",
		"git log -1 --oneline", "git log -20 --oneline", "git log --oneline -20", "git show --stat HEAD",
		"git ls-files", "git branch --show-current",
	}
}

// AllowedGitLines returns those of GitLines that agy's settings in a home folder let it run. Offering
// it another would end its turn with no answer.
func AllowedGitLines(home string) []string {
	data, _ := disk.Read(filepath.Join(home, ".gemini", "antigravity-cli", "settings.json"), maxSettings) // no file, no rules
	rules := gjson.GetBytes(data, "permissions.allow").Array()
	return slices.DeleteFunc(GitLines(), func(line string) bool {
		return !slices.ContainsFunc(rules, func(rule gjson.Result) bool {
			words, ok := strings.CutPrefix(rule.Str, "command(")
			return ok && strings.HasPrefix(line+" ", strings.TrimSuffix(words, ")")+" ")
		})
	})
}

var worktreeConfig = txt.Pattern(`(?im)^\s*worktreeConfig\s*(=\s*(true|yes|on|1)\s*)?([#;].*)?$`)

// RepoProblem describes a setting of the repository at root that is known to break agy, or
// returns "". A setting that a checkout depends on, as a sparse one does, is no problem.
func RepoProblem(root string) string {
	_, gitDir := git.Dirs(root)
	path := filepath.Join(gitDir, "config")
	if config, err := disk.Read(path, maxSettings); err != nil || !worktreeConfig().Match(config) {
		return ""
	}
	for _, pattern := range []string{"config.worktree", "worktrees/*/config.worktree"} {
		if own, _ := fs.Glob(os.DirFS(gitDir), pattern); own != nil { // the patterns are sound
			return ""
		}
	}
	return path + " sets extensions.worktreeConfig, which no checkout uses and which is known to break agy when you run it there yourself. " +
		"Spillway's private copies do not have it"
}
