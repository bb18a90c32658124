package outline

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// scriptLiteral reads the regular expressions and JSX of JavaScript and TypeScript.
func scriptLiteral(l *lexer) bool {
	switch l.src[l.pos] {
	case '/':
		return l.expectsValue() && l.regexp()
	case '<':
		return l.expectsValue() && l.jsx()
	}
	return false
}

// expectsValue reports whether an operand, rather than an operator, comes next.
func (l *lexer) expectsValue() bool {
	t, text := l.last()
	before := l.byteAt(int(t.start) - 1)
	switch t.kind {
	case tokWord:
		return before != '.' && txt.Listed("return typeof case in of do else void delete throw yield await default", text)
	case tokNumber, tokLiteral, ']':
		return false
	case ')':
		if t.pair == 0 {
			return false
		}
		head := l.toks[t.pair-1]
		return txt.Listed("if while for", l.src[head.start:head.end])
	case '}':
		return l.fresh
	case '+', '-', '<':
		return before != t.kind && (t.kind != '<' || int(t.end) < l.pos)
	case '!':
		return !isWordByte(before) && before != ')' && before != ']'
	}
	return true
}

// regexp reads /.../ if it closes on this line.
func (l *lexer) regexp() bool {
	inClass := false
	for at := l.pos + 1; at < len(l.src) && l.src[at] != '\n' && l.fuel >= 0; at++ {
		l.fuel--
		switch c := l.src[at]; {
		case c == '\\':
			at++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			l.literalTo(l.wordEnd(at + 1))
			return true
		}
	}
	return false
}

// jsx reads an element as a group in parentheses that holds the code of its holes. What turns out
// not to be one, such as the start of a generic function, is left unread.
func (l *lexer) jsx() bool {
	if next := l.byteAt(l.pos + 1); next != '>' && l.classes[next] != classWord || l.nesting >= maxNesting || l.fuel < 0 {
		return false
	}
	before, wasBroken := l.save(), l.broken
	l.broken = false
	l.nesting++
	l.punct('(')
	ok := l.jsxElements() && !l.broken
	l.nesting--
	l.broken = wasBroken
	if ok {
		l.pos--
		l.closeBracket(')')
		return true
	}
	l.fuel -= l.pos - before.pos
	if l.blanked != nil {
		copy(l.blanked[before.pos:], l.src[before.pos:l.pos])
	}
	l.restore(before)
	return false
}

// jsxElements reads from just inside an opening tag to the end of its element.
func (l *lexer) jsxElements() bool {
	for depth := 0; ; l.pos++ {
		closing := l.ahead("/")
		if !l.jsxTag() {
			return false
		}
		switch {
		case closing:
			depth--
		case l.src[l.pos-2] != '/':
			depth++
		}
		if depth <= 0 {
			return true
		}
		if !l.jsxText() {
			return false
		}
	}
}

// jsxTag moves past the ">" of a tag.
func (l *lexer) jsxTag() bool {
	for l.pos < len(l.src) {
		switch c := l.src[l.pos]; {
		case c == '>':
			l.pos++
			return true
		case c == '{':
			if !l.jsxHole() {
				return false
			}
		case c == '"' || c == '\'':
			l.literalThrough(l.pos+1, string(c))
		case l.ahead("//") || l.ahead("/*"):
			l.special()
		case c == '<':
			l.jsxTypeArguments()
		case isSpace(c) || l.classes[c] == classWord || isOneOf(c, "=/.-:"):
			l.pos++
		default:
			return false
		}
	}
	return false
}

func (l *lexer) jsxTypeArguments() {
	for depth := 0; l.pos < len(l.src); {
		if c := l.src[l.pos]; c == '<' {
			depth++
		} else if c == '>' && l.src[l.pos-1] != '=' {
			depth--
		}
		if l.pos++; depth == 0 {
			return
		}
	}
}

// jsxText moves to the next tag. JSX allows neither ">" nor "}" in text.
func (l *lexer) jsxText() bool {
	for {
		n := strings.IndexAny(l.src[l.pos:], "<>{}")
		if n < 0 {
			l.pos = len(l.src)
			return false
		}
		l.skip(l.pos + n)
		if l.ahead("<") {
			return true
		}
		if !l.ahead("{") || !l.jsxHole() {
			return false
		}
	}
}

func (l *lexer) jsxHole() bool {
	l.punct('{')
	l.code(&quote{})
	if !l.ahead("}") || l.broken {
		return false
	}
	l.closeBracket('}')
	return true
}
