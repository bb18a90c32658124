package hooks

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spillway-hook/spillway/install"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/session"
	"github.com/spillway-hook/spillway/internal/settings"
	"github.com/spillway-hook/spillway/internal/shell"
)

// neighbours are the hooks that run beside Spillway's. They are read afresh for each event that
// needs them, because the host reloads its settings in mid-conversation.
type neighbours struct {
	getenv   func(string) string // one that the project cannot set
	project  string
	settings func() settings.Settings
	hooks    func() []settings.Hook
}

func newNeighbours(hostEnv, trusted func(string) string, project string, e Event) neighbours {
	n := neighbours{getenv: trusted, project: project}
	n.settings = sync.OnceValue(func() settings.Settings { return settings.Load(hostEnv, project) })
	n.hooks = sync.OnceValue(func() []settings.Hook {
		s := n.settings()
		return slices.Concat(s.Hooks, s.PluginHooks(), s.AgentHooks(e.AgentType), inUse(s.SkillHooks(), e))
	})
	return n
}

// inUse leaves out the hooks of skills that the conversation has not loaded.
func inUse(hooks []settings.Hook, e Event) []settings.Hook {
	if len(hooks) == 0 {
		return nil
	}
	past := transcriptWith(host.AgentTranscript(e.Transcript, e.AgentID), e.UseID)
	if !bytes.Contains(past, []byte(e.UseID)) {
		return hooks
	}
	return slices.DeleteFunc(hooks, func(h settings.Hook) bool {
		return !bytes.Contains(past, []byte("for this skill: "+strings.Trim(settings.Quote(h.Skill), `"`)))
	})
}

func (n neighbours) Masked(tool, subject string) bool {
	return n.settings().Err != nil || slices.ContainsFunc(install.OverlapsAmong(n.getenv, n.project, n.hooks()), func(o install.Overlap) bool {
		return o.Tool == tool && (!o.Hook.Narrow() || subject != "" && selects(n.settings().Condition(o.Hook), tool, subject))
	})
}

// selects reports whether a hook with this condition runs for a command or a path.
func selects(condition settings.Settings, tool, subject string) bool {
	if tool == "Read" {
		_, matched := condition.DeniesRead(subject)
		return matched
	}
	commands, known := shell.Commands(subject)
	return !known || slices.ContainsFunc(commands, func(argv []string) bool {
		_, matched := condition.DeniesCommand(argv)
		return matched
	})
}

// beforeMCP tells the server who calls, and asks the user when one of their hooks would not see
// what the tool does.
func (c *call) beforeMCP() (Decision, error) {
	var d Decision
	e := c.event
	tool := e.Tool[strings.LastIndex(e.Tool, "__")+len("__"):]
	if o, found := install.Unseen(c.loaded.Getenv, c.engine.Project, c.machine.hooks(), host.StandsFor(tool)); found {
		d.Permission = "ask"
		d.Reason = fmt.Sprintf("%s %s does the work of %s, but %s. That hook will not see it. Go ahead?", excerpt.Header, tool, o.Tool, o)
	}
	caller := session.Caller{Dir: e.Cwd, Session: e.SessionID, Agent: e.AgentID, HostPID: c.Getenv("CLAUDE_PID"), Asked: d.Permission != ""}
	return d, errors.Join(c.engine.inherit(e), session.RecordCaller(c.loaded.Getenv, e.UseID, caller, c.Now()))
}
