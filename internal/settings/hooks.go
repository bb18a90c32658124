package settings

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/host"
)

// A Hook is one registered handler of one event.
type Hook struct {
	Event   string
	Matcher string
	Type    string // "command", "http", "prompt" and so on
	Command string // or the URL, prompt or tool of another type
	Args    []string
	Async   bool // the host does not wait for it, so it cannot change a result
	File    string
	Scope   Scope  // "" for a plugin's
	Plugin  string // name@marketplace
	Root    string // the plugin's folder
	// Group and Index place it in its file: hooks.<Event>[Group].hooks[Index].
	Group, Index int
}

// HooksIn lists the hooks in the value of a file's "hooks" key, in order.
func HooksIn(events gjson.Result, file string, scope Scope) []Hook {
	var hooks []Hook
	events.ForEach(func(event, groups gjson.Result) bool {
		for g, group := range elements(groups) {
			for i, entry := range elements(group.Get("hooks")) {
				hook := Hook{
					Event: event.Str, Matcher: group.Get("matcher").Str, Type: entry.Get("type").Str,
					Command: cmp.Or(entry.Get("command").Str, entry.Get("url").Str, entry.Get("prompt").Str, entry.Get("tool").Str),
					Async:   entry.Get("async").Bool(), File: file, Scope: scope, Group: g, Index: i,
				}
				for _, arg := range elements(entry.Get("args")) {
					hook.Args = append(hook.Args, arg.String())
				}
				hooks = append(hooks, hook)
			}
		}
		return true
	})
	return hooks
}

func elements(v gjson.Result) []gjson.Result {
	if !v.IsArray() {
		return nil
	}
	return v.Array()
}

// Covers reports whether the hook's matcher selects a tool. A pattern that only JavaScript can
// compile is taken to select it.
func (h Hook) Covers(tool string) bool {
	if h.Matcher == "" || h.Matcher == "*" {
		return true
	}
	if !strings.ContainsAny(h.Matcher, `\.+*?()[]{}^$`) {
		names := strings.FieldsFunc(h.Matcher, func(c rune) bool { return c == '|' || c == ',' || c == ' ' })
		return slices.Contains(names, tool)
	}
	pattern, err := regexp.Compile(h.Matcher)
	return err != nil || pattern.MatchString(tool)
}

// PluginHooks reads the hooks of the installed plugins that the settings enable. Plugins loaded
// with --plugin-dir are recorded nowhere and are not seen.
func (s Settings) PluginHooks() []Hook {
	if len(s.plugins) == 0 {
		return nil
	}
	dir := cmp.Or(s.getenv("CLAUDE_CODE_PLUGIN_CACHE_DIR"), filepath.Join(host.ConfigDir(s.getenv), "plugins"))
	installed := readJSON(filepath.Join(dir, "installed_plugins.json")).Get("plugins").Map()
	var hooks []Hook
	for _, name := range slices.Sorted(maps.Keys(s.plugins)) {
		if root := s.pluginRoot(installed[name].Array()); s.plugins[name] && root != "" {
			for _, hook := range hooksOfPlugin(root) {
				hook.Plugin, hook.Root = name, root
				hooks = append(hooks, hook)
			}
		}
	}
	return hooks
}

// pluginRoot prefers the copy of a plugin that was installed for this project.
func (s Settings) pluginRoot(copies []gjson.Result) string {
	root := ""
	for _, c := range copies {
		if root == "" || slices.Contains(s.projects, c.Get("projectPath").Str) {
			root = c.Get("installPath").Str
		}
	}
	return root
}

func hooksOfPlugin(root string) []Hook {
	manifest := filepath.Join(root, ".claude-plugin", "plugin.json")
	files := []string{filepath.Join(root, "hooks", "hooks.json")}
	var hooks []Hook
	for _, entry := range readJSON(manifest).Get("hooks").Array() {
		switch {
		case entry.Type == gjson.String:
			files = append(files, filepath.Join(root, entry.Str))
		case entry.Get("hooks").Exists():
			hooks = append(hooks, HooksIn(entry.Get("hooks"), manifest, "")...)
		default:
			hooks = append(hooks, HooksIn(entry, manifest, "")...)
		}
	}
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		hooks = append(hooks, HooksIn(readJSON(file).Get("hooks"), file, "")...)
	}
	return hooks
}

// readJSON gives nothing for a file that does not parse, since the host loads nothing from it.
func readJSON(path string) gjson.Result {
	d, err := Open(path)
	if err != nil {
		return gjson.Result{}
	}
	return d.Get()
}
