package outline

import "github.com/spillway-hook/spillway/internal/txt"

// A scope says what a pair of brackets holds.
type scope uint8

const (
	scopeCode    scope = iota
	scopeMembers       // the body of a type, whose members have been read
	scopeType          // type syntax, which declares nothing
)

// A scanner reads declarations off a file's tokens. Its methods take and return token indexes, and
// any index outside the file stands for a token of kind tokNone.
type scanner struct {
	lang   *language
	src    string
	toks   []token
	marks  []mark
	broken bool
	dense  bool // it is broken for passing a limit
	fuel   int  // steps left; running out breaks the file, which keeps odd input from taking quadratic time
}

func scan(lang *language, src []byte) *scanner {
	if len(src) > maxSource {
		return &scanner{broken: true}
	}
	s := &scanner{lang: lang, src: lang.codeOf(src), fuel: maxSteps(len(src))}
	if lang.quotes != nil {
		l := newLexer(lang, s.src)
		l.run()
		s.toks, s.marks, s.broken, s.dense = l.toks, l.marks, l.broken, l.dense
	}
	if !s.broken {
		lang.find(s)
	}
	if s.fuel < 0 {
		s.giveUp()
	}
	return s
}

// giveUp ends the scan of a file that has passed a limit.
func (s *scanner) giveUp() { s.broken, s.dense, s.fuel = true, true, -1 }

func (s *scanner) keep(m mark) {
	if len(s.marks) >= maxMarks(s.src) {
		s.giveUp()
		return
	}
	s.marks = append(roomy(s.marks), m)
}

func (s *scanner) kind(i int) byte {
	if uint(i) >= uint(len(s.toks)) {
		return tokNone
	}
	return s.toks[i].kind
}

func (s *scanner) text(i int) string {
	if uint(i) >= uint(len(s.toks)) {
		return ""
	}
	return s.src[s.toks[i].start:s.toks[i].end]
}

// between returns the source from the start of first to the end of last.
func (s *scanner) between(first, last int) string {
	if first < 0 || last < first || last >= len(s.toks) {
		return ""
	}
	return s.src[s.toks[first].start:s.toks[last].end]
}

// among reports whether i is one of the space-separated words.
func (s *scanner) among(i int, words string) bool {
	return s.kind(i) == tokWord && txt.Listed(words, s.text(i))
}

func (s *scanner) fresh(i int) bool { return uint(i) < uint(len(s.toks)) && s.toks[i].fresh }

// touches reports whether nothing lies between i and the token before it.
func (s *scanner) touches(i int) bool {
	return i > 0 && i < len(s.toks) && s.toks[i-1].end == s.toks[i].start
}

// partner returns the other bracket of a pair, and i itself for any other token.
func (s *scanner) partner(i int) int {
	if k := s.kind(i); isOpener(k) || isCloser(k) {
		return int(s.toks[i].pair)
	}
	return i
}

// next steps over one token or one bracketed group.
func (s *scanner) next(i int) int {
	if s.fuel--; s.fuel < 0 {
		return max(i+1, len(s.toks))
	}
	return max(i, s.partner(i)) + 1
}

// prev steps back to the start of the token or group before i.
func (s *scanner) prev(i int) int {
	if s.fuel--; s.fuel < 0 {
		return -1
	}
	return min(i-1, s.partner(i-1))
}

// stops reports whether i ends the enclosing group or the file.
func (s *scanner) stops(i int) bool { return s.kind(i) == tokNone || isCloser(s.kind(i)) }

// skip steps over i if it is of the given kind.
func (s *scanner) skip(i int, kind byte) int {
	if s.kind(i) == kind {
		return s.next(i)
	}
	return i
}

// maxAngles bounds the tokens in a list of type arguments.
const maxAngles = 400

// pastAngles steps over the type arguments that open at i, and returns i when there are none.
func (s *scanner) pastAngles(i int) int {
	if s.kind(i) != '<' {
		return i
	}
	depth := 0
	for j, steps := i, 0; !s.stops(j) && s.kind(j) != ';' && steps < maxAngles; j, steps = s.next(j), steps+1 {
		switch s.kind(j) {
		case '<':
			depth++
		case '>':
			if depth--; depth == 0 {
				return j + 1
			}
		case tokOperator:
			if !s.lang.isC {
				return i
			}
		}
	}
	return i
}

// walk calls visit for every token that is not a closing bracket, with the bracket that encloses
// it, or -1. It stays out of brackets that are marked as type syntax by the time it has visited them.
func (s *scanner) walk(visit func(i, in int)) {
	in := -1
	var outer []int
	for i := 0; i < len(s.toks) && s.fuel >= 0; i++ {
		t := &s.toks[i]
		if isCloser(t.kind) {
			in, outer = outer[len(outer)-1], outer[:len(outer)-1]
			continue
		}
		visit(i, in)
		switch {
		case !isOpener(t.kind):
		case t.scope == scopeType:
			i = int(t.pair)
		default:
			in, outer = i, append(outer, in)
		}
	}
}

func (s *scanner) scopeOf(i int) scope {
	if !isOpener(s.kind(i)) {
		return scopeCode
	}
	return s.toks[i].scope
}

func (s *scanner) setScope(i int, to scope) {
	if isOpener(s.kind(i)) {
		s.toks[i].scope = to
	}
}

// add records a declaration whose first, at, body and last are token indexes. The name defaults to
// the text of at, and the body, when there is none, to last.
func (s *scanner) add(m mark) {
	if m.first < 0 || m.last < m.first || m.last >= len(s.toks) {
		return
	}
	m.at = min(max(m.at, m.first), m.last)
	if m.name == "" {
		m.name = s.text(m.at)
	}
	if m.body < m.at || m.body > m.last {
		m.body = m.last
	}
	m.first, m.at, m.body = int(s.toks[m.first].start), int(s.toks[m.at].start), int(s.toks[m.body].start)
	m.last = int(s.toks[m.last].end) - 1
	s.keep(m)
}

// mentions reports whether one of the words lies in [from, to), outside brackets.
func (s *scanner) mentions(from, to int, words string) bool {
	for i := from; i < to; i = s.next(i) {
		if s.among(i, words) {
			return true
		}
	}
	return false
}

// multiline reports whether first and last are on different lines.
func (s *scanner) multiline(first, last int) bool {
	text := s.between(first, last)
	return lineEnd(text, 0) < len(text)
}

// title returns the text of a string without its quotes.
func (s *scanner) title(i int) string {
	text := s.text(i)
	if n := len(text); s.kind(i) == tokLiteral && n > 2 && text[0] == text[n-1] {
		return text[1 : n-1]
	}
	return text
}

// anglesStart returns the "<" that matches the ">" at i, or -1.
func (s *scanner) anglesStart(i int) int {
	for depth, steps := 0, 0; i >= 0 && s.kind(i) != ';' && steps < maxAngles; i, steps = s.prev(i), steps+1 {
		if k := s.kind(i); k == '>' {
			depth++
		} else if k == '<' {
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}
