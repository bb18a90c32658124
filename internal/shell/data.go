package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/spillway-hook/spillway/internal/txt"
)

// Searches reports whether a line names a program that searches files.
func Searches(line string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(line), func(r rune) bool { return strings.ContainsRune(" \t\n;&|(", r) }) {
		if txt.Listed("grep egrep fgrep zgrep ugrep rg ag ack select-string sls", program(word)) {
			return true
		}
	}
	return false
}

// CatFile returns the file that a line prints, as the line spells it, if the line does nothing else
// and adds nothing. Otherwise it returns "".
func CatFile(line string) string {
	file, err := parse(line)
	if err != nil || len(file.Stmts) != 1 || len(file.Stmts[0].Redirs) > 0 {
		return ""
	}
	call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok {
		return ""
	}
	words := asPOSIX(wordTexts(call.Args))
	if len(words) != 2 || program(words[0]) != "cat" || isFlag(words[1]) || strings.ContainsAny(words[1], "$*?[{,") {
		return ""
	}
	return words[1]
}
