package install

import (
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/host/copilot"
	"github.com/spillway-hook/spillway/internal/jsonfile"
)

func copilotHost() Host {
	return Host{
		Name: copilot.Name, Title: "Copilot CLI", Program: "copilot", Folder: copilot.Folder, Scopes: []settings.Scope{settings.Project, settings.User},
		Root: copilot.Root, Profile: copilot.Profile, Trial: copilot.Trial, Neighbours: copilot.Neighbours, Rules: copilot.Rules,
		plan: planCopilot, parts: copilotParts,
	}
}

func (e Env) copilotFiles(scope settings.Scope) (hooks, servers string) {
	if scope == settings.User {
		return filepath.Join(copilot.Folder(e.Getenv), "hooks", "spillway.json"), filepath.Join(copilot.Folder(e.Getenv), "mcp-config.json")
	}
	return filepath.Join(e.Project, ".github", "hooks", "spillway.json"), filepath.Join(e.Project, ".github", "mcp.json")
}

func copilotHooks(program string) string {
	const shortTimeout = 10 // seconds, for the events that ask no model
	events := "{}"
	for _, r := range []registration{{event: copilot.Start}, {event: copilot.Before, matcher: "bash"}, {event: copilot.After, matcher: "bash|read_bash|view"}} {
		entry, timeout := with(`{"type":"command"}`, "bash", jsonfile.Quote(lineFor(program, " --host "+copilot.Name+" "+r.event, "cat >/dev/null"))), shortTimeout
		if r.matcher != "" {
			entry = with(entry, "matcher", jsonfile.Quote(r.matcher))
		}
		if r.event == copilot.After {
			timeout = hookTimeout
		}
		events = with(events, r.event, "["+with(entry, "timeoutSec", strconv.Itoa(timeout))+"]")
	}
	return gjson.Get(with(`{"version":1}`, "hooks", events), "@pretty").Raw
}

func planCopilot(p *Plan, o Options) error {
	hooks, servers := p.env.copilotFiles(o.Scope)
	if err := p.setOwnFile(hooks, copilotHooks(p.hostHook(o.Scope))); err != nil {
		return err
	}
	program := p.hostServer(o)
	if program == "" && !p.undoing {
		return nil
	}
	d, err := p.open(servers, 0o644)
	if err != nil {
		return err
	}
	list := serverList{d, o.Scope, []string{"mcpServers"}}
	if p.undoing {
		return p.removeServers(list)
	}
	if shared, _ := p.env.serverPlace(settings.Project); o.Scope == settings.Project && disk.Exists(shared) {
		if d, err := jsonfile.Open(shared); err != nil || !strings.Contains(d.Text(), serverProgram) {
			p.notef("Copilot CLI ignores .github/mcp.json beside .mcp.json. For the MCP tools, copy the entry there, or use --scope user.")
		}
	}
	if old := d.Get(list.at(DefaultServer)...); old.Exists() && !isServer(old.Get("command").Str) {
		return errors.New(servers + ": another MCP server is named " + DefaultServer + "; rename it, or use --no-mcp")
	}
	if err := p.setServer(list, DefaultServer, program); err != nil {
		return err
	}
	return d.Set(jsonfile.Quote(copilot.Name), list.at(DefaultServer, "env", HostVariable)...)
}

func copilotParts(e Env, scope settings.Scope) (parts []Part) {
	hooks, servers := e.copilotFiles(scope)
	if text := ownFile(hooks); text != "" {
		program := programIn(gjson.Get(text, "hooks."+copilot.After+".0.bash").Str)
		parts = append(parts, Part{File: hooks, Program: program, Stale: !sameText(text, copilotHooks(program))})
	}
	if d, err := jsonfile.Open(servers); err == nil {
		list := serverList{&document{Document: d}, scope, []string{"mcpServers"}}
		for _, name := range list.ours() {
			parts = append(parts, Part{File: servers, Server: true, Program: d.Get(list.at(name, "command")...).Str})
		}
	}
	return parts
}
