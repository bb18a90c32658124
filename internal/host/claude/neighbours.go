package claude

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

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

// Masked implements hooks.Host. A settings file that cannot be read may hold any hook.
func (a *adapter) Masked(call host.Call) bool {
	s, tool, subject := a.settings(), "Read", call.File.Path
	if call.Kind == host.Run {
		tool, subject = "Bash", call.Command.Line
	}
	return s.Err != nil || slices.ContainsFunc(a.overlaps(), func(o settings.Overlap) bool {
		return o.Tool == tool && (!o.Hook.Narrow() || subject != "" && s.Selects(o.Hook, tool, subject))
	})
}

// overlapNotice tells the user which tools are left alone, if any.
func (a *adapter) overlapNotice() string {
	if err := a.settings().Err; err != nil {
		return "Spillway shortens nothing, because it cannot tell which other hooks run: " + err.Error()
	}
	tools := slices.DeleteFunc(settings.Intercepted(), func(tool string) bool { return !a.Masked(Decode(tool, gjson.Result{}, gjson.Result{}, "")) })
	if len(tools) == 0 {
		return ""
	}
	return "Spillway leaves " + strings.Join(tools, " and ") + " alone, because another hook or a plugin's module covers it " +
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
