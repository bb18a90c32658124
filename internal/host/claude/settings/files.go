package settings

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/git"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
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
	if dir := environ.ConfigDir(getenv); dir != "" {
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
		if root := git.MainCheckout(project); root != project {
			add(Local, Path(getenv, root, Local), append([]string{root}, projects...)...)
		}
	}
	for _, value := range slices.Concat(args["--settings"], args["--managed-settings"]) {
		roots := projects
		if !isJSON(value) {
			roots = append(slices.Clone(projects), filepath.Dir(disk.From(projects[len(projects)-1], value)))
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
