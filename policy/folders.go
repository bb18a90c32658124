package policy

import (
	"cmp"
	"os"
	"path/filepath"
)

const fileName = "spillway.toml"

// UserFile is the path of the user's policy, or "" when there is no home folder.
func UserFile(getenv func(string) string) string {
	if dir := userDir(getenv, "XDG_CONFIG_HOME", ".config"); dir != "" {
		return filepath.Join(dir, fileName)
	}
	return ""
}

// StateDir is the folder of the ledger and other lasting state, or "" when there is no home folder.
func StateDir(getenv func(string) string) string {
	return userDir(getenv, "XDG_STATE_HOME", filepath.Join(".local", "state"))
}

func userDir(getenv func(string) string, variable, underHome string) string {
	if dir := getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "spillway")
	}
	if home := cmp.Or(getenv("HOME"), getenv("USERPROFILE")); home != "" {
		return filepath.Join(home, underHome, "spillway")
	}
	return ""
}

// ProjectDir is the project that dir belongs to: the one that Claude Code names, or the nearest
// folder with a policy file or a repository, or dir itself.
func ProjectDir(getenv func(string) string, dir string) string {
	if project := getenv("CLAUDE_PROJECT_DIR"); project != "" {
		return project
	}
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		for _, name := range [...]string{fileName, ".git"} {
			if _, err := os.Lstat(filepath.Join(at, name)); err == nil {
				return at
			}
		}
	}
	return dir
}
