// Package settings reads Claude Code's merged settings: its rules, hooks, limits and sandbox.
//
// What a device manager delivers, and what a program gives the host through its SDK, are in no
// file and on no command line, and are not seen.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/jsonfile"
)

// Settings is what the host's files say about one project.
type Settings struct {
	// Err joins the errors of files that exist but cannot be read. Their rules are unknown, so a
	// caller that enforces rules should refuse.
	Err error
	// Ignored explains each file that the host skips for a comment or a trailing comma. What such
	// a file forbids still counts here; what it grants does not.
	Ignored []error
	// Sandbox says whether the host runs commands in its sandbox.
	Sandbox      bool
	SandboxPaths SandboxPaths
	// AdditionalDirs are the absolute paths of permissions.additionalDirectories.
	AdditionalDirs []string
	// Hooks are those of the settings files. See also [Settings.PluginHooks].
	Hooks []Hook
	// HooksOff names the file that sets disableAllHooks or allowManagedHooksOnly, or is "".
	HooksOff string

	getenv   func(string) string
	projects []string // the first is the one asked about
	args     arguments
	obeyed   []*jsonfile.Document // weakest first
	limits   limits
	plugins  map[string]bool
	reads    []pathRule
	edits    []pathRule
	commands []commandRule
}

// Load reads the settings of every scope for the absolute folder project. When
// CLAUDE_PROJECT_DIR names another folder, as it does after a move to a worktree, the settings of
// both count, and relative rules hold in both.
func Load(getenv func(string) string, project string) Settings {
	return load(getenv, project, managedDir())
}

func load(getenv func(string) string, project, managed string) Settings {
	s := Settings{getenv: getenv, projects: []string{filepath.Clean(project)}, plugins: map[string]bool{}}
	if start := getenv("CLAUDE_PROJECT_DIR"); filepath.IsAbs(start) {
		s.projects = slices.Compact(append(s.projects, filepath.Clean(start)))
	}
	s.limits = limitsFromEnv(getenv)
	s.args, s.Err = hostArguments(getenv)
	for _, rule := range s.args.denied() {
		s.addRule(Rule{Text: rule, File: commandLine}, s.projects)
	}
	for _, from := range sources(getenv, s.projects, managed, s.args) {
		d, err := s.open(from)
		if err == nil && !d.Exists() && from.scope != Flag {
			continue
		}
		if err == nil {
			err = s.addLimits(d, from)
		}
		if err != nil {
			s.Err = errors.Join(s.Err, err)
		} else if err := d.Strict(); err != nil {
			s.Ignored = append(s.Ignored, err)
		} else {
			s.addGrants(d, from)
		}
	}
	return s
}

// start is the folder in which the host was started.
func (s Settings) start() string { return s.projects[len(s.projects)-1] }

func (s Settings) open(from source) (*jsonfile.Document, error) {
	if from.scope == Flag {
		return openArgument(from.path, s.start())
	}
	return jsonfile.Open(from.path)
}

// addLimits takes from a file what narrows the things a tool may do.
func (s *Settings) addLimits(d *jsonfile.Document, from source) error {
	if permissions := d.Get("permissions"); permissions.Type != gjson.Null && !permissions.IsObject() {
		return fmt.Errorf(`%s: "permissions" is not an object`, d.Path)
	}
	for _, list := range [...]string{"deny", "ask"} {
		rules := d.Get("permissions", list)
		if rules.Type != gjson.Null && !rules.IsArray() {
			return fmt.Errorf(`%s: "permissions.%s" is not an array`, d.Path, list)
		}
		for _, rule := range rules.Array() {
			s.addRule(Rule{Text: rule.String(), File: d.Path, Asks: list == "ask"}, from.roots)
		}
	}
	return s.addSandboxLimits(d, from)
}

// addPaths appends the paths of a JSON array, made absolute.
func (s *Settings) addPaths(paths *[]string, list gjson.Result, base string) {
	for _, entry := range list.Array() {
		if rest, ok := strings.CutPrefix(entry.Str+"/", "~/"); ok {
			*paths = append(*paths, filepath.Join(Home(s.getenv), rest))
		} else if entry.Str != "" {
			*paths = append(*paths, disk.From(base, entry.Str))
		}
	}
}

// addGrants takes the rest of a file that the host obeys.
func (s *Settings) addGrants(d *jsonfile.Document, from source) {
	s.obeyed = append(s.obeyed, d)
	s.addSandboxGrants(d, from)
	s.limits.setting = cmp.Or(int(d.Get("bashOutputMaxChars").Num), s.limits.setting)
	s.addPaths(&s.AdditionalDirs, d.Get("permissions", "additionalDirectories"), s.start())
	for _, hook := range HooksIn(d.Get("hooks"), d.Path, from.scope) {
		hook.roots = from.roots
		s.Hooks = append(s.Hooks, hook)
	}
	switch off := d.Get("disableAllHooks"); {
	case off.Bool(), from.scope == Managed && d.Get("allowManagedHooksOnly").Bool():
		s.HooksOff = d.Path
	case off.Exists():
		s.HooksOff = ""
	}
	for name, on := range d.Get("enabledPlugins").Map() {
		s.plugins[name] = on.Bool() || on.IsArray()
	}
}
