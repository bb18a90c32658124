package settings

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/txt"
)

// SkillHooks reads the hooks that skills declare. Each runs only once its skill has been used.
func (s Settings) SkillHooks() (hooks []Hook) {
	for _, dir := range s.definitions("skills") {
		_, found := readFrontMatter(filepath.Join(dir, "SKILL.md"))
		for _, hook := range found {
			hook.Skill = dir
			hooks = append(hooks, hook)
		}
	}
	return hooks
}

// AgentHooks reads the hooks that run in one kind of agent only.
func (s Settings) AgentHooks(kind string) (hooks []Hook) {
	if kind == "" {
		return nil
	}
	for _, value := range s.args["--agents"] {
		if d, err := openArgument(value, s.start()); err == nil {
			hooks = append(hooks, HooksIn(d.Get(kind, "hooks"), d.Path, Flag)...)
		}
	}
	for _, file := range s.definitions("agents") {
		if name, found := readFrontMatter(file); name == kind || strings.HasSuffix(kind, ":"+name) {
			hooks = append(hooks, found...)
		}
	}
	return hooks
}

// definitions lists what is in the folders of that name of the user, the project and the plugins.
func (s Settings) definitions(folder string) (paths []string) {
	dirs := s.configDirs()
	for _, p := range s.loadedPlugins() {
		dirs = append(dirs, p.root)
	}
	for _, dir := range dirs {
		paths = append(paths, children(filepath.Join(dir, folder))...)
	}
	return paths
}

// readFrontMatter returns the name in a Markdown file's front matter, and one hook for each matcher
// there. It reads lines, as a YAML library would add a tenth to the start-up of every hook call.
func readFrontMatter(path string) (name string, hooks []Hook) {
	const limit = 1 << 20
	data, _ := disk.Read(path, limit) // the host loads nothing from a file that cannot be read
	data = txt.Decode(data)
	rest, ok := strings.CutPrefix(string(data), "---")
	if !ok {
		return "", nil
	}
	matter, _, _ := strings.Cut(rest, "\n---")
	event, groupAt := "", 0
	for line := range strings.Lines(matter) {
		text := strings.TrimLeft(line, " ")
		indent := len(line) - len(text)
		key, value, _ := strings.Cut(strings.TrimPrefix(text, "- "), ":")
		value = strings.Trim(value, " \"'\r\n")
		switch {
		case indent == 0 && key == "name":
			name = value
		case indent == 0 && key == "hooks" && value != "": // on one line: it may cover anything
			for _, event := range [...]string{"PreToolUse", "PostToolUse"} {
				if strings.Contains(value, event) {
					hooks = append(hooks, Hook{Event: event, Command: value, File: path})
				}
			}
		case slices.Contains([]string{"PreToolUse", "PostToolUse"}, key):
			event, groupAt = key, -1
		case event == "" || strings.TrimSpace(text) == "" || text[0] == '#':
		case strings.HasPrefix(text, "- ") && (groupAt < 0 || indent == groupAt):
			groupAt = indent
			hooks = append(hooks, Hook{Event: event, File: path})
		case indent <= groupAt:
			event = ""
		}
		if event != "" && groupAt >= 0 {
			switch last := &hooks[len(hooks)-1]; key {
			case "matcher":
				last.Matcher = value
			case "command":
				last.Command = value
			}
		}
	}
	return name, hooks
}
