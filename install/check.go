package install

import (
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/host/claude/settings"
)

// A Server is one registration of Spillway's MCP server.
type Server struct {
	Scope   settings.Scope
	File    string
	Name    string
	Command string
}

// Servers lists the registrations of the MCP server in the files that can be read.
func Servers(env Env) []Server {
	var servers []Server
	p := newPlan(env)
	for _, scope := range Scopes() {
		list, err := p.serversOf(scope)
		if err != nil {
			continue
		}
		for _, name := range list.ours() {
			servers = append(servers, Server{scope, list.Path, name, list.Get(list.at(name, "command")...).Str})
		}
	}
	return servers
}

// serverName is the name under which a scope has the server, or else the default.
func (e Env) serverName(scope settings.Scope) string {
	for _, server := range Servers(e) {
		if server.Scope == scope && checkServerName(server.Name) == nil {
			return server.Name
		}
	}
	return DefaultServer
}

// Registered lists the scopes whose settings hold one of Spillway's hooks.
func Registered(env Env) []settings.Scope {
	hooks := settings.Load(env.Getenv, env.Project).Hooks
	return slices.DeleteFunc(Scopes(), func(scope settings.Scope) bool {
		file := settings.Path(env.Getenv, env.Project, scope)
		return !slices.ContainsFunc(hooks, func(h settings.Hook) bool { return h.Scope == scope && h.File == file && h.IsOurs() })
	})
}

func (e Env) hasPlugin() bool {
	return slices.ContainsFunc(settings.Load(e.Getenv, e.Project).PluginHooks(), settings.Hook.IsOurs)
}

// Gaps lists the events and tools, such as "PostToolUse Read", that the hooks of one file ought to
// cover and do not.
func Gaps(hooks []settings.Hook) []string {
	var gaps []string
	for _, r := range registrations(hookProgram, DefaultServer) {
		if r.matcher == compacted {
			continue // with one entry the record is shorter, and all else works
		}
		needed := []string{""}
		if r.matcher != "" {
			needed = slices.DeleteFunc(append(settings.Intercepted(), "Write"), func(tool string) bool { return !settings.Hook{Matcher: r.matcher}.Covers(tool) })
		}
		for _, tool := range needed {
			if !slices.ContainsFunc(hooks, func(h settings.Hook) bool { return h.Event == r.event && !h.Async && h.Covers(tool) }) {
				gaps = append(gaps, strings.TrimSpace(r.event+" "+tool))
			}
		}
	}
	return gaps
}

// Repair plans to bring what is registered up to date: the hooks of each scope that has any, and
// the command of each MCP server. It adds no approval. With no hooks anywhere it adds them beside
// the server, or with no server either it is [Install] for the project.
func Repair(env Env) (*Plan, error) {
	scopes, servers := Registered(env), Servers(env)
	if len(scopes) == 0 && !env.hasPlugin() {
		if len(servers) == 0 {
			return Install(env, Options{Scope: settings.Project})
		}
		scopes = append(scopes, servers[0].Scope)
	}
	p := newPlan(env)
	for _, scope := range scopes {
		if err := p.addHooks(scope, env.serverName(scope), false); err != nil {
			return nil, err
		}
	}
	for _, server := range servers {
		list, err := p.serversOf(server.Scope)
		if program := env.locate(serverProgram, server.Scope); err == nil && program != "" {
			err = p.setServer(list, server.Name, program)
		}
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}
