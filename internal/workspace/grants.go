package workspace

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/git"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/policy"
)

// The system's own folders on Unix, and the places below them where people keep work.
const (
	systemFolders = "/bin /boot /dev /etc /lib /lib64 /proc /root /run /sbin /sys /usr /var /private/etc /private/var /System /Library"
	workFolders   = "/var/home /var/tmp /var/www /usr/src /usr/local/src /run/media /private/var/folders /private/var/tmp"
)

// Absolute spells in full a path that is given from dir or from ~, without following links.
func (w *Workspace) Absolute(dir, path string) string {
	if path = w.expandHome(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// AddableFolder resolves a folder that a model wants added to the workspace. It must be a folder
// of work: a wider grant is the user's to make, in Claude Code's own settings.
func (w *Workspace) AddableFolder(dir, path string) (string, error) {
	resolved, err := w.openFolder(dir, path)
	if err != nil {
		return "", err
	}
	if why := w.tooWide(resolved); why != "" {
		return "", fmt.Errorf("%s %s, so a tool cannot add it; name a narrower folder, or ask the user to list it in "+
			"permissions.additionalDirectories in Claude Code's settings", path, why)
	}
	return resolved, nil
}

func (w *Workspace) tooWide(dir string) string {
	holds := func(path string) bool { return disk.Within(strings.ToLower(dir), strings.ToLower(path)) }
	inside := func(top string) bool { return top != "" && disk.Within(strings.ToLower(top), strings.ToLower(dir)) }
	own := []string{w.stateDir, filepath.Dir(policy.UserFile(w.getenv)), environ.ConfigDir(w.getenv), environ.TempRoot(w.getenv)}
	system := append(strings.Fields(systemFolders), w.getenv("SYSTEMROOT"), w.getenv("ProgramFiles"), w.getenv("ProgramData"))
	parent := filepath.Dir(dir)
	switch {
	case disk.Within(w.Root, dir):
		return ""
	case parent == dir || holds(w.home) || runtime.GOOS != "windows" && parent == "/" && !disk.Exists(filepath.Join(dir, ".git")):
		return "is too wide"
	case holds(w.Project) && !inside(git.MainCheckout(w.Project)):
		return "holds the project and its neighbours"
	case slices.ContainsFunc(own, func(path string) bool {
		path, _ = disk.Resolve("", path)
		return filepath.IsAbs(path) && (holds(path) || inside(path))
	}):
		return "holds Claude Code's or Spillway's own files"
	case inside(w.home):
		first, _, _ := strings.Cut(strings.ToLower(filepath.ToSlash(dir[len(w.home):]))[1:], "/")
		if strings.HasPrefix(first, ".") || first == "library" || first == "appdata" {
			return "holds the user's settings and credentials"
		}
	case slices.ContainsFunc(system, inside) && !slices.ContainsFunc(strings.Fields(workFolders), inside):
		return "belongs to the system"
	case parent == filepath.Dir(w.home) && slices.Contains([]string{"home", "Users"}, filepath.Base(parent)):
		return "is another user's home"
	}
	return ""
}

// PathEntry checks a folder that a model wants on PATH, and returns the form in which to store
// it: from the root if it is in the workspace, so that it follows the agent to a worktree.
func (w *Workspace) PathEntry(dir, path string) (string, error) {
	resolved, err := w.openFolder(dir, path)
	if err != nil {
		return "", err
	}
	if strings.ContainsRune(w.Absolute(dir, path), os.PathListSeparator) {
		return "", fmt.Errorf("%s holds %q, which parts the entries of PATH; give one folder in each entry", path, os.PathListSeparator)
	}
	if info, err := os.Stat(resolved); err == nil && info.Mode().Perm()&0o002 != 0 && runtime.GOOS != "windows" {
		return "", fmt.Errorf("any user can put a program in %s; name a folder of your own", path)
	}
	return w.Name(w.Absolute(dir, path)), nil
}

// Interpreter is PathEntry for the program that stands for python. Its links are kept, as a
// virtual environment is one.
func (w *Workspace) Interpreter(dir, path string) (string, error) {
	program := w.Absolute(dir, path)
	if _, err := exec.LookPath(program); err != nil {
		return "", fmt.Errorf("%s is not a program; give the interpreter's path, such as .venv/bin/python", path)
	}
	target, err := disk.Resolve("", program)
	if err != nil {
		return "", err
	}
	for _, name := range []string{filepath.Base(program), filepath.Base(target)} {
		if name = strings.ToLower(name); !strings.HasPrefix(name, "python") && !strings.HasPrefix(name, "pypy") {
			return "", fmt.Errorf("%s is %s, which is not a Python interpreter", path, name)
		}
	}
	if _, err := w.PathEntry(dir, filepath.Dir(program)); err != nil {
		return "", err
	}
	return w.Name(program), nil
}

// openFolder resolves an existing folder anywhere that is neither secret nor denied.
func (w *Workspace) openFolder(dir, path string) (string, error) {
	given := w.Absolute(dir, path)
	resolved, err := folder(given)
	if err != nil {
		return "", err
	}
	for _, name := range []string{given, resolved} {
		// Some rules speak only of what is inside a folder.
		if err := w.CheckRead(filepath.Join(name, "*")); err != nil {
			return "", fmt.Errorf("what %s holds is %w", path, err)
		}
	}
	return resolved, nil
}
