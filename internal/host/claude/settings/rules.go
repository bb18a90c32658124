package settings

import (
	"path"
	"strings"
)

// A Rule stops the host from using a tool unprompted.
type Rule struct {
	Text string // such as "Read(./.env)"
	File string // the settings file that holds it
	// Asks is set when the host's own tool may yet be allowed, by the user or by a hook.
	Asks bool
}

func (r Rule) String() string { return r.Text + " in " + r.File }

func (s *Settings) addRule(rule Rule, roots []string) {
	tool, content := splitRule(rule.Text)
	covers := func(name string) bool {
		matched, _ := path.Match(tool, name)
		return matched
	}
	if covers(Bash) || covers(PowerShell) && content != "" {
		s.commands = append(s.commands, newCommandRule(rule, content))
	}
	// The host refuses to edit what it may not read. It consults no path in a Write rule, but the
	// author's intent is plain.
	if covers("Read") || covers("Edit") || covers("Write") {
		rules := s.newPathRules(rule, content, roots)
		s.edits = append(s.edits, rules...)
		masked := &s.SandboxPaths.DenyWrite
		if covers("Read") {
			s.reads, masked = append(s.reads, rules...), &s.SandboxPaths.DenyRead
		}
		if !rule.Asks {
			*masked = append(*masked, s.plainPaths(content, roots)...)
		}
	}
}

// splitRule parses Tool(content). The content of a rule that covers the whole tool is "".
func splitRule(text string) (tool, content string) {
	tool, content, _ = strings.Cut(strings.TrimSpace(text), "(")
	content = strings.TrimSuffix(content, ")")
	if content == "*" {
		return tool, ""
	}
	return tool, strings.NewReplacer(`\(`, "(", `\)`, ")", `\\`, `\`).Replace(content)
}
