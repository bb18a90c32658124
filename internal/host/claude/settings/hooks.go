package settings

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/shell"
)

// Module is the Type of a plugin's code that runs inside the host. It may take part in any event.
const Module = "module"

// A Hook is one registered handler of one event.
type Hook struct {
	Event   string
	Matcher string
	Type    string // "command", "http", "prompt" and so on, or Module
	Command string // or the URL, prompt or tool of another type
	Args    []string
	If      string // a permission rule that a call must match, or ""
	Async   bool   // the host does not wait for it, so it cannot change a result
	File    string
	Scope   Scope  // "" for a plugin's
	Plugin  string // name@marketplace
	Root    string // the plugin's folder
	// Group and Index place it in its file: hooks.<Event>[Group].hooks[Index].
	Group, Index int
	// Skill is the folder of the skill whose use turns the hook on, or "".
	Skill string

	roots []string // where a /path in If begins
}

// HooksIn lists the hooks in the value of a file's "hooks" key, in order.
func HooksIn(events gjson.Result, file string, scope Scope) []Hook {
	var hooks []Hook
	events.ForEach(func(event, groups gjson.Result) bool {
		for g, group := range elements(groups) {
			for i, entry := range elements(group.Get("hooks")) {
				hook := Hook{
					Event: event.Str, Matcher: group.Get("matcher").Str, Type: entry.Get("type").Str,
					Command: cmp.Or(entry.Get("command").Str, entry.Get("url").Str, entry.Get("prompt").Str, entry.Get("tool").Str),
					Async:   entry.Get("async").Bool() || entry.Get("asyncRewake").Bool(), If: entry.Get("if").Str,
					File: file, Scope: scope, Group: g, Index: i,
				}
				for _, arg := range elements(entry.Get("args")) {
					hook.Args = append(hook.Args, arg.String())
				}
				hooks = append(hooks, hook)
			}
		}
		return true
	})
	return hooks
}

func elements(v gjson.Result) []gjson.Result {
	if !v.IsArray() {
		return nil
	}
	return v.Array()
}

// Covers reports whether the hook's matcher selects a tool. A pattern that only JavaScript can
// compile is taken to select it.
func (h Hook) Covers(tool string) bool {
	if named, _ := splitRule(h.If); named != "" && !namesTool(named, tool) {
		return false
	}
	if h.Matcher == "" || h.Matcher == "*" {
		return true
	}
	if !strings.ContainsAny(h.Matcher, `\.+*?()[]{}^$`) {
		names := strings.FieldsFunc(h.Matcher, func(c rune) bool { return c == '|' || c == ',' || c == ' ' })
		return slices.Contains(names, tool)
	}
	pattern, err := regexp.Compile(h.Matcher)
	return err != nil || pattern.MatchString(tool)
}

// namesTool reports whether a rule's tool, which may hold a wildcard, is this one. Edit rules
// cover Write too.
func namesTool(named, tool string) bool {
	matched, _ := path.Match(named, tool)
	return matched || named == "Edit" && tool == "Write"
}

// Guards reports whether the hook can refuse a call of a tool.
func (h Hook) Guards(tool string) bool {
	return !h.Async && (h.Type == Module || h.Event == "PreToolUse" && h.Covers(tool))
}

// Masks reports whether the hook can change what the model is shown of a tool. Before a Read
// it can name another file, and Spillway's own change to the input would race with that. A hook
// that asks a model can only object.
func (h Hook) Masks(tool string) bool {
	switch {
	case h.Async || h.Type == "prompt" || h.Type == "agent" || !slices.Contains(Intercepted(), tool):
		return false
	case h.Type == Module:
		return true
	}
	return (h.Event == "PostToolUse" || h.Event == "PreToolUse" && tool == "Read") && h.Covers(tool)
}

// Narrow reports whether the hook runs only for some paths or commands.
func (h Hook) Narrow() bool {
	_, content := splitRule(h.If)
	return content != ""
}

// Selects reports whether a narrow hook runs for a Read of a path, or for a command. The host
// matches PowerShell by its own grammar and aliases, so any such command may be selected.
func (s Settings) Selects(h Hook, tool, subject string) bool {
	only := Settings{getenv: s.getenv, projects: s.projects}
	only.addCondition(h)
	if tool == "Read" {
		_, matched := only.DeniesRead(subject)
		return matched
	}
	commands, known := shell.Commands(subject)
	return !known || tool == PowerShell || slices.ContainsFunc(commands, func(argv []string) bool {
		_, matched := only.DeniesCommand(argv)
		return matched
	})
}

func (s *Settings) addCondition(h Hook) {
	s.addRule(Rule{Text: h.If, File: "a hook of " + h.File, Asks: true}, slices.Concat(h.roots, s.projects))
}

// ObeyNarrowHooks makes a rule of the condition of each narrow hook that guards or masks, for a
// caller whose work such a hook never sees.
func (s *Settings) ObeyNarrowHooks() {
	for _, h := range s.AllHooks() {
		if tool, _ := splitRule(h.If); h.Narrow() && (h.Guards(tool) || h.Masks(tool)) {
			s.addCondition(h)
		}
	}
}
