package outline

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// A token's kind is one of these, or else the punctuation byte itself.
const (
	tokNone     = 0   // before the first token or after the last
	tokWord     = 'w' // a name or keyword
	tokNumber   = '0'
	tokLiteral  = 's' // a string, character, regular expression or piece of markup
	tokArrow    = 'A' // =>
	tokThin     = 'T' // ->
	tokScope    = 'S' // ::
	tokOperator = 'o' // && and ||, and operators that end in =
)

// maxNesting bounds the lexer's recursion through literals that hold code.
const maxNesting = 200

type token struct {
	start, end int32
	pair       int32 // for a bracket, the index of its partner
	kind       byte
	fresh      bool  // first on its line
	scope      scope // for an opening bracket, what a finder knows it to hold
}

type lexer struct {
	lang    *language
	src     string
	pos     int
	toks    []token
	open    []int32 // brackets not yet closed
	fresh   bool
	broken  bool
	dense   bool // a limit was passed, and nothing more is read
	nesting int
	fuel    int    // bytes that may still be read twice; it keeps backtracking linear
	blanked []byte // when set, comments and literals are blanked in it
	classes [256]byteClass

	heredocs   []string // tags of those opened on this line, whose bodies start on the next
	conditions []int    // for each open #if, the bracket that encloses it
	escapes    bool     // in MySQL, a backslash escapes a quote and comments do not nest
	delimited  bool     // in SQL, "$$" ends a statement rather than opening a string
	marks      []mark   // declarations that leave no tokens, such as #define
}

type byteClass uint8

const (
	classPunct byteClass = iota
	classSpace
	classNewline
	classSpecial // may open a comment or a literal
	classWord
)

func newLexer(lang *language, src string) *lexer {
	l := &lexer{lang: lang, src: src, fresh: true, fuel: 16*len(src) + 1024}
	for c := range l.classes {
		switch {
		case isWordByte(byte(c)):
			l.classes[c] = classWord
		case c <= ' ':
			l.classes[c] = classSpace
		}
	}
	l.classes['\n'] = classNewline
	for _, c := range []byte(lang.wordBytes) {
		l.classes[c] = classWord
	}
	for _, c := range []byte(lang.special) {
		l.classes[c] = classSpecial
	}
	for _, q := range lang.quotes {
		l.classes[q.open[0]] = classSpecial
	}
	if lang.comment != "" {
		l.classes[lang.comment[0]] = classSpecial
	}
	if lang.blockComments {
		l.classes['/'] = classSpecial
	}
	return l
}

func (l *lexer) run() {
	l.toks = make([]token, 0, len(l.src)/5+16)
	if l.lang.begin != nil {
		l.lang.begin(l)
	} else if l.ahead("#!") && !l.ahead("#![") {
		l.skip(lineEnd(l.src, l.pos))
	}
	l.code(nil)
	l.broken = l.broken || l.dense || len(l.open) > 0 || len(l.heredocs) > 0 || l.fuel < 0
}

// code reads tokens to the end of the source or, in a hole of the quote in, to the hole's closer.
func (l *lexer) code(in *quote) {
	base, tokens, marks := len(l.open), maxTokens(l.src), maxMarks(l.src)
	for src := l.src; l.pos < len(src); {
		if l.dense = l.dense || len(l.toks) > tokens || len(l.open) > maxBracketDepth || len(l.marks) > marks; l.dense {
			return
		}
		c := src[l.pos]
		switch l.classes[c] {
		case classSpace:
			at := l.pos + 1
			for at < len(src) && src[at] == c {
				at++
			}
			l.pos = at
		case classNewline:
			l.pos++
			l.fresh = true
			if len(l.heredocs) > 0 {
				l.heredocBodies()
			}
		case classWord:
			l.word()
		default:
			if l.classes[c] == classSpecial && l.special() {
				continue
			}
			if in != nil && len(l.open) <= base && (isCloser(c) || c == ':' && in.formats) {
				return
			}
			l.punct(c)
		}
	}
}

func (l *lexer) word() {
	end := l.wordEnd(l.pos + 1)
	if txt.IsDigit(l.src[l.pos]) {
		l.emit(tokNumber, end)
	} else {
		l.emit(tokWord, end)
	}
	if l.lang.afterWord != nil {
		l.lang.afterWord(l)
	}
}

func (l *lexer) wordEnd(at int) int {
	for src := l.src; at < len(src) && l.classes[src[at]] == classWord; {
		at++
	}
	return at
}

func (l *lexer) emit(kind byte, end int) {
	l.toks = append(roomy(l.toks), token{start: int32(l.pos), end: int32(end), kind: kind, fresh: l.fresh})
	l.pos, l.fresh = end, false
}

func (l *lexer) punct(c byte) {
	kind, size := c, 1
	switch next := l.byteAt(l.pos + 1); {
	case isOpener(c):
		l.open = append(l.open, int32(len(l.toks)))
	case isCloser(c):
		l.closeBracket(c)
		return
	case c == '\\' && (next == '\n' || next == '\r'):
		l.pos = min(lineEnd(l.src, l.pos)+1, len(l.src))
		return
	case c == '=' && next == '>':
		kind, size = tokArrow, 2
	case c == '-' && next == '>':
		kind, size = tokThin, 2
	case c == ':' && next == ':':
		kind, size = tokScope, 2
	case next == '=' && isOneOf(c, "=!<>+-*/%&|^"), next == c && (c == '&' || c == '|'):
		kind, size = tokOperator, 2
		if l.byteAt(l.pos+2) == '=' {
			size++
		}
	}
	l.emit(kind, l.pos+size)
}

func (l *lexer) closeBracket(c byte) {
	l.emit(c, l.pos+1)
	top, here := len(l.open)-1, len(l.toks)-1
	if top < 0 || closerOf(l.toks[l.open[top]].kind) != c {
		l.broken = true
		return
	}
	l.toks[here].pair, l.toks[l.open[top]].pair = l.open[top], int32(here)
	l.open = l.open[:top]
}

// special reads a comment or a literal, and reports whether there was one.
func (l *lexer) special() bool {
	lang := l.lang
	switch {
	case lang.blockComments && l.ahead("/*"):
		l.blockComment()
	case lang.comment != "" && l.ahead(lang.comment):
		l.skip(lineEnd(l.src, l.pos))
	case lang.literal != nil && lang.literal(l):
	default:
		for i := range lang.quotes {
			if q := &lang.quotes[i]; l.ahead(q.open) {
				l.quoted(q)
				return true
			}
		}
		return false
	}
	return true
}

func (l *lexer) blockComment() {
	depth := 1
	for at := l.pos + 2; at+1 < len(l.src); at++ {
		switch c := l.src[at]; {
		case c == '\n':
			l.fresh = true
		case c == '*' && l.src[at+1] == '/':
			at++
			if depth--; depth == 0 {
				l.skip(at + 1)
				return
			}
		case c == '/' && l.src[at+1] == '*' && l.lang.nestedComments && !l.escapes:
			at++
			depth++
		}
	}
	l.broken = true
	l.skip(len(l.src))
}

// skip passes over text that is not code.
func (l *lexer) skip(end int) {
	l.blank(l.pos, end)
	l.pos = end
}

func (l *lexer) blank(start, end int) {
	for i := start; i < end && l.blanked != nil; i++ {
		if c := l.src[i]; c != '\n' && c != '\r' {
			l.blanked[i] = ' '
		}
	}
}

func (l *lexer) ahead(text string) bool { return strings.HasPrefix(l.src[l.pos:], text) }

func (l *lexer) byteAt(at int) byte {
	if at < 0 || at >= len(l.src) {
		return 0
	}
	return l.src[at]
}

// last returns the latest token and its text.
func (l *lexer) last() (token, string) {
	if len(l.toks) == 0 {
		return token{}, ""
	}
	t := l.toks[len(l.toks)-1]
	return t, l.src[t.start:t.end]
}

// prefix returns the word that touches the current position from the left.
func (l *lexer) prefix() string {
	if t, text := l.last(); t.kind == tokWord && int(t.end) == l.pos {
		return text
	}
	return ""
}
