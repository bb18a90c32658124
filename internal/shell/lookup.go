package shell

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/spillway-hook/spillway/internal/txt"
)

// lookUp says what one command prints, given its words without wrappers.
func lookUp(words []string) output {
	name, args := program(words[0]), words[1:]
	at := slices.IndexFunc(tools, func(t tool) bool { return txt.Listed(t.names, name) })
	if at < 0 {
		if asksForData(args, "") {
			return output{sources: fromData}
		}
		return output{sources: fromScript}
	}
	t := tools[at]
	out := t.decide(name, operands(args))
	if out.sources != silent && asksForData(args, t.dataFlags) {
		out.sources = fromData
	} else if fetchesLog(name, args) {
		out.sources = fromRecord
	}
	return out
}

func fetchesLog(name string, args []string) bool {
	return slices.ContainsFunc(fetchers, func(f fetcher) bool {
		asks := func(arg string) bool { return txt.Listed(f.words, arg[max(0, strings.LastIndexByte(arg, '/')):]) }
		return txt.Listed(f.names, name) && (f.words == "" || slices.ContainsFunc(args, asks))
	})
}

func (t tool) decide(name string, verbs []string) output {
	if len(verbs) == 0 {
		return output{t.bare, name}
	}
	verb := verbs[0]
	switch {
	case len(verbs) > 1 && txt.Listed(t.data, verb+"_"+verbs[1]):
		return output{fromData, name + " " + verb}
	case len(verbs) > 1 && txt.Listed(t.logs, verb+"_"+verbs[1]):
		return output{fromLog, name + " " + verb + " " + verbs[1]}
	case txt.Listed(t.logs, verb):
		return output{fromLog, name + " " + verb}
	case txt.Listed(t.data, verb):
		return output{fromData, name + " " + verb}
	case txt.Listed(t.quiet, verb):
		return output{silent, name + " " + verb}
	case txt.Listed(t.runs, verb) && len(verbs) > 1:
		return output{taskSource(verbs[1:2], fromScript), name + " " + verb}
	case txt.Listed(t.runs, verb), txt.Listed(t.hooked, verb):
		return output{fromScript, name + " " + verb}
	case t.tasks:
		return t.task(name, verbs)
	case len(verbs) > 1 && verbs[1] == "test" && program(verb) == "manage.py":
		return output{fromLog, name}
	}
	return output{t.other, name}
}

// task decides for a runner of named tasks. Some also run any installed tool: `yarn jest`.
func (t tool) task(name string, verbs []string) output {
	if t.execs && taskSource(verbs[:1], silent) == silent {
		return output{lookUp(verbs).sources, name}
	}
	if t.execs {
		verbs = verbs[:1]
	}
	return output{taskSource(verbs, t.other), name}
}

// taskSource guesses from the words in their names what tasks such as "test:unit" print.
func taskSource(names []string, otherwise source) (sources source) {
	for _, name := range names {
		switch words := nameWords(name); {
		case anyListed(dataTasks, words):
			sources |= fromData
		case anyListed(logTasks, words):
			sources |= fromLog
		case anyListed(scriptTasks, words):
			sources |= fromScript
		default:
			sources |= otherwise
		}
	}
	return sources
}

// nameWords splits "app:compileJava" into app, compile and java.
func nameWords(name string) []string {
	var spaced strings.Builder
	lower := false
	for _, r := range name {
		if lower && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		lower = unicode.IsLower(r)
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func anyListed(list string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return txt.Listed(list, word) })
}

func flagName(arg string) string {
	name, _, _ := strings.Cut(arg, "=")
	return name
}

func asksForData(args []string, more string) bool {
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if txt.Listed(dataFlags, name) || txt.Listed(more, name) || txt.Listed(formatFlags, name) && txt.Listed(dataFormats, value) ||
			strings.HasPrefix(name, "--list-") || strings.HasPrefix(name, "--help-") {
			return true
		}
	}
	return false
}

// noteRequests records what a building or testing command asks to see besides its verdict.
func (c *Class) noteRequests(words []string) {
	runner := txt.Listed(uncaptured, program(words[0])) || slices.Contains(words, "--test") ||
		len(words) > 1 && words[1] == "test" && txt.Listed(uncapturedByTest, program(words[0]))
	c.Uncaptured = c.Uncaptured || runner
	tests := runner || strings.Contains(strings.Join(words, " "), "test")
	for i, arg := range words {
		name := flagName(arg)
		if !strings.Contains(name, "/") || i == 0 {
			parts := nameWords(name)
			negated := anyListed("no skip disable", parts)
			c.Measures = c.Measures || !negated && anyListed(measureWords, parts)
			c.Tables = c.Tables || !negated && anyListed(tableWords, parts)
		}
		letters := strings.HasPrefix(arg, "-") && strings.Trim(arg[1:], "svxq") == "" && strings.ContainsAny(arg, "sv") // pytest -xvs
		c.Prints = c.Prints || tests && (txt.Listed(printFlags, name) || letters || i > 0 && namesTest(arg))
	}
}

// namesTest reports whether an argument is one test, or one file of them.
func namesTest(arg string) bool {
	file := path.Base(arg)
	return strings.Contains(arg, "::") || !isFlag(arg) && path.Ext(file) != "" && !strings.Contains(arg, "*") && anyListed("test spec", nameWords(file))
}
