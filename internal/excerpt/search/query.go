package search

import (
	"path"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/txt"
)

// A query is a question, taken apart. Its terms are numbered: the literals, and then the words.
type query struct {
	text     string
	literals []literal
	symbols  []symbol
	words    vocabulary
	plain    []string // the words that are no part of a symbol

	aboutTests bool
	aboutUses  bool // it asks who uses a symbol, so the declaration does not lead
}

// A literal is text that is looked for as it is written, in any case and even inside a longer word.
type literal struct{ text, lower string }

// A symbol is a name or quoted text. DB.Open has two literals, which are seldom side by side where
// it is declared.
type symbol struct {
	text     string
	literals terms
	name     int  // the last of them
	certain  bool // it cannot be a plain word
}

const (
	maxLiterals = 24
	// fillers say nothing about code.
	fillers = "a about also an and any are as at be been but by can could did do does doesn don for from had has have how i if in into is " +
		"it its me my of on or our please s should so t than that the their them then there these they this those to was we were what " +
		"when where whether which while who why will with would you"
	// askingWords say what kind of answer is wanted, in a question that has little else.
	askingWords = "all class code constant declaration declared def define defined defines definition done exist exists file files find func " +
		"function functions happen happens implement implementation implemented implements line lines list locate located logic method " +
		"methods named show signature struct symbol tell type variable work works " + useWords
	useWords  = "call called caller callers calls usage usages use used uses"
	testWords = "test tests tested testing spec specs"
)

// A token is a word of a question, or what is between two quotes.
type token struct {
	text    string
	code    bool
	capital bool // it has a capital that no start of a sentence explains
}

func parseQuery(text string) *query {
	q := &query{text: text}
	all := without(tokens(text), fillers)
	subjects := without(all, askingWords)
	for _, t := range all {
		q.aboutTests = q.aboutTests || isTestName(t.text) || txt.Listed(testWords, strings.ToLower(t.text))
		q.aboutUses = q.aboutUses || len(all) > 1 && txt.Listed(useWords, t.text)
	}
	// "Tests whether a path is safe" uses the word as a verb.
	q.aboutTests = q.aboutTests && !txt.HasAnyPrefix(lower(text), "test if ", "tests if ", "test whether ", "tests whether ")
	if len(subjects) == 1 && (len(all) == 1 || !q.aboutUses || subjects[0].code || subjects[0].capital) ||
		!slices.ContainsFunc(subjects, func(t token) bool { return !t.code }) {
		all = subjects
	}
	for _, t := range all {
		// Scripts that put no spaces between words can only be matched as written.
		unspaced := strings.ContainsFunc(t.text, func(r rune) bool { return r >= 0x3000 })
		if len(all) == 1 || t.code || t.capital || unspaced {
			q.addSymbol(t.text, t.code || t.capital && len(all) == 1)
		}
		if !t.code && len(all) > 1 && !isFileName(t.text) && !txt.Listed(askingWords, t.text) {
			q.plain = append(q.plain, t.text)
		}
	}
	q.words.first = len(q.literals)
	for _, t := range all {
		if isFileName(t.text) {
			t.text = strings.TrimSuffix(t.text, path.Ext(t.text))
		}
		q.words.add(t.text)
	}
	return q
}

// without drops the plain tokens that are listed, but never the last token.
func without(all []token, list string) []token {
	kept := slices.DeleteFunc(slices.Clone(all), func(t token) bool { return !t.code && txt.Listed(list, strings.ToLower(t.text)) })
	if len(kept) == 0 {
		return all[max(0, len(all)-1):]
	}
	return kept
}

func (q *query) addSymbol(text string, certain bool) {
	parts := strings.FieldsFunc(text, func(r rune) bool { return r == '.' || r == ':' || r == '#' })
	if len(parts) == 0 || strings.ContainsAny(text, " /") {
		parts = []string{text}
	}
	if len(q.literals)+len(parts) > maxLiterals || slices.ContainsFunc(q.symbols, func(s symbol) bool { return s.text == text }) {
		return
	}
	s := symbol{text: text, certain: certain}
	for _, part := range parts {
		s.name = len(q.literals)
		s.literals.add(s.name)
		q.literals = append(q.literals, literal{part, lower(part)})
	}
	q.symbols = append(q.symbols, s)
}

// isLookup is true of a question that names symbols and says next to nothing else.
func (q *query) isLookup() bool { return len(q.symbols) > 0 && len(q.plain) <= 1 }

func (q *query) onlyNames() bool {
	return len(q.symbols) > 0 && len(q.plain) == 0 && !slices.ContainsFunc(q.symbols, func(s symbol) bool { return !s.certain })
}

func (q *query) size() int { return len(q.literals) + len(q.words.stems) }

func tokens(text string) (all []token) {
	const gaps = " \t\r\n(,=[]<>{}"
	for starts := true; ; {
		if text = strings.TrimLeft(text, gaps); text == "" {
			return all
		}
		if txt.HasAnyPrefix(text, "`", `"`, "'") {
			if inner, rest, closed := strings.Cut(text[1:], text[:1]); closed {
				if inner = strings.TrimSuffix(strings.TrimSpace(inner), "()"); inner != "" {
					all = append(all, token{text: inner, code: true})
				}
				text, starts = rest, false
				continue
			}
		}
		end := strings.IndexAny(text+" ", gaps)
		raw, rest := text[:end], text[end:]
		if word := strings.TrimSuffix(strings.Trim(raw, "?!.:;)\"'`*"), "'s"); word != "" {
			called := strings.HasPrefix(rest, "(") && !strings.HasPrefix(rest, "(s)")
			capital := len(word) > 1 && txt.IsUpper(word[0]) && (!starts || rest == "")
			all = append(all, token{word, called || looksLikeCode(word), capital})
		}
		text, starts = rest, strings.ContainsAny(raw[end-1:], ".?!:")
	}
}

// looksLikeCode is true of max_size, DB.Open and parseURL, but not of URLs, e.g, v1.2 or db.go.
func looksLikeCode(word string) bool {
	if isFileName(word) || txt.Listed("e.g i.e", word) || strings.Trim(word, "v#$.0123456789") == "" {
		return false
	}
	if strings.ContainsAny(word, "_.$") || strings.Contains(word, "::") || strings.Contains(strings.Trim(word, "#"), "#") {
		return true
	}
	parts := 0
	eachPart(strings.TrimSuffix(word, "s"), func(int, int) { parts++ })
	return parts > 1 && !strings.ContainsAny(word, "-/'’") && word != strings.ToLower(word) && word != strings.ToUpper(word)
}

// isFileName is true of db.go and db.go:12.
func isFileName(word string) bool {
	name, _, _ := strings.Cut(word, ":")
	ext := path.Ext(name)
	class := outline.Classify("x"+ext, nil)
	return ext == strings.ToLower(ext) && (class == outline.Code || class == outline.Data || class == outline.Prose)
}
