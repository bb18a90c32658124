package install

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/sjson"

	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/jsonfile"
)

const (
	sessionStart = "SessionStart"
	preToolUse   = "PreToolUse"
	postToolUse  = "PostToolUse"
	postFailure  = "PostToolUseFailure"

	// compacted is the matcher of the second SessionStart entry, for the rest of a long record.
	compacted = "compact"

	// pluginServer is the name that the host gives to the plugin's MCP server.
	pluginServer = "plugin_spillway_spillway"
	// hookTimeout, in seconds, is a last resort: the hook keeps far shorter deadlines of its own.
	hookTimeout = 30
)

// A registration is the hook wanted for one event.
type registration struct{ event, matcher, command string }

// registrations gives the hooks that run program beside the named MCP server.
func registrations(program, server string) []registration {
	servers := []string{DefaultServer, NodeServer, pluginServer}
	if !slices.Contains(servers, server) {
		servers = append(servers, server)
	}
	// With a wildcard the host takes the matcher for a pattern, and Write would match TodoWrite.
	before := slices.Concat(settings.Intercepted(), []string{"Write", "mcp__(" + strings.Join(servers, "|") + ")__.*"})
	after := strings.Join(settings.Intercepted(), "|")
	wanted := []registration{
		{event: sessionStart}, {event: sessionStart, matcher: compacted},
		{event: preToolUse, matcher: "^(" + strings.Join(before, "|") + ")$"},
		{event: postToolUse, matcher: after}, {event: postFailure, matcher: after},
	}
	for i := range wanted {
		wanted[i].command = hookLine(wanted[i].event, wanted[i].matcher, program)
	}
	return wanted
}

func (r registration) json() string {
	group := "{}"
	if r.matcher != "" {
		group = with(group, "matcher", jsonfile.Quote(r.matcher))
	}
	entry := with(`{"type":"command"}`, "command", jsonfile.Quote(r.command))
	return with(group, "hooks", "["+with(entry, "timeout", strconv.Itoa(hookTimeout))+"]")
}

// with sets a member of an object that is under construction.
func with(object, key, raw string) string {
	object, _ = sjson.SetRaw(object, key, raw) // it fails only for a malformed key
	return object
}

func ourHooks(d *document) []settings.Hook {
	return slices.DeleteFunc(settings.HooksIn(d.Get("hooks"), d.Path, ""), func(h settings.Hook) bool { return !h.IsOurs() })
}

// setHooks makes Spillway's hooks in a file exactly those wanted. One that is already in the
// right place is updated there, and keeps any timeout that the user gave it.
func (p *Plan) setHooks(d *document, wanted []registration) error {
	// Backwards, so that a removal does not move what is still to be visited.
	for _, hook := range slices.Backward(ourHooks(d)) {
		group := []string{"hooks", hook.Event, strconv.Itoa(hook.Group)}
		entry := slices.Concat(group, []string{"hooks", strconv.Itoa(hook.Index)})
		i := slices.IndexFunc(wanted, func(r registration) bool {
			return r.event == hook.Event && r.matcher == hook.Matcher && hook.Type == "command" && !hook.Async &&
				!d.Get(entry...).Get("args").Exists()
		})
		var err error
		switch {
		case i >= 0:
			err = d.Set(jsonfile.Quote(wanted[i].command), append(entry, "command")...)
			wanted = slices.Delete(slices.Clone(wanted), i, i+1)
		case len(d.Get(group...).Get("hooks").Array()) > 1:
			err = d.Delete(entry...)
		default:
			if err = d.Delete(group...); err == nil {
				err = p.prune(d, "hooks", hook.Event)
			}
		}
		if err != nil {
			return err
		}
	}
	for _, r := range wanted {
		p.spare(d, "hooks", r.event)
		if err := d.Append(r.json(), "hooks", r.event); err != nil {
			return err
		}
	}
	return nil
}
