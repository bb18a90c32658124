package settings

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// A commandRule is the content of a Bash rule: a command line in which * stands for any text.
type commandRule struct {
	Rule
	// parts are the texts between wildcards, in each of the forms that the rule allows.
	parts [][]string
}

func newCommandRule(rule Rule, pattern string) commandRule {
	if prefix, ok := strings.CutSuffix(pattern, ":*"); ok {
		pattern = prefix + " *"
	}
	if pattern = unquoted(pattern); pattern == "" {
		pattern = "*"
	}
	r := commandRule{Rule: rule, parts: [][]string{splitWildcards(pattern)}}
	if bare, ok := strings.CutSuffix(pattern, " *"); ok {
		r.parts = append(r.parts, splitWildcards(bare))
	}
	return r
}

// splitWildcards cuts at each * that no backslash precedes.
func splitWildcards(pattern string) []string {
	parts := strings.Split(strings.ReplaceAll(pattern, `\*`, "\x00"), "*")
	for i := range parts {
		parts[i] = strings.ReplaceAll(parts[i], "\x00", "*")
	}
	return parts
}

// unquoted drops what differs between a command line and its arguments joined by spaces.
func unquoted(line string) string {
	return strings.Join(strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(line)), " ")
}

// DeniesCommand returns a rule that forbids running a program with these arguments. Like the
// host, it sees through the program's folder, variable assignments and wrappers such as timeout.
func (s Settings) DeniesCommand(argv []string) (Rule, bool) {
	if len(s.commands) == 0 {
		return Rule{}, false
	}
	for _, line := range spellings(argv) {
		for _, r := range s.commands {
			if slices.ContainsFunc(r.parts, func(parts []string) bool { return txt.Joins(parts, line) }) {
				return r.Rule, true
			}
		}
	}
	return Rule{}, false
}

// spellings lists the command lines that argv amounts to. After a wrapper any later word may be
// the real program, which spares knowing each wrapper's flags.
func spellings(argv []string) []string {
	var lines []string
	wrapped := false
	for i, word := range argv {
		program := strings.TrimSuffix(filepath.Base(word), ".exe")
		rest := " " + strings.Join(argv[i+1:], " ")
		lines = append(lines, unquoted(word+rest), unquoted(program+rest))
		wrapped = wrapped || isWrapper(program)
		if !wrapped && !strings.Contains(word, "=") {
			break
		}
	}
	return lines
}

func isWrapper(program string) bool {
	switch program {
	case "builtin", "command", "doas", "env", "exec", "ionice", "nice", "noglob", "nohup", "setsid", "stdbuf", "sudo", "time", "timeout", "xargs":
		return true
	}
	return false
}
