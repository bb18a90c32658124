package search

import (
	"iter"
	"math/bits"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// terms is a set of a query's terms.
type terms uint64

const maxTerms = 64

func (s *terms) add(t int)     { *s |= 1 << t }
func (s terms) has(t int) bool { return s&(1<<t) != 0 }
func (s terms) count() int     { return bits.OnesCount64(uint64(s)) }

func (s terms) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := s; rest != 0 && yield(bits.TrailingZeros64(uint64(rest))); {
			rest &= rest - 1
		}
	}
}

// A vocabulary finds the words of a query in code, however they are inflected, joined or shortened.
type vocabulary struct {
	first  int // the number of its first term
	stems  []string
	forms  map[string]form
	starts [1 << 15]bool // by startOf; spares nearly every word of a file the map
}

// A form is the stem of one way to write a term.
type form struct {
	term   int
	weight float64
}

// contractions are the usual short forms that are not just the start of their word.
const contractions = "cmd:command msg:message ctx:context cfg:config cfg:configuration pkg:package src:source dst:destination " +
	"fmt:format ptr:pointer idx:index tmp:temporary fn:function db:database hdr:header cnt:count cmp:compare mgr:manager " +
	"srv:server svc:service tx:transaction txn:transaction btn:button img:image pwd:password dir:folder"

func (v *vocabulary) add(text string) {
	const shortest, shortened = 3, 0.4
	eachPart(text, func(start, end int) {
		word := lower(text[start:end])
		stem := stemOf(word)
		term := v.first + len(v.stems)
		isFiller := len(word) < len(text) && txt.Listed(fillers, word) // such as the end of dependsOn
		if len(word) < 2 || isFiller || term == maxTerms || slices.Contains(v.stems, stem) {
			return
		}
		v.stems = append(v.stems, stem)
		v.addForm(word, form{term, 1})
		for n := shortest; n < len(stem); n++ {
			v.addForm(word[:n], form{term, shortened})
		}
		for pair := range strings.FieldsSeq(contractions) {
			if short, long, _ := strings.Cut(pair, ":"); stemOf(long) == stem {
				v.addForm(short, form{term, shortened})
			}
		}
	})
}

func (v *vocabulary) addForm(word string, f form) {
	if v.forms == nil {
		v.forms = map[string]form{}
	}
	if stem := stemOf(word); f.weight > v.forms[stem].weight && (f.weight == 1 || !txt.Listed(fillers, word)) {
		v.forms[stem], v.starts[startOf(stem)] = f, true
	}
}

// scan visits each form in text, and returns the number of words there.
func (v *vocabulary) scan(text string, visit func(at int, f form)) (words int) {
	eachPart(text, func(start, end int) {
		words++
		if word := text[start:end]; len(word) > 1 && v.starts[startOf(word)] {
			if f, ok := v.forms[stemOf(lower(word))]; ok {
				visit(start, f)
			}
		}
	})
	return words
}

// startOf packs the first three letters of a word that has two or more.
func startOf(word string) int {
	start := int(word[0]&31)<<10 | int(word[1]&31)<<5
	if len(word) > 2 {
		start |= int(word[2] & 31)
	}
	return start
}

// eachPart visits the words of text, and the parts of names such as parseHTTPHeader and max_size.
func eachPart(text string, visit func(start, end int)) {
	for at := 0; at < len(text); {
		start := at
		if c := text[at]; !txt.IsLetter(c) && !startsLetter(c) {
			at++
			continue
		}
		for at < len(text) && txt.IsUpper(text[at]) {
			at++
		}
		if at-start > 1 && at+1 < len(text) && isSmall(text[at]) && isSmall(text[at+1]) {
			at-- // the last capital starts the next part
		} else {
			for at < len(text) && isSmall(text[at]) {
				at++
			}
		}
		visit(start, at)
	}
}

// startsLetter is true of the first byte of an accented, Greek or Cyrillic letter. Longer characters
// are mostly punctuation, or scripts with no spaces, which would swallow a name that they touch.
func startsLetter(c byte) bool { return c >= 0xc3 && c < 0xe0 }

func isSmall(c byte) bool { return c-'a' < 26 || c >= 0x80 && c < 0xe0 && c != 0xc2 }

// lower changes only A to Z, so that offsets hold.
func lower(text string) string {
	var out []byte
	for i := range len(text) {
		if txt.IsUpper(text[i]) {
			if out == nil {
				out = []byte(text)
			}
			out[i] |= 0x20
		}
	}
	if out == nil {
		return text
	}
	return string(out)
}

// stemOf makes "retry" and "retries" the same, and "validate", "validated" and "validation".
// The stem is always the start of the word.
func stemOf(word string) string {
	const shortest = 3
	cut := func(keep int, endings ...string) bool {
		for _, ending := range endings {
			if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) >= keep {
				word = stem
				return true
			}
		}
		return false
	}
	if !strings.HasSuffix(word, "ss") {
		cut(shortest, "s")
	}
	if word != "string" && !cut(shortest, "ing", "ed") {
		cut(shortest+1, "ion", "er", "or", "ly", "ment", "able")
	}
	cut(shortest, "ie", "e", "i", "y")
	cut(shortest+2, "izat", "isat", "iz", "at")
	if n := len(word); n > shortest && word[n-1] == word[n-2] {
		return word[:n-1]
	}
	return word
}

// eachIndex visits the offsets of part in text.
func eachIndex(text, part string, visit func(at int)) {
	for at := 0; ; at += len(part) {
		i := strings.Index(text[at:], part)
		if i < 0 {
			return
		}
		at += i
		visit(at)
	}
}

// isWordAt reports whether text has word at an offset, in the same case and not inside a longer name.
func isWordAt(text string, at int, word string) bool {
	inName := func(i int) bool {
		return i >= 0 && i < len(text) && (txt.IsLetter(text[i]) || txt.IsDigit(text[i]) || text[i] == '_')
	}
	return strings.HasPrefix(text[at:], word) && !inName(at-1) && !inName(at+len(word))
}
