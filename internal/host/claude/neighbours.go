package claude

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/state"
)

// readHooks lists the hooks that run for the calling agent. A skill's do only once it has been used.
func (a *adapter) readHooks() []settings.Hook {
	s := a.settings()
	hooks := slices.Concat(s.AllHooks(), s.AgentHooks(a.event.agentType))
	if ofSkills := s.SkillHooks(); len(ofSkills) > 0 {
		past, whole := a.transcriptSoFar()
		hooks = append(hooks, slices.DeleteFunc(ofSkills, func(h settings.Hook) bool {
			return whole && !bytes.Contains(past, []byte("for this skill: "+strings.Trim(jsonfile.Quote(h.Skill), `"`)))
		})...)
	}
	return hooks
}

func (a *adapter) notes() *state.Notes { return state.ReadNotes(a.engine.Policy().StateDir) }

// Masked implements hooks.Host.
func (a *adapter) Masked(call host.Call) bool {
	switch {
	case call.Kind != host.Run:
		return a.masked("Read", call.File.Path)
	case a.event.tool == settings.PowerShell:
		return a.masked(settings.PowerShell, call.Command.Line)
	}
	return a.masked(settings.Bash, call.Command.Line)
}

// masked answers for a tool and its command or path. A settings file that cannot be read may hold any hook.
func (a *adapter) masked(tool, subject string) bool {
	s := a.settings()
	return s.Err != nil || slices.ContainsFunc(a.overlaps(), func(o settings.Overlap) bool {
		return o.Tool == tool && (!o.Hook.Narrow() || subject != "" && s.Selects(o.Hook, tool, subject))
	})
}

// overlapNotice tells the user which tools are left alone, if any.
func (a *adapter) overlapNotice() string {
	if err := a.settings().Err; err != nil {
		return "Spillway shortens nothing, because it cannot tell which other hooks run: " + err.Error()
	}
	tools := slices.DeleteFunc(settings.Intercepted(), func(tool string) bool { return !a.masked(tool, "") })
	if len(tools) == 0 {
		return ""
	}
	return "Spillway leaves " + strings.Replace(strings.Join(tools, " and "), " and ", ", ", max(0, len(tools)-2)) + " alone, because another hook or a plugin's module covers it " +
		"and an excerpt could undo its masking. To go ahead anyway, run `spillway-hook install --allow-overlap`."
}

// beforeMCP tells the server who calls, and asks the user when one of their hooks would not see
// what the tool does.
func (a *adapter) beforeMCP() (d host.Decision, err error) {
	e := a.event
	tool := e.tool[strings.LastIndex(e.tool, "__")+len("__"):]
	if o, found := a.settings().Bypassed(tool, a.otherHooks(), a.notes()); found {
		d.Ask = fmt.Sprintf("%s %s does the work of %s, but %s. That hook will not see it. Go ahead?", excerpt.Header, tool, o.Tool, o)
	}
	caller := state.Caller{Dir: e.dir, Session: e.session, Agent: e.agent, HostPID: a.process.Getenv("CLAUDE_PID"), Asked: d.Ask != ""}
	return d, errors.Join(a.inherit(), state.RecordCaller(a.engine.Policy().StateDir, e.use, caller, a.process.Now()))
}
