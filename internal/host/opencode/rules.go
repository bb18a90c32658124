package opencode

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/guest"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/policy"
)

// The host merges its plugins and its rules from many places, some remote. So the plugin reports
// what is in force, and this file keeps that for install, doctor and the MCP server.

func neighboursIn(plugins gjson.Result) (all []guest.Neighbour) {
	for _, plugin := range plugins.Array() {
		if source := cmp.Or(plugin.Str, plugin.Get("0").Str); !strings.HasPrefix(source, "file:") || path.Base(source) != PluginFile {
			all = append(all, guest.Opaque(Name, source))
		}
	}
	return all
}

func pluginsKey(project string) string { return "plugins of opencode in " + disk.Resolved(project) }

func (a adapter) recordPlugins() error {
	var sources []string // without their options, which may hold a key
	for _, n := range a.Neighbours() {
		sources = append(sources, n.Source)
	}
	notes := state.ReadNotes(a.Policy().StateDir)
	notes.Set(pluginsKey(a.Policy().Project), strings.Join(sources, "\n"))
	return notes.Save()
}

// Neighbours lists the other plugins of the last conversation in a project.
func Neighbours(getenv func(string) string, project string) (all []guest.Neighbour) {
	notes := state.ReadNotes(policy.Load(policy.Source{Getenv: getenv, Project: project}).StateDir)
	for source := range strings.Lines(notes.Get(pluginsKey(project))) {
		all = append(all, guest.Opaque(Name, strings.TrimSpace(source)))
	}
	return all
}

const calls = "calls/" // by conversation: the event before a call of an MCP tool, until that ends

func callsOf(getenv func(string) string) state.Store {
	return state.Open(Root(getenv), "process-"+getenv("OPENCODE_PID")).Store
}

func (a adapter) recordRules(starting bool) error {
	store, key := callsOf(a.getenv), calls+state.FileName(a.session)
	if !starting {
		store.Remove(key)
		return nil
	}
	return store.Put(key, []byte(a.event.Get("{worktree,directory,rules.agent,rules.session.permission}").Raw))
}

// Rules returns the rules of the agent that is calling an MCP tool. A call does not say whose it
// is, so when several are under way it has to pass the rules of each.
func Rules(getenv func(string) string, _ string) (host.Rules, error) {
	var callers []caller
	store := callsOf(getenv)
	for _, key := range store.List(calls) {
		if record := store.Get(key); record != nil {
			callers = append(callers, callerIn(gjson.ParseBytes(record)))
		}
	}
	if len(callers) == 0 {
		return nil, errors.New("its rules cannot be seen, as Spillway's plugin did not report them (see spillway-hook doctor)")
	}
	return func(kind host.Kind, subject string) error {
		for _, c := range callers {
			if err := c.check(kind, subject); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

type caller struct {
	worktree, dir string
	rules         []rule // the last that matches counts
}

type rule struct {
	gjson.Result
	permission, pattern *regexp.Regexp
}

func callerIn(record gjson.Result) caller {
	c := caller{worktree: disk.Resolved(record.Get("worktree").Str), dir: disk.Resolved(record.Get("directory").Str)}
	for _, r := range slices.Concat(record.Get("agent").Array(), record.Get("permission").Array()) {
		c.rules = append(c.rules, rule{r, wildcard(r.Get("permission").Str), wildcard(r.Get("pattern").Str)})
	}
	return c
}

// wildcard compiles a pattern as the host does: * is any text, ? any character, and a last " *" may be absent.
func wildcard(pattern string) *regexp.Regexp {
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(filepath.ToSlash(pattern), "?")))
	if rest, ok := strings.CutSuffix(expression, " .*"); ok {
		expression = rest + "( .*)?"
	}
	return regexp.MustCompile("(?s)^" + expression + "$")
}

func (c caller) check(kind host.Kind, subject string) error {
	if kind == host.Run {
		return c.allows("bash", subject)
	}
	permission := "read"
	if kind == host.Write {
		permission = "edit"
	}
	name, err := filepath.Rel(c.worktree, subject)
	if inside := disk.Within(c.dir, subject) || c.worktree != filepath.Dir(c.worktree) && disk.Within(c.worktree, subject); !inside && err == nil {
		err = c.allows("external_directory", filepath.Join(filepath.Dir(subject), "*"))
	}
	return cmp.Or(err, c.allows(permission, name))
}

func (c caller) allows(permission, subject string) error {
	for _, r := range slices.Backward(c.rules) {
		if !r.permission.MatchString(permission) || !r.pattern.MatchString(filepath.ToSlash(subject)) {
			continue
		}
		if r.Get("action").Str == "allow" {
			return nil
		}
		return fmt.Errorf("its rule for %s %q is %s", permission, r.Get("pattern").Str, r.Get("action").Str)
	}
	return fmt.Errorf("no rule allows %s", permission)
}
