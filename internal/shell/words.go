package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/spillway-hook/spillway/internal/txt"
)

// wordText is a word without its quotes. A variable is kept as "$name", and any other expansion as "$".
func wordText(w *syntax.Word) string {
	if w == nil {
		return ""
	}
	return partsText(w.Parts)
}

func partsText(parts []syntax.WordPart) (text string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text += part.Value
		case *syntax.SglQuoted:
			text += part.Value
		case *syntax.DblQuoted:
			text += partsText(part.Parts)
		case *syntax.ParamExp:
			text += "$"
			if part.Param != nil {
				text += part.Param.Value
			}
		default:
			text += "$"
		}
	}
	return text
}

func wordTexts(list []*syntax.Word) []string {
	words := make([]string, len(list))
	for i, w := range list {
		words[i] = wordText(w)
	}
	return words
}

// isComputed reports whether w holds another command's output, or a variable that is not an exit status.
func isComputed(w *syntax.Word) (computed bool) {
	syntax.Walk(w, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CmdSubst:
			computed = true
		case *syntax.ParamExp:
			computed = computed || n.Param == nil ||
				len(n.Param.Value) > 1 && !txt.Listed("rc ret code status pipestatus exit_code dir pkg", strings.ToLower(n.Param.Value))
		}
		return !computed
	})
	return computed
}

// program is the name of a command without its folder, version or Windows extension.
func program(word string) string {
	name := word[strings.LastIndexAny(word, `/\`)+1:]
	name, _, _ = strings.Cut(name, "@")
	for _, extension := range [...]string{".exe", ".cmd", ".bat", ".phar"} {
		name = strings.TrimSuffix(name, extension)
	}
	if bare := strings.TrimRight(name, "0123456789.-"); txt.Listed(versioned, bare) {
		return bare
	}
	return name
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+") }

func isAssignment(word string) bool {
	name, _, ok := strings.Cut(word, "=")
	return ok && syntax.ValidName(name)
}

func isNumber(word string) bool { return word != "" && word[0] >= '0' && word[0] <= '9' }

// operands drops flags, the values of the usual flags, assignments and numbers.
func operands(args []string) (rest []string) {
	for i := 0; i < len(args); i++ {
		switch word := args[i]; {
		case txt.Listed(valueFlags, word):
			i++
		case !isFlag(word) && !isAssignment(word) && !isNumber(word):
			rest = append(rest, word)
		}
	}
	return rest
}

// unwrap strips every leading wrapper, such as `timeout 60` or `uv run`.
func unwrap(words []string) []string {
	for {
		inner, ok := unwrapOnce(words)
		if !ok {
			return asPOSIX(words)
		}
		words = inner
	}
}

func unwrapOnce(words []string) (inner []string, ok bool) {
	if len(words) == 0 {
		return nil, false
	}
	name := program(words[0])
	for _, w := range wrappers {
		if !txt.Listed(w.names, name) {
			continue
		}
		rest := words[1:]
		if w.verbs != "" {
			at := slices.IndexFunc(rest, func(word string) bool { return txt.Listed(w.verbs, word) })
			if at < 0 || len(operands(rest[:at])) > w.before {
				continue
			}
			rest = rest[at+1:]
		}
		if rest = w.skipOptions(rest); len(rest) > 0 || w.verbs == "" {
			return rest, true
		}
	}
	return words, false
}

// skipOptions returns the wrapped command, given the words after the wrapper's own.
func (w wrapper) skipOptions(words []string) []string {
	for skip := w.skip; len(words) > 0; words = words[1:] {
		switch word := words[0]; {
		case txt.Listed(w.valueFlags, word) && len(words) > 1:
			words = words[1:]
		case isFlag(word) || isAssignment(word) || isNumber(word):
		case skip > 0:
			skip--
		default:
			return words
		}
	}
	return nil
}

// inlineScript returns the command line inside `bash -c LINE`, `script -qec LINE` or `eval LINE`.
func inlineScript(words []string) (string, bool) {
	name := program(words[0])
	if name == "eval" {
		return strings.Join(words[1:], " "), true
	}
	if !txt.Listed("sh bash zsh dash ksh script su nix-shell", name) {
		return "", false
	}
	for i, word := range words[:len(words)-1] {
		short := strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--")
		if short && strings.HasSuffix(word, "c") || word == "--run" || word == "--command" {
			return words[i+1], true
		}
	}
	return "", false
}

// passesThrough reports whether a stage of a pipeline leaves a log a log: it takes an end of it,
// copies it or drops known noise. A stage that selects or computes makes data of it.
func passesThrough(words []string) bool {
	if len(words) == 0 {
		return false
	}
	switch name := program(words[0]); {
	case name == "cat" || name == "head" || name == "tail":
		return len(operands(words[1:])) == 0
	case txt.Listed("grep egrep rg", name):
		return slices.ContainsFunc(words[1:], func(word string) bool { return txt.Listed("-v -vE -Ev -vi -iv -viE -vF --invert-match", word) })
	case name == "sed":
		return slices.ContainsFunc(words[1:], func(word string) bool { return strings.Contains(word, `s/\x1b`) })
	default:
		return txt.Listed("tee less more ts tr cut ansi2txt xcpretty xcbeautify", name)
	}
}

// bounds reports whether a command passes on only so many lines or bytes, as `tail -n +2` does not.
func bounds(words []string) bool {
	return txt.Listed("head tail", program(words[0])) && !slices.ContainsFunc(words[1:], func(word string) bool { return strings.Contains(word, "+") })
}
