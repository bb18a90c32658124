package install

import (
	"slices"

	"github.com/spillway-hook/spillway/internal/settings"
)

// A Server is one registration of Spillway's MCP server.
type Server struct {
	Scope   settings.Scope
	File    string
	Name    string
	Command string
	Args    []string
	Env     map[string]string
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
			entry := list.Get(list.at(name)...)
			server := Server{Scope: scope, File: list.Path, Name: name, Command: entry.Get("command").Str, Env: map[string]string{}}
			for _, arg := range entry.Get("args").Array() {
				server.Args = append(server.Args, arg.String())
			}
			for variable, value := range entry.Get("env").Map() {
				server.Env[variable] = value.String()
			}
			servers = append(servers, server)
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
		return !slices.ContainsFunc(hooks, func(h settings.Hook) bool { return h.Scope == scope && h.File == file && IsOurs(h) })
	})
}
