package install

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/settings"
)

// An Overlap is someone else's PostToolUse hook on a tool that Spillway intercepts. Hooks all get
// the original result and the slowest reply wins, so an excerpt could undo that hook's masking.
type Overlap struct {
	Tool string // Bash or Read
	Hook settings.Hook
	key  string // its fact in the memory
}

func (o Overlap) String() string {
	return fmt.Sprintf("another PostToolUse hook covers %s: %s (in %s)", o.Tool, excerpt.OneLine(o.Hook.Command, 80), excerpt.Printable(o.Hook.File))
}

// Overlaps lists the overlaps, in every scope and enabled plugin, that the user has not confirmed
// with "install --allow-overlap". It only reads a few small files. getenv must not let the
// project choose the state folder: see policy.Loaded.Getenv.
func Overlaps(getenv func(string) string, project string) []Overlap {
	found := overlaps(settings.Load(getenv, project), project)
	if len(found) == 0 {
		return nil
	}
	return recall(getenv).unconfirmed(found)
}

func overlaps(s settings.Settings, project string) []Overlap {
	var found []Overlap
	for _, hook := range slices.Concat(s.Hooks, s.PluginHooks()) {
		for _, tool := range intercepted() {
			if hook.Event == postToolUse && !hook.Async && !IsOurs(hook) && hook.Covers(tool) {
				found = append(found, Overlap{tool, hook, confirmationKey(tool, hook, project)})
			}
		}
	}
	return found
}

// confirmationKey ties a confirmation to one command from one source, so that a new or changed
// hook needs its own. It is a hash because a command line can hold a token.
func confirmationKey(tool string, hook settings.Hook, project string) string {
	owner := hook.Plugin
	if hook.Scope == settings.Project || hook.Scope == settings.Local {
		owner = settings.MainCheckout(disk.Resolved(project))
	}
	return fmt.Sprintf("overlap %s %x", tool, sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", hook.Scope, owner, hook.Command, hook.Args)))
}

func (m *memory) unconfirmed(found []Overlap) []Overlap {
	return slices.DeleteFunc(found, func(o Overlap) bool { return m.facts[o.key] != "" })
}

// toolsToIntercept leaves out each tool with an unconfirmed overlap, or confirms them all.
func (p *Plan) toolsToIntercept(s settings.Settings, confirm bool) []string {
	tools := intercepted()
	for _, o := range p.memory.unconfirmed(overlaps(s, p.env.Project)) {
		if confirm {
			p.memory.set(o.key, "confirmed")
			p.memory.vital = true
			p.notef("Spillway may shorten %s results although %s.", o.Tool, o)
			continue
		}
		tools = slices.DeleteFunc(tools, func(tool string) bool { return tool == o.Tool })
		p.notef("Spillway leaves %s alone, because %s.\nIf that hook masks secrets, an excerpt could undo its masking. "+
			"If it does not, confirm by running install again with --allow-overlap.", o.Tool, o)
	}
	return tools
}
