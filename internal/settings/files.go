package settings

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host"
)

// A Scope says whose a settings file is.
type Scope string

// The scopes, from the weakest to the strongest.
const (
	User    Scope = "user"
	Project Scope = "project"
	Local   Scope = "local"
	Flag    Scope = "flag" // given on the host's command line
	Managed Scope = "managed"
)

// Path returns the settings file of a scope. It is "" for the user's scope when there is no home.
func Path(getenv func(string) string, project string, scope Scope) string {
	switch scope {
	case Project:
		return filepath.Join(project, ".claude", "settings.json")
	case Local:
		return filepath.Join(project, ".claude", "settings.local.json")
	case Managed:
		return filepath.Join(managedDir(), "managed-settings.json")
	}
	if dir := host.ConfigDir(getenv); dir != "" {
		return filepath.Join(dir, "settings.json")
	}
	return ""
}

// Home returns the user's home folder, or "".
func Home(getenv func(string) string) string {
	return cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
}

func managedDir() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/ClaudeCode"
	case "windows":
		return `C:\Program Files\ClaudeCode`
	}
	return "/etc/claude-code"
}

// A source is a place where settings may be.
type source struct {
	scope Scope
	path  string   // or, for a flag, its value
	roots []string // where a rule's /path begins
}

// sources lists the settings files for the given project folders, weakest first.
func sources(getenv func(string) string, projects []string, managed string, args arguments) []source {
	var all []source
	add := func(scope Scope, path string, roots ...string) {
		if path != "" && !slices.ContainsFunc(all, func(s source) bool { return s.path == path }) {
			all = append(all, source{scope, path, roots})
		}
	}
	user := Path(getenv, "", User)
	add(User, user, filepath.Dir(user))
	for _, project := range projects {
		add(Project, Path(getenv, project, Project), projects...)
	}
	for _, project := range projects {
		add(Local, Path(getenv, project, Local), projects...)
		// Since 2.1.211 the host keeps local settings at the root of the repository.
		if root := MainCheckout(project); root != project {
			add(Local, Path(getenv, root, Local), append([]string{root}, projects...)...)
		}
	}
	for _, value := range slices.Concat(args["--settings"], args["--managed-settings"]) {
		roots := projects
		if !isJSON(value) {
			roots = append(slices.Clone(projects), filepath.Dir(absolute(projects[len(projects)-1], value)))
		}
		add(Flag, value, roots...)
	}
	if user != "" {
		add(Managed, filepath.Join(filepath.Dir(user), "remote-settings.json"), projects...) // an organisation's, as cached
	}
	add(Managed, filepath.Join(managed, "managed-settings.json"), projects...)
	dropIns, _ := os.ReadDir(filepath.Join(managed, "managed-settings.d"))
	for _, file := range dropIns {
		if name := file.Name(); strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") {
			add(Managed, filepath.Join(managed, "managed-settings.d", name), projects...)
		}
	}
	return all
}

// MainCheckout returns the root of the git repository that holds dir, going from a linked
// worktree to its main checkout. Outside a repository it returns dir.
func MainCheckout(dir string) string {
	for root := dir; ; root = filepath.Dir(root) {
		if _, err := os.Lstat(filepath.Join(root, ".git")); err == nil {
			return worktreeOwner(root)
		}
		if root == filepath.Dir(root) {
			return dir
		}
	}
}

func worktreeOwner(root string) string {
	link, _ := disk.Read(filepath.Join(root, ".git"), 4096)
	gitDir, _ := strings.CutPrefix(strings.TrimSpace(string(link)), "gitdir: ")
	owner, _, linked := strings.Cut(filepath.ToSlash(gitDir), "/.git/worktrees/")
	if !linked {
		return root
	}
	return absolute(root, owner)
}

func absolute(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
