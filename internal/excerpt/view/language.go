package view

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/txt"
)

// Small words of English, and of other languages that are written in ASCII letters.
const (
	englishWords = "the to of and is are it this that for with on not be do does please can you we what why how when should " +
		"fix add remove make change update from at but by into if all"
	foreignWords = "el la los las del que por para una este esta archivo le les des du une est dans ce cette fichier pourquoi et " +
		"der die das und ist nicht ein eine bitte datei diese mir von um uma arquivo il di che questo het een niet dit bestand " +
		"yang dan ini tolong bu ve bir dosya nie ten plik och att den det denna"
)

// isForeign reports whether the start of a prompt is in a language other than English.
func isForeign(prompt string) bool {
	const sentenceWords = 8 // English seldom goes on for so long without a small word
	english, foreign, plain := 0, 0, 0
	for word := range strings.FieldsSeq(txt.Prefix(prompt, openingChars)) {
		word = strings.ToLower(strings.Trim(word, ".,:;?!"))
		switch {
		case txt.Listed(englishWords, word):
			english++
		case txt.Listed(foreignWords, word), strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }):
			foreign++
		case !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }):
			plain++
		}
	}
	return foreign > english || english == 0 && plain >= sentenceWords
}

// pointedAtBy reports whether a prompt gives a line of the file, or a name that is in it.
func (d *document) pointedAtBy(prompt string) bool {
	c := readCues(d.path, []conversation.Step{{Kind: conversation.Prompt, Text: prompt}})
	if len(c.places) > 0 || len(d.named(c.file, prompt)) > 0 {
		return true
	}
	var table termTable
	table.add(strings.ReplaceAll(prompt, c.file.base, " "), fromUser, 1, false)
	inPiece, _ := d.findTerms(&table)
	return slices.ContainsFunc(slices.Concat(inPiece...), func(t int32) bool { return table.terms[t].kind() != stem })
}
