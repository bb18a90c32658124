package scout

import "strings"

// A termKind is a way in which two texts can share words.
type termKind int

const (
	identifier termKind = iota // a name from code, spelt exactly
	stem                       // one word, or one part of a name, in any case and number
	phrase                     // three words in a row, as in quoted code or a message
	termKinds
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
	weights [][voices]float32 // for each term, the most weight with which each voice used it
}

func (t *termTable) find(x term) (int32, bool) {
	if t.filter[x>>20]&(1<<(x>>14&63)) == 0 {
		return 0, false
	}
	i, ok := t.index[x]
	return i, ok
}

// add notes the terms of text. In prose, a word is an identifier only if it is quoted or spelt like one.
func (t *termTable) add(text string, v voice, weight float32, code bool) {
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
			t.weights = append(t.weights, [voices]float32{})
		}
		t.weights[i][v] = max(t.weights[i][v], weight)
	})
}

// scanTerms visits the terms of text.
func scanTerms(text string, code bool, visit func(term)) {
	var before [2]uint32 // the two words before this one
	quoted := false
	for at := 0; at < len(text); at++ {
		if !isWordByte(text[at]) {
			quoted = quoted != (text[at] == '`')
			continue
		}
		first := at
		for at < len(text) && isWordByte(text[at]) {
			at++
		}
		word := text[first:at]
		hash := hashOf(word, 0)
		parts := scanStems(word, visit)
		if len(word) > 2 && (code || quoted || parts > 1 || strings.HasPrefix(text[at:], "(")) {
			visit(newTerm(hash, identifier))
		}
		if before[0] != 0 {
			visit(newTerm(((before[0]*31+before[1])*31+hash)*golden, phrase))
		}
		before = [2]uint32{before[1], hash}
		at--
	}
}

// scanStems visits the parts of parseHTTPHeader or max_line_count, and counts them.
func scanStems(word string, visit func(term)) (parts int) {
	for first, at := 0, 1; at <= len(word); at++ {
		if at < len(word) && !startsPart(word, at) {
			continue
		}
		if part := stemOf(strings.TrimLeft(word[first:at], "_")); len(part) > 2 {
			visit(newTerm(hashOf(part, 0x20), stem))
		}
		first = at
		parts++
	}
	return parts
}

func startsPart(word string, at int) bool {
	return word[at] == '_' || isUpper(word[at]) && (!isUpper(word[at-1]) || at+1 < len(word) && word[at+1] >= 'a')
}

// stemOf makes "retry", "retries" and "retrying" the same, and "parse", "parsed" and "parser".
func stemOf(word string) string {
	const minStem, maxStem = 3, 7
	for _, ending := range [...]string{"s", "ing", "ed", "er", "e", "i", "y"} {
		if n := len(word) - len(ending); n >= minStem && word[len(word)-1] == ending[len(ending)-1] && word[n:] == ending {
			word = word[:n]
		}
	}
	if word != "" && word[0] < 0x80 {
		word = word[:min(len(word), maxStem)]
	}
	return word
}

const golden = 0x9e3779b1

// hashOf is FNV-1a over the bytes of word with the fold bits set, mixed so that its high bits vary.
func hashOf(word string, fold byte) uint32 {
	hash := uint32(2166136261)
	for i := range len(word) {
		hash = (hash ^ uint32(word[i]|fold)) * 16777619
	}
	return (hash ^ hash>>15) * golden
}

func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }
func isLetter(c byte) bool {
	return (c|0x20)-'a' < 26 || c >= 0xc3 && c != 0xe2 && c != 0xe3 && c != 0xef
}
func isUpper(c byte) bool { return c-'A' < 26 }
func isDigit(c byte) bool { return c-'0' < 10 }
