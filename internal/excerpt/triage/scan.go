package triage

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// A scanner reads one line's body, word by word, for evidence that holds whatever tool wrote it.
type scanner struct {
	*line
	*vocabulary

	count       int   // of plain words
	sinceLabel  int   // plain words since the start, the leading location or the last colon
	first, last sense // of the first and the last plain word
	lastEnd     int   // where the last plain word ends
	lastStart   int
	senses      sense // of all plain words
	label       sense // of the first word that labels the line, as in "error:"
	shouted     sense // of words in capitals
	tick, cross bool
	phrase      bool // one of errorPhrases
	pairs       int  // of a number and what it counts
	locationEnd int
	locatedAt   int // plain words before the location
	tokens      int // in the template
	variable    bool
	// The word before: its sense, whether it is a free number, and where it ends.
	before     sense
	beforeHash uint32
	numbered   bool
	zero       bool
	beforeEnd  int
}

func (s *scanner) scan() {
	s.shape = hashSeed
	body := s.body
	for i := 0; i < len(body); {
		switch b := body[i]; {
		case b == ' ':
			i++
		case isWordByte(b) && (b != "×"[0] || !strings.HasPrefix(body[i:], "×")):
			i = s.word(i)
		case b >= 0xc0:
			i = s.symbol(i)
		case b == '"' || b == '`' || b == '\'' && !txt.IsLetter(byteAt(body, i-1)):
			i = s.quoted(i+1, body[i:i+1])
		case b == ':' && byteAt(body, i+1) == ' ' || b == ']':
			s.sinceLabel = 0
			i++
		default:
			if b == '=' && byteAt(body, i-1) == '!' {
				s.traits |= compares
			}
			if s.tokens == 0 {
				s.template(uint32(b))
			}
			i++
		}
	}
	if s.tokens < 2 {
		s.lead = s.shape
	}
	s.noteTraits()
}

func (s *scanner) noteTraits() {
	if s.senses&(errorWord|failWord|troubleWord|crashWord) != 0 {
		s.traits |= troubled
	}
	if s.senses&compareWord != 0 {
		s.traits |= compares
	}
	if s.senses&tableWord != 0 {
		s.traits |= heading
	}
	if s.senses&seriousWord != 0 {
		s.traits |= serious
	}
	if s.count-s.locatedAt <= 2 && s.said > 0 || strings.HasSuffix(s.body, ":") {
		s.traits |= terse
	}
	if s.beforeEnd == 0 {
		s.traits |= wordless
	}
}

// isWordByte accepts letters of any script but, by their first byte, not symbols and punctuation.
func isWordByte(b byte) bool {
	return txt.IsLetter(b) || txt.IsDigit(b) || b == '_' || b >= 0x80 && b != 0xc2 && b != 0xe2 && b < 0xef
}

func (s *scanner) template(token uint32) {
	s.shape, s.variable = mix(s.shape, token), false
	if s.tokens++; s.tokens == 2 {
		s.lead = s.shape
	}
}

// placeholder stands in the template for any run of names, numbers and quotations.
func (s *scanner) placeholder() {
	if !s.variable {
		s.template(0)
		s.variable = true
	}
}

// quoted skips a short quotation whose text starts at i. Its words are the program's, not the tool's.
func (s *scanner) quoted(i int, closer string) int {
	rest := s.body[i:min(len(s.body), i+120)]
	end := strings.Index(rest, closer)
	if closer == "`" && end < 0 {
		end = strings.IndexByte(rest, '\'')
	}
	if end < 0 {
		return i
	}
	s.placeholder()
	s.before, s.numbered, s.beforeEnd = 0, false, i+end
	return i + end + len(closer)
}

func (s *scanner) symbol(i int) int {
	end := i + 1
	for end < len(s.body) && s.body[end]&0xc0 == 0x80 {
		end++
	}
	switch s.body[i:end] {
	case "✓", "✔", "√", "✅":
		if !s.tick && (s.count > 0 || s.has(located)) {
			s.traits |= tickLast
		}
		s.tick = s.tick || !s.cross
	case "✗", "✘", "✕", "×", "✖", "❌", "⨯":
		s.cross = s.cross || !s.tick && byteAt(s.body, i-1) == ' '
	case "‘":
		return s.quoted(end, "’")
	case "»":
		return s.quoted(end, "«")
	case "：":
		s.sinceLabel = 0
	}
	return end
}

// word reads the word that starts at start, and returns where it ends.
func (s *scanner) word(start int) int {
	body, hash := s.body, uint32(hashSeed)
	end, digits, capitals, underscores := start, 0, 0, 0
	for ; end < len(body) && isWordByte(body[end]); end++ {
		switch b := body[end]; {
		case b >= 'a':
		case txt.IsDigit(b):
			digits++
		case b == '_':
			underscores++
		default:
			capitals++
		}
		hash = mix(hash, uint32(body[end]|0x20))
	}
	var meaning sense
	switch length := end - start; {
	case digits == length:
		s.number(start, end)
		return end
	case digits+underscores > 0 || capitals > 0 && capitals < length && (capitals > 1 || !txt.IsUpper(body[start])) || isJoined(body, start, end):
		s.name(start, end, hash)
	default:
		meaning = s.words[s.slot(hash)].sense
		s.template(hash)
		if meaning&phraseWord != 0 && s.sinceLabel >= 1 && s.sinceLabel <= 2 && start-s.beforeEnd == 1 {
			s.phrase = s.phrase || s.words[s.slot(phraseHash(s.beforeHash, hash))].sense != 0
		}
		s.plainWord(start, end, meaning, capitals == length)
	}
	s.before, s.beforeHash, s.numbered, s.beforeEnd = meaning, hash, false, end
	return end
}

// isJoined reports whether a word is part of a path, a flag or a dotted name.
func isJoined(s string, start, end int) bool {
	before, after := byteAt(s, start-1), byteAt(s, end)
	if before == ' ' && after == ' ' {
		return false
	}
	return before == '/' || before == '\\' || after == '/' || after == '\\' ||
		(before == '.' || before == '-') && isWordByte(byteAt(s, start-2)) || before == '-' && byteAt(s, start-2) != '-' ||
		(after == '.' || after == '-') && isWordByte(byteAt(s, end+1)) || after == ':' && byteAt(s, end+1) == ':'
}

// name reads an identifier. One such as ValueError, early in a line, labels it.
func (s *scanner) name(start, end int, hash uint32) {
	word, next := s.body[start:end], byteAt(s.body, end)
	if txt.IsDigit(word[0]) {
		s.traits |= numeric
		if s.senseOf(strings.TrimLeft(word, "0123456789"))&unitWord != 0 {
			s.traits |= measured
		}
	}
	if !txt.IsUpper(word[0]) {
		s.placeholder()
		return
	}
	var meaning sense
	switch {
	case strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Exception") || strings.HasSuffix(word, "Failure"):
		meaning = errorWord
	case strings.HasSuffix(word, "Warning"):
		meaning = warnWord
	default:
		s.senses |= s.words[s.slot(hash)].sense & crashWord
	}
	operand, _, _ := strings.Cut(s.body[min(end+1, len(s.body)):], " ") // a step of a build is followed by its file
	labels := next == ':' && byteAt(s.body, end+1) != ':' || next == ')' ||
		next == ' ' && (s.count == 0 && !s.has(located) && !strings.Contains(operand, "/") && !isFile(operand) || byteAt(s.body, end+1) == '[')
	if meaning == 0 || !labels || strings.HasPrefix(word, "Test") {
		s.placeholder()
		return
	}
	s.template(hash)
	s.senses |= meaning
	if s.label == 0 && s.sinceLabel <= 2 {
		s.label = meaning
	}
}

func (s *scanner) plainWord(start, end int, meaning sense, capitals bool) {
	if s.count == 0 {
		s.first = meaning
	}
	if meaning != 0 {
		s.meaningfulWord(start, end, meaning, capitals)
	}
	s.count++
	s.sinceLabel++
	s.last, s.lastStart, s.lastEnd = meaning, start, end
}

func (s *scanner) meaningfulWord(start, end int, meaning sense, capitals bool) {
	if s.numbered && start-s.beforeEnd <= 2 {
		if meaning&unitWord != 0 {
			s.traits |= measured
		}
		if meaning&countedWord != 0 {
			s.pair(meaning, s.zero)
			return
		}
	}
	if s.before&countedWord != 0 && s.pairs > 0 && !s.zero && meaning&failWord != 0 { // "2 tests failed"
		s.traits |= failing
	}
	s.senses |= meaning
	if capitals && s.isLevel(end, meaning) || s.level == noLevel && meaning.level() != noLevel && strings.HasSuffix(s.body[:start], "level=") {
		if s.level = meaning.level(); meaning&fatalWord != 0 {
			s.traits |= fatal
		}
		return
	}
	if capitals {
		s.shouted |= meaning
	}
	if s.label != 0 || meaning&(errorWord|warnWord|noteWord) == 0 {
		return
	}
	rest := s.body[end:]
	colon := strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, " :") || strings.HasPrefix(rest, "：") || strings.HasPrefix(rest, "[")
	opens := s.sinceLabel == 0 && byteAt(rest, 0) != '(' && byteAt(rest, 0) != '=' && byteAt(rest, 1) != '='
	if colon && s.sinceLabel <= 2 || opens && (meaning&noteWord == 0 || s.has(located)) && (s.count == 0 || s.has(located) || txt.IsUpper(s.body[start])) {
		s.label = meaning
	}
}

// isLevel reports whether a word in capitals inside the line is a logger's level: it comes soon
// after the time, or has the logger's name joined to it as in "ERROR:app:".
func (s *scanner) isLevel(end int, meaning sense) bool {
	if s.level != noLevel || meaning.level() == noLevel {
		return false
	}
	return s.has(stamped) && s.count <= 2 && !txt.IsDigit(s.body[0]) && byteAt(s.body, end) != ':' || byteAt(s.body, end) == ':' && txt.IsLetter(byteAt(s.body, end+1))
}

func (s *scanner) pair(counted sense, zero bool) {
	s.pairs++
	if s.zero = zero; !zero && counted&(errorWord|failWord|troubleWord) != 0 {
		s.traits |= failing
	}
}

func (s *scanner) number(start, end int) {
	body := s.body
	before, after := byteAt(body, start-1), byteAt(body, end)
	s.traits |= numeric
	if after == '%' {
		s.traits |= measured
	}
	s.placeholder()
	zero := body[start:end] == "0"
	if !s.has(located) && s.isLineNumber(start, end) {
		s.locate(end)
	}
	whole := before != '.' && (after != '.' || !txt.IsDigit(byteAt(body, end+1)))
	if whole && s.before&counterWord != 0 && strings.Trim(body[s.beforeEnd:start], " :=") == "" && !s.numberedBefore() {
		s.pair(s.before, zero)
	}
	s.numbered = before != ':' && before != '#' && before != '-' && after == ' '
	s.before, s.beforeEnd = 0, end
	if s.numbered {
		s.zero = zero
	}
}

// numberedBefore reports whether the last word was already counted by the number before it.
func (s *scanner) numberedBefore() bool { return txt.IsDigit(byteAt(s.body, s.lastStart-2)) }
