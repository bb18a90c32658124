package draft

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	lossCheck = "the check for lost content"
	// lossAdvice is for the caller, who writes the spec.
	lossAdvice = `If that is meant to go, say "remove NAME" in the spec, or "replace the whole file".`
)

var (
	// removal has what a verb asks to be taken out as its first group: the rest of its phrase.
	removal = txt.Pattern(`(?i)\b(?:remove|delete|drop|rename|replace|inline|merge)\b(.*?)` +
		`(?:\b(?:to|with|by|from|in|into|of|but|not|except|keep\w*|leav\w+|add|use|using|so)(?:\s|$)|[.;](?:\s|$)|$)`)
	afresh    = txt.Pattern(`(?i)\b(replace|overwrite|discard) the (whole|entire) file\b|\bfile from scratch\b`)
	forbidden = txt.Pattern(`(?i)\b(?:not|never|don['’]t|without)\b[^.;\n]*`)
	// qualifier is the owner in Store.get, which is not itself asked to go.
	qualifier = txt.Pattern(`\w+(?:\.|::|#|'s )(\w)`)
	word      = txt.Pattern(`[\pL\d_$]+`)
)

// loss fails a draft that leaves out what the target holds, unless the task asks for that.
func (g *gates) loss(context.Context) error {
	spec := forbidden().ReplaceAllString(g.task.Spec, "")
	if afresh().MatchString(spec) {
		return nil
	}
	unwanted := slices.Concat(g.task.Contract.ForbiddenSymbols, g.task.Contract.ForbiddenFields)
	phrases := removal().FindAllStringSubmatch(strings.ReplaceAll(spec, "\n", " "), -1)
	for _, match := range phrases {
		unwanted = append(unwanted, match[1])
	}
	removals := qualifier().ReplaceAllString(strings.Join(unwanted, " "), "$1")

	var free []excerpt.Span // the lines that the task lets the model rewrite
	var lost []string
	kept := outline.File(g.name, []byte(g.code))
	declared := map[string]bool{}
	for _, d := range kept.Decls {
		for _, name := range namesOf(d) {
			declared[name] = true
		}
	}
	var enclosed excerpt.Span // the last declaration whose insides are its own affair
	for _, d := range outline.File(g.name, []byte(g.target.text)).Decls {
		if d.Depth > 0 && d.Span.Last <= enclosed.Last {
			continue
		}
		asked := names(removals, d.Name) || d.IsFunc() && names(removals, d.Owner)
		if asked || d.IsFunc() {
			enclosed = d.Span
		}
		if asked || d.IsFunc() && (g.task.Spec == "" || names(g.task.Spec, d.Name)) {
			free = append(free, d.Span)
		}
		for _, name := range namesOf(d) {
			// An outline lists a key only where its value is long.
			if kept.Balanced && !asked && !declared[name] && !names(removals, name) && (d.Kind != outline.KindKey || !names(g.code, name)) {
				lost = append(lost, name)
			}
		}
	}
	if len(lost) > 0 {
		g.fail(lossCheck, "these are gone, and must be kept: "+ends(strings.Join(lost, ", "), 600))
		return nil
	}

	// Lines cover what an outline does not: other languages, broken files, statements and prose.
	total := countLines(g.target.text)
	most := min(max(total/4, 2), 10)
	if len(phrases) > 0 {
		most = max(most, total/2)
	}
	if lines := lostLines(g.target.text, g.code+"\n"+g.task.Spec, free); len(lines) > most {
		g.fail(lossCheck, fmt.Sprintf("%d lines are gone, and must be kept, starting with: %s", len(lines), txt.OneLine(lines[0], 100)))
	}
	return nil
}

// namesOf gives the names that a declaration introduces. A statement or a list's item has none.
func namesOf(d outline.Decl) []string {
	switch {
	case d.Name == "" || d.Kind == outline.KindStatement || d.Kind == outline.KindKey && strings.ContainsAny(d.Name[:1], "[-"):
		return nil
	case d.Kind == outline.KindVariable:
		return strings.Split(d.Name, ", ")
	case d.Owner != "":
		return []string{d.Owner + "." + d.Name}
	}
	return []string{d.Name}
}

// names reports whether a text holds a name, and not just as part of a longer one.
func names(text, name string) bool {
	return name != "" && source{blanked: []byte(text)}.word(name) > 0
}

// lostLines lists the lines of a text, but for the free ones, with a word that is nowhere in its
// successor. A line that was only moved or laid out anew is not among them.
func lostLines(text, successor string, free []excerpt.Span) []string {
	words := map[string]bool{}
	for _, w := range word().FindAllString(successor, -1) {
		words[w] = true
	}
	var lost []string
	for i, line := range strings.Split(text, "\n") {
		if slices.ContainsFunc(word().FindAllString(line, -1), func(w string) bool { return !words[w] }) &&
			!excerpt.Covers(free, excerpt.Span{First: i + 1, Last: i + 1}) {
			lost = append(lost, strings.TrimSpace(line))
		}
	}
	return lost
}
