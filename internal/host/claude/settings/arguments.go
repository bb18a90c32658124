package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/proc"
)

// commandLine stands for a file's path where a setting comes from the host's arguments.
const commandLine = "Claude Code's command line"

// arguments holds the values of each flag with which the host was started.
type arguments map[string][]string

// hostArguments reads the command line of the process that CLAUDE_PID names, if any.
func hostArguments(getenv func(string) string) (arguments, error) {
	pid, _ := strconv.Atoi(getenv("CLAUDE_PID"))
	if pid <= 0 {
		return nil, nil
	}
	words, err := proc.Args(pid)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", commandLine, err)
	}
	return parseArguments(words), nil
}

func parseArguments(words []string) arguments {
	args := arguments{}
	flag := ""
	for _, word := range words {
		if strings.HasPrefix(word, "-") {
			var joined bool
			if flag, word, joined = strings.Cut(word, "="); !joined {
				continue
			}
		}
		args[flag] = append(args[flag], word)
		if flag != "--disallowedTools" && flag != "--disallowed-tools" && flag != "--tools" {
			flag = "" // it takes one value
		}
	}
	return args
}

// denied lists the rules that the arguments add to permissions.deny.
func (a arguments) denied() []string {
	rules := splitRules(slices.Concat(a["--disallowedTools"], a["--disallowed-tools"])...)
	if offered := splitRules(a["--tools"]...); a["--tools"] != nil && !slices.Contains(offered, "default") {
		for _, tool := range [...]string{"Read", "Bash", "Edit"} {
			if !slices.Contains(offered, tool) {
				rules = append(rules, tool)
			}
		}
	}
	return rules
}

// splitRules cuts lists of rules at each comma or space that is outside brackets.
func splitRules(lists ...string) (rules []string) {
	for _, list := range lists {
		inside := false
		rules = append(rules, strings.FieldsFunc(list, func(c rune) bool {
			inside = c == '(' || inside && c != ')'
			return !inside && (c == ',' || c == ' ')
		})...)
	}
	return rules
}

// openArgument reads a flag's value, which is JSON or the path of a file from the folder base.
func openArgument(value, base string) (*jsonfile.Document, error) {
	if isJSON(value) {
		d, err := jsonfile.Parse([]byte(value))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", commandLine, err)
		}
		d.Path = commandLine
		return d, nil
	}
	d, err := jsonfile.Open(disk.From(base, value))
	if err == nil && !d.Exists() {
		return nil, fmt.Errorf("%s, which %s names, is gone; put it back or restart Claude Code", value, commandLine)
	}
	return d, err
}

func isJSON(value string) bool { return strings.HasPrefix(strings.TrimSpace(value), "{") }
