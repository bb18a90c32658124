package copilot

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/host/guest"
	"github.com/spillway-hook/spillway/internal/jsonfile"
)

const managedFolder = "/etc/github-copilot"

// toolsOf gives the names of a kind's tools, and Claude Code's for them, which matchers may use too.
func toolsOf(kind host.Kind) []string {
	switch kind {
	case host.Run:
		return []string{"bash", "read_bash", "Bash"}
	case host.Read:
		return []string{"view", "Read"}
	}
	return []string{"edit", "create", "apply_patch", "Edit", "Write"}
}

// find lists the files below dir that match any of the patterns.
func find(dir string, patterns ...string) (files []string) {
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // it fails only for a malformed pattern
		for _, name := range names {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files
}

func settingsFiles(getenv func(string) string, project string) []string {
	return slices.Concat(find(Folder(getenv), "config.json", "settings.json"), find(project, ".github/copilot/settings*.json"))
}

// Neighbours lists the other hooks and the extensions that the host may load in a project.
func Neighbours(getenv func(string) string, project string) (all []guest.Neighbour) {
	for _, file := range slices.Concat(
		settingsFiles(getenv, project), find(managedFolder, "policy.d/*.json", "managed-settings.json"),
		find(project, ".github/hooks/*.json", ".claude/settings.json", ".claude/settings.local.json"), find(Folder(getenv), "hooks/*.json"),
		find(filepath.Join(Folder(getenv), "installed-plugins"), "*/*/hooks.json", "*/*/*/hooks.json", "*/*/*/hooks/hooks.json", "*/*/plugin.json", "*/*/*/plugin.json"),
	) {
		all = append(all, hooksIn(file)...)
	}
	for _, dir := range []string{Folder(getenv), filepath.Join(project, ".github")} {
		for _, extension := range find(dir, "extensions/*/extension.*", "installed-plugins/*/*/extensions/*", "installed-plugins/*/*/*/extensions/*") {
			all = append(all, guest.Opaque(Name, extension))
		}
		for _, agent := range find(dir, "agents/*.md") {
			if text, _ := disk.Read(agent, 1<<20); bytes.Contains(text, []byte("\nhooks:")) {
				all = append(all, guest.Opaque(Name, agent))
			}
		}
	}
	return all
}

// hooksIn reads the host's own format, and Claude Code's groups. A file that cannot be read may hold any hook.
func hooksIn(file string) (all []guest.Neighbour) {
	d, err := jsonfile.Open(file)
	if err != nil || d.Get("hooks").Type == gjson.String && filepath.Base(d.Get("hooks").Str) != "hooks.json" {
		return []guest.Neighbour{guest.Opaque(Name, file)}
	}
	for event, groups := range d.Get("hooks").ForEach {
		masks := strings.EqualFold(event.Str, After)
		if !masks && !strings.EqualFold(event.Str, Before) {
			continue
		}
		for _, group := range groups.Array() {
			entries := group.Get("hooks").Array()
			if len(entries) == 0 {
				entries = []gjson.Result{group}
			}
			if kinds := kindsOf(group.Get("matcher").Str); len(kinds) > 0 && slices.ContainsFunc(entries, isOthers) {
				all = append(all, guest.Neighbour{Host: Name, Source: file, Text: group.Get("@ugly").Raw, Kinds: kinds, Masks: masks})
			}
		}
	}
	return all
}

func isOthers(entry gjson.Result) bool {
	line := entry.Get("bash").Str + entry.Get("command").Str
	for _, event := range []string{Before, After} {
		line = strings.ReplaceAll(line, " --host "+Name+" "+event, "")
	}
	return !settings.Hook{Command: line}.IsOurs()
}

// kindsOf takes a matcher that it does not understand to cover everything.
func kindsOf(matcher string) []host.Kind {
	pattern, err := regexp.Compile("^(?:" + matcher + ")$")
	return slices.DeleteFunc([]host.Kind{host.Run, host.Read, host.Write}, func(kind host.Kind) bool {
		return matcher != "" && err == nil && !slices.ContainsFunc(toolsOf(kind), pattern.MatchString)
	})
}
