package view

import (
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// A query is a question, split into what must be found as written and what only guides the search.
type query struct {
	symbols []string // names from code, and quoted text
	words   []string
}

// questionWords are the words of a question that say nothing about where its answer is.
const questionWords = " a about all an and any are as at be been by call called caller callers calls can class code constant declaration " +
	"declared def define defined defines definition do does done exist exists file files find for from func function functions happen happens " +
	"has have how i if implement implementation implemented implements in into is it its line lines list locate located logic me method methods " +
	"my named of on or our please show signature struct symbol tell that the their there these this to type usage usages use used uses " +
	"variable was we what when where which who why with work works you "

func parseQuery(text string) query {
	var q query
	var plain []string
	for text != "" {
		word, quoted := "", false
		word, quoted, text = nextQueryWord(text)
		switch {
		case word == "" || !quoted && (target{}).namesFile(word):
		case quoted || looksLikeCode(word) || len(plain) > 0 && len(word) > 1 && txt.IsUpper(word[0]) && !isQuestionWord(word):
			q.symbols = append(q.symbols, word)
		default:
			if plain = append(plain, word); !isQuestionWord(word) {
				q.words = append(q.words, word)
			}
		}
	}
	if len(q.symbols) == 0 && len(q.words) == 0 { // such as "find" or "where is list"
		q.words = plain[max(0, len(plain)-1):]
	}
	if len(q.symbols) == 0 && len(q.words) == 1 {
		q.symbols, q.words = q.words, nil
	}
	slices.Sort(q.symbols)
	q.symbols = slices.Compact(q.symbols)
	return q
}

// nextQueryWord splits off a word without its punctuation, or what is between two quotes.
func nextQueryWord(text string) (word string, quoted bool, rest string) {
	if text = strings.TrimLeft(text, " \t\r\n(,"); txt.HasAnyPrefix(text, "`", `"`, "'") {
		if inner, rest, ok := strings.Cut(text[1:], text[:1]); ok {
			return strings.TrimSuffix(strings.TrimSpace(inner), "()"), true, rest
		}
	}
	end := strings.IndexAny(text, " \t\r\n(,")
	if end < 0 {
		end = len(text)
	}
	word = strings.TrimSuffix(strings.Trim(text[:end], "?!.:;)\"'`*"), "'s")
	return word, strings.HasPrefix(text[end:], "(") && word != "", text[end:]
}

func isQuestionWord(word string) bool {
	return strings.Contains(questionWords, " "+strings.ToLower(word)+" ")
}

func looksLikeCode(word string) bool {
	if strings.ContainsAny(word, "_.$#") || strings.Contains(word, "::") {
		return word != "e.g" && word != "i.e"
	}
	for i := 1; i < len(word); i++ {
		if txt.IsUpper(word[i]) {
			return true
		}
	}
	return false
}

// namesFile is true of db.go and db.go:12.
func (t target) namesFile(word string) bool {
	name, _, _ := strings.Cut(word, ":")
	t.base = "-"
	return t.isFileName(name)
}

// partsOf splits a qualified name, such as DB.Open or Vec::new, whose parts are seldom side by side
// where it is declared. Any other text is one part.
func partsOf(symbol string) []string {
	parts := strings.FieldsFunc(symbol, func(r rune) bool { return r == '.' || r == ':' || r == '#' })
	if len(parts) == 0 || strings.ContainsAny(symbol, " /") {
		return []string{symbol}
	}
	return parts
}
