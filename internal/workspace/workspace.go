// Package workspace decides which paths a tool may touch, and keeps the settings that a tool
// stored for a project.
//
// Every path that comes from a model goes through [Workspace.Dir], [Workspace.Readable] or
// [Workspace.Writable], and the tool then uses the path that they return, which holds no symlink.
package workspace

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/git"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/policy"
)

// A Source says where a call comes from.
type Source struct {
	Getenv    func(string) string
	Project   string // the folder in which the host was started
	CallerDir string // the calling agent's current folder, when known
	// Rules are those of a host other than Claude Code, if one is calling. They add to Claude Code's
	// refusals, and none of its grants holds.
	Rules host.Rules
}

// A Workspace is the set of folders open to one call. Its paths are absolute and hold no symlink.
type Workspace struct {
	// Root is where the calling agent works: Project, or the worktree to which it has moved.
	Root string
	// Project is the folder in which the host was started. Stored settings belong to it.
	Project string
	// Added lists the further folders from the host's settings and from Stored.
	Added []string
	// Stored holds what agy_configure_workspace saved.
	Stored Stored
	// Host holds Claude Code's settings, of both Root and Project.
	Host settings.Settings
	// Problems lists the stored settings that could not be used.
	Problems []error

	rules    host.Rules
	getenv   func(string) string
	home     string
	stateDir string
}

// Open finds the workspace of one call. It writes nothing.
func Open(src Source) (*Workspace, error) {
	project, err := folder(src.Project)
	if err != nil {
		return nil, fmt.Errorf("the workspace cannot be opened: %w", err)
	}
	w := &Workspace{Root: project, Project: project, rules: src.Rules, getenv: src.Getenv}
	w.home, _ = folder(settings.Home(src.Getenv))
	if dir := policy.StateDir(src.Getenv); dir != "" {
		w.stateDir, _ = disk.Resolve("", dir)
	}
	if w.Stored, err = w.load(); err != nil {
		w.Problems = append(w.Problems, err)
	}
	w.enter(project)
	if caller, err := folder(src.CallerDir); err == nil {
		if root := w.rootFor(caller); root != project {
			w.enter(root)
		}
	}
	return w, nil
}

// enter makes root the root, and gathers the rules and folders that hold there.
func (w *Workspace) enter(root string) {
	w.Root, w.Added = root, nil
	// Started by hand in a subfolder, the server still obeys the settings of the whole project.
	hostProject := policy.ProjectDir(w.getenv, w.Project)
	w.Host = settings.Load(func(name string) string {
		if name == "CLAUDE_PROJECT_DIR" {
			return hostProject
		}
		return w.getenv(name)
	}, root)
	w.Host.ObeyNarrowHooks()
	if w.rules != nil {
		w.Host.AdditionalDirs = nil
	}
	for _, dir := range w.Host.AdditionalDirs {
		if dir, err := folder(dir); err == nil {
			w.Added = append(w.Added, dir)
		}
	}
	for _, dir := range w.Stored.Dirs {
		// A folder that has become a link since it was added is not the one that was approved.
		if now, err := folder(dir); err == nil && now == dir {
			w.Added = append(w.Added, dir)
		}
	}
}

// rootFor tells a move to a worktree from a mere change of folder, which leaves the root alone.
func (w *Workspace) rootFor(caller string) string {
	for dir := caller; !disk.Within(dir, w.Project) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if git.WorktreeDir(dir) != "" {
			return dir
		}
	}
	if w.folderOf(caller) != "" {
		return w.Project
	}
	return caller
}

// Folders lists the root, then the added folders.
func (w *Workspace) Folders() []string { return append([]string{w.Root}, w.Added...) }

// folderOf returns the first of the workspace's folders that holds path, or "".
func (w *Workspace) folderOf(path string) string {
	if disk.Within(w.Root, path) {
		return w.Root
	}
	for _, dir := range w.Added {
		if disk.Within(dir, path) {
			return dir
		}
	}
	return ""
}

// Name is how a result writes a path: from the root with forward slashes, or else in full.
func (w *Workspace) Name(path string) string {
	if name, ok := disk.Below(w.Root, path); ok {
		return name
	}
	return path
}

// folder resolves the path of an existing folder.
func folder(path string) (string, error) {
	if !filepath.IsAbs(path) {
		return "", fmt.Errorf("%q is not an absolute path", path)
	}
	resolved, err := disk.Resolve("", path)
	if err != nil {
		return "", err
	}
	switch info, err := os.Stat(resolved); {
	case os.IsNotExist(err):
		return "", fmt.Errorf("the folder %s does not exist", path)
	case err != nil:
		return "", err
	case !info.IsDir():
		return "", fmt.Errorf("%s is not a folder", path)
	}
	return resolved, nil
}
