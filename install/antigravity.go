package install

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/host/antigravity"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/shell"
)

const (
	antigravityManifest = `{"name": "spillway"}` + "\n"
	// antigravityHookKey is the name of Spillway's entry in hooks.json.
	antigravityHookKey = "spillway"
	// antigravityPatience is how many seconds the hook's line waits for the program.
	antigravityPatience = 10
)

func antigravityHost() Host {
	return Host{
		Name: antigravity.Name, Title: "Antigravity", Program: "agy", Folder: antigravity.Folder, Scopes: []settings.Scope{settings.Project, settings.User},
		Root: antigravity.Root, Profile: antigravity.Profile, Trial: antigravity.Trial, Neighbours: antigravity.Neighbours, Rules: antigravity.Rules,
		plan: planAntigravity, parts: antigravityParts,
	}
}

// antigravityFile is a file of the plugin.
func (e Env) antigravityFile(scope settings.Scope, name string) string {
	folder := filepath.Join(e.Project, ".agents")
	if scope == settings.User {
		folder = antigravity.Folder(e.Getenv)
	}
	return filepath.Join(folder, "plugins", "spillway", name)
}

func planAntigravity(p *Plan, o Options) error {
	if o.Hooks && runtime.GOOS == "windows" {
		return errors.New("the hooks need a POSIX shell, without which Antigravity would refuse every read; leave out --hooks")
	}
	servers, errServers := p.open(p.env.antigravityFile(o.Scope, "mcp_config.json"), 0o644)
	hooks, errHooks := p.open(p.env.antigravityFile(o.Scope, "hooks.json"), 0o644)
	if err := errors.Join(errServers, errHooks); err != nil {
		return err
	}
	err := errors.Join(p.setAntigravityServer(servers, o), p.setAntigravityHooks(hooks, o),
		p.setOwnFile(p.env.antigravityFile(o.Scope, "rules/AGENTS.md"), antigravity.Shield))
	if p.undoing && (!jsonfile.IsEmpty(servers.Get()) || !jsonfile.IsEmpty(hooks.Get())) {
		p.notef("plugin.json stays, as the plugin holds entries that are not Spillway's.")
		return err
	}
	return errors.Join(err, p.setOwnFile(p.env.antigravityFile(o.Scope, "plugin.json"), antigravityManifest))
}

func (p *Plan) setAntigravityServer(d *document, o Options) (err error) {
	list := serverList{d, o.Scope, []string{"mcpServers"}}
	if p.undoing {
		return p.removeServers(list)
	}
	program := p.hostServer(o)
	switch old := d.Get(list.at(DefaultServer)...); {
	case program == "":
		return nil
	case !old.Exists():
		p.spare(d, list.keys...)
		err = d.Set(`{"env":{"`+toolsetsVariable+`":"+context"}}`, list.at(DefaultServer)...)
	case !isServer(old.Get("command").Str):
		return fmt.Errorf("%s: another MCP server is named %s; rename it, or use --no-mcp", d.Path, DefaultServer)
	}
	return errors.Join(err, d.Set(jsonfile.Quote(program), list.at(DefaultServer, "command")...),
		d.Set(jsonfile.Quote(antigravity.Name), list.at(DefaultServer, "env", HostVariable)...))
}

// setAntigravityHooks adds the hooks if asked to, and keeps those that are there up to date.
func (p *Plan) setAntigravityHooks(d *document, o Options) (err error) {
	old := d.Get(antigravityHookKey)
	switch ours := antigravity.IsOurs(old.Raw); {
	case ours && p.undoing:
		return errors.Join(d.Delete(antigravityHookKey), p.prune(d))
	case p.undoing:
		return nil
	case !ours && !o.Hooks:
		p.notef("The hooks are left out, as they have not yet been run in Antigravity itself. To try them, add --hooks.")
		return nil
	case !ours && old.Exists():
		return fmt.Errorf("%s: another hook is named %s; rename it, or leave out --hooks", d.Path, antigravityHookKey)
	}
	p.notef("The hooks have not yet been run in Antigravity itself, which refuses a call whose hook fails. "+
		"If it refuses reads: spillway-hook uninstall --host antigravity --scope %s", o.Scope)
	p.spare(d)
	for event, entries := range antigravityHooks(p.hostHook(o.Scope)).ForEach {
		if old.Get(event.Str+"|@ugly").Raw != entries.Raw {
			err = errors.Join(err, d.Set(entries.Raw, antigravityHookKey, event.Str))
		}
	}
	return err
}

func antigravityHooks(program string) gjson.Result {
	handlers := func(event string) string {
		return fmt.Sprintf(`[{"type":"command","command":%s,"timeout":%d}]`, jsonfile.Quote(antigravityLine(event, program)), 3*antigravityPatience)
	}
	group := func(event string, tools ...string) string {
		return fmt.Sprintf(`%q:[{"matcher":%q,"hooks":%s}]`, event, strings.ReplaceAll(strings.Join(tools, " "), " ", "|"), handlers(event))
	}
	return gjson.Parse(fmt.Sprintf(`{%s,%s,%q:%s}`, group(antigravity.Before, antigravity.ReadTools, antigravity.WriteTools, antigravity.TaskTool),
		group(antigravity.After, antigravity.ReadTools), antigravity.Invocation, handlers(antigravity.Invocation)))
}

// antigravityLine is the POSIX shell line for an event. The host stops a call on a timeout or a
// malformed answer, so the line kills a program that hangs, and passes an answer on only after a
// clean exit. The answer waits in a file, since a pipe would stay open for the program's children.
func antigravityLine(event, program string) string {
	line := "h=" + hookProgram
	if program != hookProgram {
		quoted := shell.Quote(filepath.ToSlash(program))
		line = "if [ -x " + quoted + " ]; then h=" + quoted + "; else " + line + "; fi"
	}
	return line + fmt.Sprintf(`; exec 3<&0 2>/dev/null; f=$(mktemp) && { "$h" --host %s %s <&3 >"$f" & p=$!; `+
		`(sleep %d & trap 'kill $!; exit' TERM; wait; kill -9 $p) >/dev/null 3<&- & w=$!; wait $p; s=$?; kill $w; [ $s = 0 ]; } && cat "$f" || `+
		`{ cat >/dev/null; printf '%s'; }; rm -f "$f"; exit 0`, antigravity.Name, event, antigravityPatience, antigravity.Silence(event))
}

func antigravityParts(e Env, scope settings.Scope) (parts []Part) {
	if d, err := jsonfile.Open(e.antigravityFile(scope, "hooks.json")); err == nil && antigravity.IsOurs(d.Get(antigravityHookKey).Raw) {
		entry := d.Get(antigravityHookKey)
		part := Part{File: d.Path, Program: programIn(entry.Get(antigravity.Invocation + ".0.command").Str)}
		for event, entries := range antigravityHooks(part.Program).ForEach {
			part.Stale = part.Stale || entry.Get(event.Str+"|@ugly").Raw != entries.Raw
		}
		parts = append(parts, part)
	}
	if d, err := jsonfile.Open(e.antigravityFile(scope, "mcp_config.json")); err == nil {
		list := serverList{&document{Document: d}, scope, []string{"mcpServers"}}
		for _, name := range list.ours() {
			parts = append(parts, Part{
				File: d.Path, Server: true, Program: d.Get(list.at(name, "command")...).Str,
				Stale: ownFile(e.antigravityFile(scope, "plugin.json")) == "",
			})
		}
	}
	return parts
}
