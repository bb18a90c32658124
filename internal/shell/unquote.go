package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// FirstWord unquotes the word that text starts with.
func FirstWord(text string) (word, rest string) {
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

// Quote makes text one word in any POSIX shell.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
