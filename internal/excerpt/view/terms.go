package view

import (
	"strings"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/txt"
)

// A termKind is a way in which two texts can share words.
type termKind int

const (
	identifier termKind = iota // a name from code, spelt exactly
	stem                       // one word, or one part of a name, in any case and number
	phrase                     // three words in a row, as in quoted code or a message
)

// A term is the hash of some words. Its two lowest bits are its kind.
type term uint32

func newTerm(hash uint32, kind termKind) term { return term(hash&^3 | uint32(kind)) }

func nameTerm(name string) term { return newTerm(hashOf(name, 0), identifier) }

func (t term) kind() termKind { return termKind(t & 3) }

// A termTable holds the terms of the cues. A file has tens of thousands of terms to look up, and
// few are there, so a bit filter stands before the map.
type termTable struct {
	filter  [1 << 12]uint64
	index   map[term]int32
	terms   []term
	weights [][cueSources]float32 // for each term, the most weight with which each cueSource used it
}

func (t *termTable) find(x term) (int32, bool) {
	if t.filter[x>>20]&(1<<(x>>14&63)) == 0 {
		return 0, false
	}
	i, ok := t.index[x]
	return i, ok
}

func (t *termTable) has(x term) bool {
	_, ok := t.find(x)
	return ok
}

// add notes the terms of text. In prose, a word is an identifier only if it is quoted or spelt like one.
func (t *termTable) add(text string, v cueSource, weight float32, code bool) {
	if t.index == nil {
		t.index = make(map[term]int32, 1<<10)
	}
	scanTerms(text, code, func(x term) {
		i, ok := t.find(x)
		if !ok {
			i = int32(len(t.terms))
			t.filter[x>>20] |= 1 << (x >> 14 & 63)
			t.index[x] = i
			t.terms = append(t.terms, x)
			t.weights = append(t.weights, [cueSources]float32{})
		}
		t.weights[i][v] = max(t.weights[i][v], weight)
	})
}

// scanTerms visits the terms of text.
func scanTerms(text string, code bool, visit func(term)) {
	var before [2]uint32 // the two words before this one
	quoted := false
	for at := 0; at < len(text); at++ {
		end, compound := wordEnd(text, at)
		if end == at {
			quoted = quoted != (text[at] == '`')
			continue
		}
		word := text[at:end]
		hash := hashOf(word, 0)
		if len(word) >= minWord {
			if compound {
				compound = scanStems(word, visit) > 1
			} else {
				visit(stemTerm(word))
			}
			if code || quoted || compound || txt.IsDigit(word[len(word)-1]) && !txt.IsDigit(word[0]) || strings.HasPrefix(text[end:], "(") {
				visit(newTerm(hash, identifier))
			}
		}
		if before[0] != 0 {
			visit(newTerm(((before[0]*31+before[1])*31+hash)*golden, phrase))
		}
		before = [2]uint32{before[1], hash}
		at = end - 1
	}
}

// scanStems visits the parts of parseHTTPHeader or max_line_count, and counts them.
func scanStems(word string, visit func(term)) (parts int) {
	for first, at := 0, 1; at <= len(word); at++ {
		if at < len(word) && !startsPart(word, at) {
			continue
		}
		if part := strings.TrimPrefix(word[first:at], "_"); len(part) >= minWord {
			visit(stemTerm(part))
		}
		first = at
		parts++
	}
	return parts
}

func startsPart(word string, at int) bool {
	return word[at] == '_' || txt.IsUpper(word[at]) && (!txt.IsUpper(word[at-1]) || at+1 < len(word) && word[at+1] >= 'a')
}

// stemOf makes "retry", "retries" and "retrying" the same, and "parse", "parsed" and "parser".
func stemOf(word string) string {
	const maxStem = 7
	n := len(word)
	if n > minWord && word[n-1] == 's' {
		n--
	}
	if n >= minWord+3 && word[n-3:n] == "ing" {
		n -= 3
	} else if n >= minWord+2 && (word[n-2:n] == "ed" || word[n-2:n] == "er") {
		n -= 2
	}
	for n > minWord && (word[n-1] == 'e' || word[n-1] == 'i' || word[n-1] == 'y') {
		n--
	}
	if n > maxStem && word[0] < utf8.RuneSelf && word[maxStem] < utf8.RuneSelf {
		n = maxStem
	}
	return word[:n]
}

func stemTerm(word string) term { return newTerm(hashOf(stemOf(word), lowerCase), stem) }

const (
	minWord   = 3    // bytes; shorter words count only in phrases
	lowerCase = 0x20 // the bit that makes an ASCII letter small
	golden    = 0x9e3779b1
)

// hashOf is FNV-1a over the bytes of word with the fold bits set, mixed so that its high bits vary.
func hashOf(word string, fold byte) uint32 {
	hash := uint32(2166136261)
	for i := range len(word) {
		hash = (hash ^ uint32(word[i]|fold)) * 16777619
	}
	return (hash ^ hash>>15) * golden
}

// wordEnd returns where the word that goes on at text[at] ends, and whether it may have several
// parts. Accented, Greek and Cyrillic letters take two bytes; longer characters are mostly
// punctuation, or scripts with no spaces, which would swallow a name that they touch.
func wordEnd(text string, at int) (end int, compound bool) {
	for first := at; at < len(text); at++ {
		switch c := text[at]; {
		case c-'a' < 26 || txt.IsDigit(c):
		case txt.IsUpper(c) || c == '_':
			compound = compound || at > first
		case c >= 0xc3 && c < 0xe0 && at+1 < len(text):
			at++
		default:
			return at, compound
		}
	}
	return at, compound
}

func isWordByte(c byte) bool { return txt.IsLetter(c) || txt.IsDigit(c) || c == '_' }
