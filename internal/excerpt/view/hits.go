package view

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/shell"
	"github.com/spillway-hook/spillway/internal/txt"
)

// A grep is a search that found something in the file.
type grep struct {
	pattern string // in Go's syntax
	output  string
	ofFile  bool // it searched no other file, and so may not have printed the name
}

// lastSearch finds the last search that found the file, unless there has been both another request
// and another search since.
func lastSearch(file target, steps []conversation.Step) grep {
	asked, searched := false, false
	for i := range slices.Backward(steps) {
		s := &steps[i]
		var g grep
		switch {
		case s.Kind == conversation.Prompt:
			asked = true
		case s.Kind == conversation.Searched && !isFileGlob(s.Text, file):
			g = grep{s.Text, s.Result, file.onlyFileIn(s.Path)}
		case s.Kind == conversation.Ran && isSearch(s.Text):
			g = grep{grepPattern(s.Text), s.Result, file.onlyFileIn(s.Text)}
		}
		switch {
		case asked && searched:
			return grep{}
		case g.pattern == "" || g.output == "":
		case g.ofFile || file.namedIn(g.output):
			return g
		default:
			searched = true
		}
	}
	return grep{}
}

func isFileGlob(pattern string, file target) bool {
	return strings.Contains(pattern, "**") || strings.Contains("/"+pattern, "/*") || baseName(pattern) == file.base
}

// grepPattern is what the first grep of a command line looks for, or "".
func grepPattern(line string) string {
	commands, _ := shell.Commands(line)
	for _, words := range commands {
		at := slices.IndexFunc(words, func(word string) bool { return txt.Listed(grepPrograms, word) })
		if at < 0 {
			continue
		}
		flags := ""
		for i := at + 1; i < len(words); i++ {
			switch word := words[i]; {
			case txt.Listed("-A -B -C -m -g -t --glob --type --include --exclude --exclude-dir", word):
				i++
			case strings.HasPrefix(word, "--"):
			case strings.HasPrefix(word, "-"):
				flags += word
			default:
				return goPattern(word, flags, words[at] == "grep")
			}
		}
	}
	return ""
}

func goPattern(pattern, flags string, basic bool) string {
	if strings.Contains(flags, "F") {
		pattern = regexp.QuoteMeta(pattern)
	} else if basic && !strings.ContainsAny(flags, "EP") {
		pattern = strings.NewReplacer(`\|`, "|", `\(`, "(", `\)`, ")", `\+`, "+", "|", `\|`, "(", `\(`, ")", `\)`, "+", `\+`).Replace(pattern)
	}
	if strings.Contains(flags, "i") {
		pattern = "(?i)" + pattern
	}
	return pattern
}

// hits lists the lines that a search found. When its output gives no line numbers, as a list of
// files does not, they are the lines that match its pattern.
func (d *document) hits(file target, g grep) (lines []excerpt.Span) {
	if g.pattern == "" {
		return nil
	}
	add := func(n int) { lines = append(lines, excerpt.Span{First: n, Last: n}) }
	numbered := false
	for line := range strings.Lines(g.output) {
		if _, rest, ok := strings.Cut(line, file.base+"-"); ok && startsWithDigit(rest) { // a line of context
			numbered = true
		}
		if name, rest, ok := strings.Cut(line, file.base+":"); ok && file.matches(name+file.base) {
			line = rest
		} else if !g.ofFile {
			continue
		}
		if n, rest := number(line); n > 0 && n <= len(d.lines) && strings.HasPrefix(rest, ":") {
			add(n)
		}
	}
	if numbered || len(lines) > 0 {
		return lines
	}
	if pattern, err := regexp.Compile(g.pattern); err == nil {
		for n := 1; n <= len(d.lines); n++ {
			if pattern.MatchString(txt.Prefix(d.line(n), maxLineChars)) {
				add(n)
			}
		}
	}
	return lines
}
