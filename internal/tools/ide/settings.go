package ide

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	// guardedSections are the starts of the keys that govern trust, tasks, terminals and agents.
	guardedSections = "security. task. tasks launch terminal. remote. http. extensions. update. telemetry. [ " +
		"chat. mcp claude github.copilot antigravity gemini cursor. windsurf cline roo- continue."
	// guardedWords mark a key whose text may name a program, its arguments or its source.
	guardedWords = "path command cmd exec shell env args arguments argv flags options runtime binary server tool tsdk script runner " +
		"plugin interpreter program driver launcher wrapper home dir url proxy override config"
	// plainKeys hold a guarded word, but name nothing that runs.
	plainKeys = "python.languageServer go.formatTool go.lintTool"
)

// CheckSetting says why a model may not put a value in the editor's settings for a project, or
// returns nil. The editor runs what some settings name, unasked and outside any sandbox.
func CheckSetting(key string, value gjson.Result) error {
	lower := strings.ToLower(key)
	starts := func(section string) bool { return strings.HasPrefix(lower, section) }
	holds := func(word string) bool { return strings.Contains(lower, word) }
	isWord := !strings.ContainsAny(value.Str, `/\$ .~`)
	switch {
	case !strings.Contains(key, "."):
		return fmt.Errorf("%q is not a setting's name, which is like editor.tabSize", key)
	case slices.ContainsFunc(strings.Fields(guardedSections), starts), holds("autoapprove"), holds("trust"), holds("permission"):
		return fmt.Errorf("%s governs what the editor may run; change it with Edit, so that the user is asked", key)
	case value.Type != gjson.String || isWord && slices.Contains(strings.Fields(plainKeys), key):
		return nil
	case slices.ContainsFunc(strings.Fields(guardedWords), holds), strings.ContainsAny(value.Str, `/\`):
		return fmt.Errorf("%s can name a program for the editor to run; change it with Edit, so that the user is asked", key)
	}
	return nil
}
