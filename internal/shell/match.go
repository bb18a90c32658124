package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/spillway-hook/spillway/internal/txt"
)

// Matches reports whether any command in line begins with the words of one of the patterns, in
// which * stands for any text. A command is tried as typed, without its folder, and inside each of
// its wrappers, so "pytest" matches `cd api && uv run pytest -x`.
func Matches(line string, patterns []string) bool {
	return len(patterns) > 0 && scriptMatches(line, patterns, 0)
}

func scriptMatches(line string, patterns []string, depth int) (found bool) {
	file, err := parse(line)
	if err != nil || depth >= maxDepth {
		return beginsWithAny(strings.Fields(line), patterns)
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.CallExpr); ok && !found {
			found = callMatches(wordTexts(call.Args), patterns, depth)
		}
		return !found
	})
	return found
}

func callMatches(words, patterns []string, depth int) bool {
	for wrapped := true; wrapped && len(words) > 0; words, wrapped = unwrapOnce(words) {
		if beginsWithAny(words, patterns) || beginsWithAny(append([]string{program(words[0])}, words[1:]...), patterns) {
			return true
		}
		if inner, ok := inlineScript(words); ok {
			return scriptMatches(inner, patterns, depth+1)
		}
	}
	return false
}

func beginsWithAny(words, patterns []string) bool {
	command := strings.Join(words, " ") + " "
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = strings.Join(strings.Fields(pattern), " ")
		return pattern != "" && txt.Joins(strings.Split(strings.TrimSuffix(pattern, " *")+" *", "*"), command)
	})
}

// Commands lists the words of each command in line. It reports false when they cannot be known
// before the line runs.
func Commands(line string) (commands [][]string, known bool) {
	file, err := parse(line)
	if err != nil || strings.ContainsAny(line, "$`") {
		return nil, false
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.CallExpr); ok {
			commands = append(commands, wordTexts(call.Args))
		}
		return true
	})
	return commands, true
}
