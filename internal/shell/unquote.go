package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Evaluated returns the command inside the script that Claude Code gives its shell, which is
//
//	<preamble> && eval '<command>' [< /dev/null] && pwd -P >| <file>
//
// The preamble holds other programs' text and need not parse, so only what follows is read.
func Evaluated(script string) (command string, ok bool) {
	for found := true; found; {
		_, script, found = strings.Cut(script, "&& eval ")
		word, rest := firstWord(script)
		rest = strings.TrimPrefix(strings.TrimPrefix(rest, " < /dev/null"), ` \< /dev/null`)
		if strings.HasPrefix(rest, " && pwd -P") {
			return word, true
		}
	}
	return "", false
}

// firstWord unquotes the word that text starts with.
func firstWord(text string) (word, rest string) {
	for w, err := range syntax.NewParser().WordsSeq(strings.NewReader(text)) {
		if err != nil {
			break
		}
		return unquoted(w.Parts), text[min(int(w.End().Offset()), len(text)):]
	}
	return "", ""
}

func unquoted(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(unquoted(part.Parts))
		case *syntax.Lit:
			for i := 0; i < len(part.Value); i++ {
				if part.Value[i] == '\\' && i+1 < len(part.Value) {
					i++
				}
				text.WriteByte(part.Value[i])
			}
		}
	}
	return text.String()
}
