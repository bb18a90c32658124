package view

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/shell"
	"github.com/spillway-hook/spillway/internal/txt"
)

// notice is the few lines that stand for a lock, minified or generated file, or "" for any other.
func (d *document) notice(head excerpt.Span) string {
	var what, search string
	switch outline.Classify(d.path, d.source) {
	case outline.Lock:
		what = "a lock file; change it with its package manager, not by hand"
		search = "Find a package with: grep -n -A5 'NAME' "
	case outline.Minified:
		what = "minified; look for its source instead"
		search = "Its lines are long, so print only around a match: grep -noE '.{0,80}TEXT.{0,80}' "
	case outline.Generated:
		what = "generated; change its source and generate it again, since edits here are lost"
		search = "Find a name with: grep -n 'NAME' "
	default:
		return ""
	}
	var out page
	out.say(excerpt.Header + " " + d.title() + " (" + txt.Plural(len(d.lines), "line") + ", " + txt.Plural(len(d.source), "byte") + ") is " + what + ".")
	out.say(excerpt.Header + " " + search + shellWord(d.path))
	out.say(excerpt.Header + " " + d.waysToRead())
	if rest := (excerpt.Span{First: head.Last + 1, Last: len(d.lines)}); rest.Len() > 0 {
		out.say(excerpt.Gap(rest))
	}
	return out.String()
}

// shellWord quotes a path so that the command it is in can be pasted.
func shellWord(path string) string {
	if path = txt.Printable(path); strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return strings.ReplaceAll(shell.Quote(path), "\n", `'$'\n''`)
}
