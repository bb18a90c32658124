package install

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/git"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/jsonfile"
)

// The usual names of the MCP server. Permission rules spell its tools mcp__<name>__<tool>.
const (
	DefaultServer = "spillway"
	// NodeServer is the name under which users registered the server that Spillway replaces.
	NodeServer = "agy-subagent"
)

const toolsetsVariable = "SPILLWAY_MCP_TOOLSETS"

// serverPlace returns the file in which the host keeps a scope's MCP servers, and the keys of
// their object. The file is "" when there is no home folder.
func (e Env) serverPlace(scope settings.Scope) (string, []string) {
	if scope == settings.Project {
		return filepath.Join(e.Project, ".mcp.json"), []string{"mcpServers"}
	}
	file := settings.GlobalFile(e.Getenv)
	if scope == settings.Local {
		return file, []string{"projects", filepath.ToSlash(git.MainCheckout(disk.Resolved(e.Project))), "mcpServers"}
	}
	return file, []string{"mcpServers"}
}

// A serverList is the object that holds one scope's MCP servers.
type serverList struct {
	*document
	scope settings.Scope
	keys  []string
}

func (p *Plan) serversOf(scope settings.Scope) (serverList, error) {
	file, keys := p.env.serverPlace(scope)
	d, err := p.openForHost(file, 0o600)
	if err == nil && scope == settings.Project {
		d.mode = 0o644
	}
	return serverList{d, scope, keys}, err
}

func (l serverList) at(keys ...string) []string { return slices.Concat(l.keys, keys) }

// ours lists the names under which Spillway's server is registered.
func (l serverList) ours() []string {
	var names []string
	l.Get(l.keys...).ForEach(func(name, entry gjson.Result) bool {
		if isServer(entry.Get("command").Str) {
			names = append(names, name.Str)
		}
		return true
	})
	return names
}

func checkServerName(name string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	if strings.Trim(name, allowed) != "" || strings.Contains(name, "__") {
		return fmt.Errorf("%q cannot name an MCP server; use letters, digits, hyphens and single underscores", name)
	}
	return nil
}

// setServer registers program under name. An entry that is already there keeps its variables and
// its timeout, which is how a user of the Node server keeps their configuration.
func (p *Plan) setServer(l serverList, name, program string) error {
	old := l.Get(l.at(name)...)
	var err error
	switch {
	case !old.Exists():
		p.spare(l.document, l.keys...)
		err = l.Set(with(with(`{"type":"stdio"}`, "command", jsonfile.Quote(program)), "timeout", "600000"), l.at(name)...)
	case slices.Contains(l.ours(), name):
		err = l.Set(jsonfile.Quote(program), l.at(name, "command")...)
	case name == NodeServer && old.Get("command").Exists():
		p.stored.Set(priorKey(l.document, l.at(name)...), old.Raw)
		p.notef("Spillway takes the place of the Node server %s, with its variables. Uninstalling puts it back.", name)
		if err = l.Set(jsonfile.Quote(program), l.at(name, "command")...); err == nil {
			err = l.Delete(l.at(name, "args")...)
		}
	default:
		return fmt.Errorf("%s: another MCP server is named %q; choose a name with --mcp-name", l.Path, name)
	}
	if err != nil || name != NodeServer {
		return err
	}
	// The Node server offered the job tools by default.
	keys := l.at(name, "env", toolsetsVariable)
	if sets := l.Get(keys...).Str; !strings.Contains(sets, "jobs") {
		value := "+jobs" // beside the sets that the user's policy names
		if sets != "" {
			value = sets + ",jobs"
		}
		err = l.Set(jsonfile.Quote(value), keys...)
	}
	return err
}

// removeServer deletes an entry, or puts back the one that it replaced.
func (p *Plan) removeServer(l serverList, name string) error {
	if old := p.stored.Take(priorKey(l.document, l.at(name)...)); old != "" {
		return l.Set(old, l.at(name)...)
	}
	if err := l.Delete(l.at(name)...); err != nil {
		return err
	}
	return p.prune(l.document, l.keys...)
}

// removeServers removes all of Spillway's entries in a list.
func (p *Plan) removeServers(l serverList) (err error) {
	for _, name := range l.ours() {
		err = errors.Join(err, p.removeServer(l, name))
	}
	return err
}
