package install

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/host/opencode"
	"github.com/spillway-hook/spillway/internal/jsonfile"
)

// The plugin adds the MCP server when it is loaded, so one file is the whole registration.
func opencodeHost() Host {
	return Host{
		Name: opencode.Name, Title: "OpenCode", Program: "opencode", Folder: opencode.Folder, Scopes: []settings.Scope{settings.Project, settings.User},
		Root: opencode.Root, Profile: opencode.Profile, Trial: opencode.Trial, Neighbours: opencode.Neighbours, Rules: opencode.Rules,
		plan: planOpencode, parts: opencodeParts,
	}
}

const opencodePrograms = "\nconst programs = "

func (e Env) opencodeFile(scope settings.Scope) string {
	dir := filepath.Join(e.Project, ".opencode")
	if scope == settings.User {
		dir = opencode.Folder(e.Getenv)
	}
	return filepath.Join(dir, "plugins", opencode.PluginFile)
}

func opencodePlugin(hook, server string) string {
	before, rest, _ := strings.Cut(strings.ReplaceAll(opencode.Plugin, "\r", ""), opencodePrograms)
	_, after, _ := strings.Cut(rest, "\n")
	return before + opencodePrograms + with(with("{}", "hook", jsonfile.Quote(hook)), "server", jsonfile.Quote(server)) + "\n" + after
}

func planOpencode(p *Plan, o Options) error {
	return p.setOwnFile(p.env.opencodeFile(o.Scope), opencodePlugin(p.hostHook(o.Scope), p.hostServer(o)))
}

func opencodeParts(e Env, scope settings.Scope) []Part {
	file := e.opencodeFile(scope)
	text := ownFile(file)
	if text == "" {
		return nil
	}
	_, programs, _ := strings.Cut(text, opencodePrograms)
	hook, server := gjson.Get(programs, "hook").Str, gjson.Get(programs, "server").Str
	parts := []Part{{File: file, Program: hook, Stale: !sameText(text, opencodePlugin(hook, server))}}
	if server != "" {
		parts = append(parts, Part{File: file, Server: true, Program: server})
	}
	return parts
}
