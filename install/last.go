package install

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/policy"
)

// Remaining names a file or plugin that still registers Spillway once o is uninstalled: with any
// host, in this project or in another that the user has opened. It returns "" if o is the last.
func Remaining(env Env, o Options) string {
	scope := cmp.Or(o.Scope, settings.Project)
	leaving := settings.Path(env.Getenv, env.Project, scope)
	file, keys := env.serverPlace(scope)
	if o.Host != "" {
		leaving, file = "", ""
	}
	for _, project := range env.projects() {
		there := Env{Getenv: env.Getenv, Project: project}
		host := settings.Load(env.Getenv, project)
		for _, hook := range host.AllHooks() {
			switch {
			case !hook.IsOurs() || sameFile(hook.File, leaving):
			case hook.Plugin != "":
				return "the plugin " + hook.Plugin
			default:
				return hook.File
			}
		}
		for _, server := range Servers(there) {
			if _, at := there.serverPlace(server.Scope); !sameFile(server.File, file) || !slices.Equal(at, keys) {
				return server.File
			}
		}
		for _, h := range Hosts() {
			for _, part := range h.Parts(there) {
				if h.Name != o.Host || part.Scope != scope || scope != settings.User && project != env.Project {
					return part.File
				}
			}
		}
	}
	return ""
}

// projects lists this project, then those that Claude Code or the ledger knows. Nothing lists the
// registrations themselves, since one can come with a clone.
func (e Env) projects() []string {
	known := map[string]bool{}
	file, _ := e.serverPlace(settings.User)
	if d, err := jsonfile.Open(file); err == nil {
		for project := range d.Get("projects").ForEach {
			known[filepath.FromSlash(project.Str)] = true
		}
	}
	state := policy.StateDir(policy.Load(policy.Source{Getenv: e.Getenv, Project: e.Project}).Getenv)
	_ = ledger.In(state).Scan(time.Time{}, func(entry ledger.Entry) { known[entry.Project] = true }) // what can be read is enough
	maps.DeleteFunc(known, func(project string, _ bool) bool { return !filepath.IsAbs(project) || project == e.Project })
	return append([]string{e.Project}, slices.Sorted(maps.Keys(known))...)
}

// Narrowed gives o the host and the scope of the only registration that it can mean, if there is just one.
func (o Options) Narrowed(env Env) Options {
	found := map[Options]bool{}
	add := func(host string, scope settings.Scope) {
		if meant := o; cmp.Or(o.Host, host) == host && cmp.Or(o.Scope, scope) == scope {
			meant.Host, meant.Scope = host, scope
			found[meant] = true
		}
	}
	for _, scope := range Registered(env) {
		add("", scope)
	}
	for _, server := range Servers(env) {
		add("", server.Scope)
	}
	inClaude := len(found) > 0 // which is what no --host means
	for _, h := range Hosts() {
		for _, part := range h.Parts(env) {
			if !inClaude {
				add(h.Name, part.Scope)
			}
		}
	}
	if len(found) != 1 {
		return o
	}
	return slices.Collect(maps.Keys(found))[0]
}
