package install

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/settings"
)

// An Overlap is someone else's hook that can change what the model is shown of a tool that Spillway
// intercepts. Hooks all get the original and the slowest reply wins, so an excerpt could undo that
// hook's masking.
type Overlap struct {
	Tool string // Bash or Read
	Hook settings.Hook
	key  string // its fact in the memory
}

func (o Overlap) String() string {
	what := "another " + o.Hook.Event + " hook"
	if o.Hook.Type == settings.Module {
		what = "a plugin's module"
	}
	return fmt.Sprintf("%s covers %s: %s (in %s)", what, o.Tool, excerpt.OneLine(o.Hook.Command, 80), excerpt.Printable(o.Hook.File))
}

// Overlaps lists the overlaps, in every scope and enabled plugin, that the user has not confirmed
// with "install --allow-overlap" and that cover every call. getenv must not let the project choose
// the state folder: see policy.Loaded.Getenv.
func Overlaps(getenv func(string) string, project string) []Overlap {
	s := settings.Load(getenv, project)
	return slices.DeleteFunc(OverlapsAmong(getenv, project, slices.Concat(s.Hooks, s.PluginHooks())), func(o Overlap) bool { return o.Hook.Narrow() })
}

// OverlapsAmong lists the unconfirmed overlaps among some hooks, narrow ones included.
func OverlapsAmong(getenv func(string) string, project string, hooks []settings.Hook) []Overlap {
	found := overlaps(hooks, project)
	if len(found) == 0 {
		return nil
	}
	return recall(getenv).unconfirmed(found)
}

// Unseen returns a hook that would have a say in every call of one of the tools, and so in work
// that an MCP tool does in their place.
func Unseen(getenv func(string) string, project string, hooks []settings.Hook, tools []string) (Overlap, bool) {
	for _, o := range OverlapsAmong(getenv, project, hooks) {
		if slices.Contains(tools, o.Tool) && !o.Hook.Narrow() {
			return o, true
		}
	}
	// A confirmation says that a hook masks nothing, not that it refuses nothing.
	for _, hook := range hooks {
		if i := slices.IndexFunc(tools, hook.Guards); i >= 0 && hook.Type != settings.Module && !hook.Narrow() && !IsOurs(hook) {
			return Overlap{Tool: tools[i], Hook: hook}, true
		}
	}
	return Overlap{}, false
}

func overlaps(hooks []settings.Hook, project string) []Overlap {
	var found []Overlap
	for _, hook := range hooks {
		for _, tool := range intercepted() {
			if hook.Masks(tool) && !IsOurs(hook) {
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

// noteOverlaps tells of each unconfirmed overlap, or confirms them all.
func (p *Plan) noteOverlaps(s settings.Settings, confirm bool) {
	for _, o := range p.memory.unconfirmed(overlaps(slices.Concat(s.Hooks, s.PluginHooks(), s.SkillHooks()), p.env.Project)) {
		if confirm {
			p.memory.set(o.key, "confirmed")
			p.memory.vital = true
			p.notef("Spillway may shorten %s results although %s.", o.Tool, o)
		} else if !o.Hook.Narrow() && o.Hook.Skill == "" {
			p.notef("Spillway leaves %s alone, because %s.\nIf that hook masks secrets, an excerpt could undo its masking. "+
				"If it does not, confirm by running install again with --allow-overlap.", o.Tool, o)
		}
	}
}
