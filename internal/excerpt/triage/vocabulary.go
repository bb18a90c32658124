package triage

import (
	"strings"
	"sync"

	"github.com/spillway-hook/spillway/internal/txt"
)

// A sense is what a word may mean in a log.
type sense uint32

const (
	errorWord    sense = 1 << iota // labels an error
	fatalWord                      // labels one that ends the program
	warnWord                       // labels a warning
	noteWord                       // labels a remark on the message before
	infoWord                       // is a low log level
	failWord                       // is a failing verdict
	passWord                       // is a passing verdict
	troubleWord                    // hints that something went wrong
	phraseWord                     // is the second of two words that state an error
	crashWord                      // says that a process died
	seriousWord                    // marks a warning of a real defect
	compareWord                    // introduces an expected or an actual value
	countedWord                    // follows a number in a summary
	counterWord                    // may also come before it
	progressWord                   // starts a line about work under way
	tableWord                      // introduces a table of figures
	unitWord                       // is a unit of time
	lineWord                       // comes before a line number
	textField                      // is the field of a JSON event that holds its text
	verdictField                   // is the field that holds its kind or outcome
)

func (s sense) level() level {
	switch {
	case s&errorWord != 0:
		return errorLevel
	case s&warnWord != 0:
		return warnLevel
	case s&infoWord != 0:
		return infoLevel
	}
	return noLevel
}

// A vocabulary is the tables in rows.go and words.go, indexed.
type vocabulary struct {
	words [2048]struct {
		hash  uint32
		sense sense
	}
	byFirst, byLast [256][]*row
	prefixes        [256][]*prefix
}

var loadVocabulary = sync.OnceValue(func() *vocabulary {
	v := new(vocabulary)
	for _, list := range words {
		for word := range strings.FieldsSeq(list.words) {
			v.define(foldedHash(word), list.sense)
		}
	}
	for _, phrase := range errorPhrases {
		first, second, _ := strings.Cut(phrase, " ")
		v.define(foldedHash(second), phraseWord)
		v.define(phraseHash(foldedHash(first), foldedHash(second)), errorWord)
	}
	for i := range rows {
		if r := &rows[i]; r.pattern[0] == '*' {
			index(&v.byLast, r.pattern[len(r.pattern)-1], r)
		} else {
			index(&v.byFirst, r.pattern[0], r)
		}
	}
	for i := range prefixes {
		index(&v.prefixes, prefixes[i].pattern[0], &prefixes[i])
	}
	return v
})

func (v *vocabulary) define(hash uint32, s sense) {
	slot := &v.words[v.slot(hash)]
	slot.hash, slot.sense = hash, slot.sense|s
}

func phraseHash(first, second uint32) uint32 { return mix(first*31, second) }

func index[T any](table *[256][]T, key byte, entry T) {
	first, last := key, key
	if key == '%' {
		first, last = '0', '9'
	}
	for b := int(first); b <= int(last); b++ {
		table[b] = append(table[b], entry)
	}
}

// foldedHash ignores the case of ASCII letters.
func foldedHash(word string) uint32 {
	h := uint32(hashSeed)
	for i := range len(word) {
		h = mix(h, uint32(word[i]|0x20))
	}
	return h
}

func (v *vocabulary) slot(hash uint32) uint32 {
	i := hash >> 8 % uint32(len(v.words))
	for v.words[i].sense != 0 && v.words[i].hash != hash {
		i = (i + 1) % uint32(len(v.words))
	}
	return i
}

func (v *vocabulary) senseOf(word string) sense { return v.words[v.slot(foldedHash(word))].sense }

// match returns the first row that fits body, trying those with a fixed start first, or nil.
func (v *vocabulary) match(body string) *row {
	for _, candidates := range [...][]*row{v.byFirst[body[0]], v.byLast[body[len(body)-1]]} {
		for _, r := range candidates {
			if matches(r.pattern, body) {
				return r
			}
		}
	}
	return nil
}

// matchStart returns how much of s a pattern without * matches, or -1. % stands for a number.
func matchStart(pattern, s string) int {
	n := 0
	for i := range len(pattern) {
		switch {
		case n == len(s):
			return -1
		case pattern[i] == '%' && txt.IsDigit(s[n]):
			for n < len(s) && txt.IsDigit(s[n]) {
				n++
			}
		case pattern[i] == s[n]:
			n++
		default:
			return -1
		}
	}
	return n
}

// matches reports whether a pattern fits all of s. * stands for any text.
func matches(pattern, s string) bool {
	if len(pattern) > 1 && len(s) > 1 && pattern[0] != '*' && pattern[0] == s[0] && pattern[1] != s[1] && pattern[1] != '*' && pattern[1] != '%' {
		return false // the usual way out
	}
	piece, pattern, more := strings.Cut(pattern, "*")
	n := matchStart(piece, s)
	for n >= 0 && more {
		s = s[n:]
		piece, pattern, more = strings.Cut(pattern, "*")
		n = findPiece(piece, s, !more)
	}
	return n == len(s)
}

// findPiece returns where the first match of piece in s ends, or -1. With last, it must end s.
func findPiece(piece, s string, last bool) int {
	literal := strings.IndexByte(piece, '%') < 0
	if last && literal {
		if strings.HasSuffix(s, piece) {
			return len(s)
		}
		return -1
	}
	for at := 0; at < len(s); at++ {
		if piece != "" && piece[0] != '%' {
			skip := strings.IndexByte(s[at:], piece[0])
			if skip < 0 {
				break
			}
			at += skip
		}
		if n := matchStart(piece, s[at:]); n >= 0 && (!last || at+n == len(s)) {
			return at + n
		}
	}
	return -1
}

// isLibrary reports whether a frame, or a location that ends at end, is outside the project.
func isLibrary(body string, end int) bool {
	if end > 0 {
		body = body[:end]
	}
	for _, mark := range libraryMarks {
		if strings.Contains(body, mark) {
			return true
		}
	}
	name := strings.TrimPrefix(body, "at ")
	for _, start := range libraryNames {
		if strings.HasPrefix(name, start) {
			return true
		}
	}
	return false
}
