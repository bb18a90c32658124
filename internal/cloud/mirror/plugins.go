package mirror

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/internal/workspace"
)

// loadedNames are what agy acts on in one of its folders, or in a plugin.
var loadedNames = []string{"hooks.json", "mcp_config.json", "plugin.json", "plugins.json", "agents.json", "plugins", "agents"}

// registryPath finds the paths of a registry's entries, and of the registries that it inherits. It
// asks less of the file than a JSON parser would, as agy may too.
var registryPath = txt.Pattern(`(?i)"path"\s*:\s*("(?:[^"\\]|\\.)*")`)

// withholdPlugins keeps out what agy's folders in dir lead to, by a link or a registry.
func (m *Mirror) withholdPlugins(dir string) {
	dir = m.inSource(dir)
	for _, folder := range workspace.AgyFolders {
		if _, err := os.Lstat(join(dir, folder)); err == nil {
			m.withholdLoaded(dir, join(dir, folder))
		}
	}
}

// withholdLoaded keeps out a file or folder that agy loads on behalf of the project in dir.
func (m *Mirror) withholdLoaded(dir, path string) {
	path, err := disk.Resolve("", path)
	name, inside := disk.Below(m.top, path)
	name = strings.ToLower(name)
	if _, seen := m.loaded[name]; seen || err != nil || !inside {
		return
	}
	// A project that is itself a plugin loses only the files that make it one.
	m.loaded[name] = !disk.Within(path, dir)
	entries, _ := os.ReadDir(path) // a file has none
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink != 0 && filepath.Base(path) == "plugins" {
			m.withholdLoaded(dir, join(path, entry.Name()))
		}
	}
	if len(entries) > 0 {
		for _, base := range loadedNames {
			if m.loaded[name] || filepath.Ext(base) != "" {
				m.withholdLoaded(dir, join(path, base))
			}
		}
	}
	if base := filepath.Base(path); base == "hooks.json" || base == "mcp_config.json" || base == "plugin.json" {
		return
	}
	text, _ := disk.Read(path, maxFileBytes) // a folder names nothing
	for _, match := range registryPath().FindAllSubmatch(text, -1) {
		named, _ := strconv.Unquote(strings.ReplaceAll(string(match[1]), `\/`, "/")) // "" is the project
		for _, from := range []string{dir, m.top, filepath.Dir(path)} {
			if target, err := disk.Resolve(from, named); err == nil {
				m.withholdLoaded(dir, target)
			}
		}
	}
}

// isLoaded reports whether withholdPlugins met a name or one of its folders, in any letter case.
func (m *Mirror) isLoaded(name string) bool {
	if len(m.loaded) == 0 {
		return false
	}
	for name = strings.ToLower(name); name != ""; name = parent(name) {
		if m.loaded[name] {
			return true
		}
	}
	return false
}
