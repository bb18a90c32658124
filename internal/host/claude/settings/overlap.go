package settings

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/git"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/txt"
)

// An Overlap is someone else's hook that can change what the model is shown of a tool that Spillway
// intercepts. Hooks all get the original and the slowest reply wins, so an excerpt could undo that
// hook's masking.
type Overlap struct {
	Tool string
	Hook Hook
	Key  string // under which the install notes record that the user has confirmed it
}

func (o Overlap) String() string {
	what := "another " + o.Hook.Event + " hook"
	if o.Hook.Type == Module {
		what = "a plugin's module"
	}
	return fmt.Sprintf("%s covers %s: %s (in %s)", what, o.Tool, txt.OneLine(o.Hook.Command, 80), txt.Printable(o.Hook.File))
}

// The tools that run commands.
const (
	Bash       = "Bash"
	PowerShell = "PowerShell"
)

// Intercepted lists the tools whose results Spillway may shorten.
func Intercepted() []string { return []string{Bash, PowerShell, "Read"} }

// AllHooks lists the hooks of the settings files and the plugins.
func (s Settings) AllHooks() []Hook { return slices.Concat(s.Hooks, s.PluginHooks()) }

// Overlaps lists those among some hooks that the user has not confirmed with "install --allow-overlap".
func (s Settings) Overlaps(hooks []Hook, notes *state.Notes) (found []Overlap) {
	for _, hook := range hooks {
		for _, tool := range Intercepted() {
			if !hook.Masks(tool) || hook.IsOurs() {
				continue
			}
			if key := s.confirmationKey(tool, hook); notes.Get(key) == "" {
				found = append(found, Overlap{tool, hook, key})
			}
		}
	}
	return found
}

// confirmationKey ties a confirmation to one command from one source, so that a new or changed
// hook needs its own. It is a hash because a command line can hold a token. One confirmation
// serves both shells.
func (s Settings) confirmationKey(tool string, hook Hook) string {
	if tool == PowerShell {
		tool = Bash
	}
	owner := hook.Plugin
	if hook.Scope == Project || hook.Scope == Local {
		owner = git.MainCheckout(disk.Resolved(s.projects[0]))
	}
	return fmt.Sprintf("overlap %s %x", tool, sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", hook.Scope, owner, hook.Command, hook.Args)))
}

// Bypassed returns a hook that has a say in every call of some tool whose work one of Spillway's MCP
// tools does, and that would not see that work.
func (s Settings) Bypassed(mcpTool string, hooks []Hook, notes *state.Notes) (Overlap, bool) {
	tools := standsFor(mcpTool)
	for _, o := range s.Overlaps(hooks, notes) {
		if slices.Contains(tools, o.Tool) && !o.Hook.Narrow() {
			return o, true
		}
	}
	// A confirmation says that a hook masks nothing, not that it refuses nothing.
	for _, hook := range hooks {
		if i := slices.IndexFunc(tools, hook.Guards); i >= 0 && hook.Type != Module && !hook.Narrow() && !hook.IsOurs() {
			return Overlap{Tool: tools[i], Hook: hook}, true
		}
	}
	return Overlap{}, false
}

// standsFor lists the host's own tools whose work an MCP tool does.
func standsFor(mcpTool string) []string {
	switch mcpTool {
	case "local_file_scout", "agy_delegate_research", "agy_spawn_swarm", "code_contract_check", "code_schema":
		return []string{"Read"}
	case "local_exec_and_triage", "code_build":
		return []string{Bash, PowerShell}
	case "agy_delegate_edit", "agy_session_followup":
		return []string{"Read", "Edit", "Write"}
	case "local_draft_leaf_code", "code_fix":
		return []string{"Read", "Edit", "Write", Bash, PowerShell}
	}
	return nil
}
