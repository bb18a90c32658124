package settings

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/jsonfile"
)

// A plugin is a folder that the host loads.
type plugin struct{ name, root string }

// PluginHooks reads the hooks and modules of the plugins that the host loads. One that is not a
// folder cannot be read, and so counts as a module.
func (s Settings) PluginHooks() (hooks []Hook) {
	for _, p := range s.loadedPlugins() {
		found := hooksOfPlugin(p.root)
		if strings.HasSuffix(p.root, ".zip") || strings.Contains(p.root, "://") {
			found = []Hook{{Type: Module, Command: p.root, File: commandLine}}
		}
		for _, hook := range found {
			hook.Plugin, hook.Root = p.name, p.root
			hooks = append(hooks, hook)
		}
	}
	return hooks
}

func (s Settings) loadedPlugins() (plugins []plugin) {
	if len(s.plugins) > 0 {
		dir := cmp.Or(s.getenv("CLAUDE_CODE_PLUGIN_CACHE_DIR"), filepath.Join(environ.ConfigDir(s.getenv), "plugins"))
		installed := readJSON(filepath.Join(dir, "installed_plugins.json")).Get("plugins").Map()
		for _, name := range slices.Sorted(maps.Keys(s.plugins)) {
			if root := s.pluginRoot(installed[name].Array()); s.plugins[name] && root != "" {
				plugins = append(plugins, plugin{name, root})
			}
		}
	}
	roots := slices.Clone(s.args["--plugin-url"])
	for _, dir := range slices.Concat(s.args["--plugin-dir"], s.args["--plugin-dir-no-mcp"]) {
		dir = disk.From(s.start(), dir)
		if roots = append(roots, dir); !disk.Exists(filepath.Join(dir, ".claude-plugin")) {
			roots = append(roots, children(dir)...) // a folder of plugins
		}
	}
	for _, dir := range s.configDirs() {
		roots = append(roots, children(filepath.Join(dir, "skills"))...)
	}
	for _, root := range roots {
		plugins = append(plugins, plugin{root, root})
	}
	return plugins
}

// configDirs lists the .claude folders of the user and the project.
func (s Settings) configDirs() (dirs []string) {
	if user := environ.ConfigDir(s.getenv); user != "" {
		dirs = append(dirs, user)
	}
	for _, project := range s.projects {
		dirs = append(dirs, filepath.Join(project, ".claude"))
	}
	return slices.Compact(dirs)
}

// children lists the paths of what is in a folder.
func children(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		paths = append(paths, filepath.Join(dir, e.Name()))
	}
	return paths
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
		content := readJSON(file)
		hooks = append(hooks, HooksIn(content.Get("hooks"), file, "")...)
		for _, module := range elements(content.Get("modules")) {
			hooks = append(hooks, Hook{Type: Module, Command: module.Str, File: file})
		}
	}
	return hooks
}

// readJSON gives nothing for a file that does not parse, since the host loads nothing from it.
func readJSON(path string) gjson.Result {
	d, err := jsonfile.Open(path)
	if err != nil {
		return gjson.Result{}
	}
	return d.Get()
}
