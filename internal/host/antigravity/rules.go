package antigravity

import (
	"errors"
	"fmt"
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
	"github.com/spillway-hook/spillway/internal/shell"
	"github.com/spillway-hook/spillway/internal/workspace"
	"github.com/spillway-hook/spillway/policy"
)

// Rules returns what the MCP tools must obey in a project.
func Rules(getenv func(string) string, project string) (host.Rules, error) {
	// The app starts its servers in the home folder, all of which would then be the workspace.
	if disk.Within(disk.Resolved(project), disk.Resolved(settings.Home(getenv))) &&
		policy.Load(policy.Source{Getenv: getenv, Project: project, TrustEnv: true}).MCP.WorkspaceRoot == "" {
		return nil, errors.New("this server was not started in a project; set SPILLWAY_MCP_WORKSPACE_ROOT under env in the plugin's mcp_config.json")
	}
	return StoredRules(getenv, project)
}

// StoredRules returns the deny and ask rules in the user's settings, whichever project they are for.
func StoredRules(getenv func(string) string, projects ...string) (host.Rules, error) {
	folder, home := Folder(getenv), settings.Home(getenv)
	if folder == "" {
		return nil, errors.New("there is no home folder with its settings; set HOME")
	}
	var rules []string
	files := []string{filepath.Join(folder, "..", "antigravity-cli", "settings.json"), filepath.Join(folder, "config.json")}
	for _, file := range append(files, within(filepath.Join(folder, "projects"), "")...) {
		if filepath.Ext(file) != ".json" {
			continue
		}
		d, err := jsonfile.Open(file)
		if err != nil {
			return nil, err
		}
		if d.Get("toolPermission").Str == "strict" {
			return nil, fmt.Errorf("%s has it ask about every call", file)
		}
		if d.Get("enableTerminalSandbox").Bool() {
			rules = append(rules, "command(*)")
		}
		for _, rule := range slices.Concat(d.Get().Get("@dig:deny|@flatten").Array(), d.Get().Get("@dig:ask|@flatten").Array()) {
			rules = append(rules, rule.Str)
		}
	}
	return func(kind host.Kind, subject string) error {
		if i := slices.IndexFunc(rules, func(rule string) bool { return covers(rule, kind, subject, home, projects) }); i >= 0 {
			return fmt.Errorf("its settings restrict %s", rules[i])
		}
		return nil
	}, nil
}

// covers errs towards yes: a pattern stands for everything of its kind.
func covers(rule string, kind host.Kind, subject, home string, projects []string) bool {
	action, target, _ := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
	switch {
	case action != "*" && action != map[host.Kind]string{host.Run: "command", host.Read: "read_file", host.Write: "write_file"}[kind]:
		return false
	case target == "" || strings.HasPrefix(target, "regex:") || strings.ContainsAny(target, "*?[{$"):
		return true
	case kind == host.Run:
		return shell.Matches(subject, []string{target})
	}
	if rest, ok := strings.CutPrefix(target, "~"); ok {
		target = home + rest
	}
	return slices.ContainsFunc(append([]string{home}, projects...), func(dir string) bool {
		return disk.Within(strings.ToLower(disk.Resolved(disk.From(dir, target))), strings.ToLower(disk.Resolved(subject)))
	})
}

// Neighbours lists other people's hooks that come before a call. None can mask a result, but
// Spillway's answer might override theirs, so they are treated alike.
func Neighbours(getenv func(string) string, project string) []guest.Neighbour {
	return neighbours(getenv, []string{project})
}

func neighbours(getenv func(string) string, projects []string) (found []guest.Neighbour) {
	folders := []string{Folder(getenv)}
	for _, project := range projects {
		for _, name := range workspace.AgyFolders {
			folders = append(folders, filepath.Join(project, name))
		}
	}
	for _, folder := range slices.DeleteFunc(folders, func(dir string) bool { return !filepath.IsAbs(dir) }) {
		for _, file := range append(within(filepath.Join(folder, "plugins"), "hooks.json"), filepath.Join(folder, "hooks.json")) {
			found = append(found, neighboursIn(file)...)
		}
	}
	return found
}

func neighboursIn(file string) (found []guest.Neighbour) {
	if !disk.Exists(file) {
		return nil
	}
	d, err := jsonfile.Open(file)
	if err != nil {
		return []guest.Neighbour{guest.Opaque(Name, file)}
	}
	for _, entry := range d.Get().ForEach {
		for _, group := range entry.Get(Before).Array() {
			if hooks := group.Get("hooks").Array(); entry.Get("enabled").Type == gjson.False || len(hooks) == 1 && IsOurs(hooks[0].Get("command").Str) {
				continue
			}
			n := guest.Neighbour{Host: Name, Source: file, Text: group.Raw, Masks: true}
			matcher, err := regexp.Compile(group.Get("matcher").Str)
			for kind, tools := range map[host.Kind]string{host.Run: runTool, host.Read: ReadTools, host.Write: WriteTools + " " + editTools} {
				if err != nil || slices.ContainsFunc(strings.Fields(tools), matcher.MatchString) {
					n.Kinds = append(n.Kinds, kind)
				}
			}
			if n.Kinds != nil {
				found = append(found, n)
			}
		}
	}
	return found
}

// IsOurs reports whether a hook's line starts Spillway.
func IsOurs(line string) bool {
	return strings.Contains(line, "spillway-hook") && strings.Contains(line, " --host "+Name+" ")
}

// within returns the path of name in each entry of a folder.
func within(folder, name string) (paths []string) {
	entries, _ := os.ReadDir(folder) // a missing folder has none
	for _, entry := range entries {
		paths = append(paths, filepath.Join(folder, entry.Name(), name))
	}
	return paths
}
