package outline

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// directive reads a preprocessor line, which leaves no tokens. Every branch of an #if is read, as
// long as each leaves the same brackets open as it found; once one does not, the others are passed over.
func (l *lexer) directive() bool {
	if !l.fresh {
		return false
	}
	start, name := l.pos, l.directiveName(l.pos)
	l.pos = l.directiveEnd(l.pos)
	top := len(l.conditions) - 1
	switch {
	case name == "define":
		l.macro(start)
	case name == "if" && l.isDisabledText(start):
		l.conditions = append(l.conditions, l.enclosing())
		l.skip(l.branchEnd(true))
	case strings.HasPrefix(name, "if"):
		l.conditions = append(l.conditions, l.enclosing())
	case top < 0:
	case name == "endif":
		l.conditions = l.conditions[:top]
	case strings.HasPrefix(name, "el") && l.conditions[top] != l.enclosing():
		l.skip(l.branchEnd(false))
	}
	l.fresh = true
	return true
}

// enclosing returns the latest bracket that is still open, or -1.
func (l *lexer) enclosing() int {
	if len(l.open) == 0 {
		return -1
	}
	return int(l.open[len(l.open)-1])
}

func (l *lexer) pastBlanks(at int) int {
	for c := l.byteAt(at); c == ' ' || c == '\t'; c = l.byteAt(at) {
		at++
	}
	return at
}

// directiveName returns the word after the "#" at hash.
func (l *lexer) directiveName(hash int) string {
	at := l.pastBlanks(hash + 1)
	return l.src[at:l.wordEnd(at)]
}

// directiveEnd returns the end of the directive at from, after continued lines, and blanks its comments.
func (l *lexer) directiveEnd(from int) int {
	inString := false
	for l.pos = from; l.pos < len(l.src) && l.src[l.pos] != '\n'; {
		switch c := l.src[l.pos]; {
		case c == '\\' && l.lang.isC:
			l.escape(&plainQuotes[0])
		case c == '/' && !inString && l.ahead("//"):
			end := lineEnd(l.src, l.pos)
			if strings.HasSuffix(strings.TrimSuffix(l.src[l.pos:end], "\r"), `\`) && l.lang.isC {
				end = min(end+1, len(l.src))
			}
			l.skip(end)
		case c == '/' && !inString && l.ahead("/*") && l.lang.isC:
			l.blockComment()
		default:
			inString = inString != (c == '"' && l.byteAt(l.pos-1) != '\'' || c == '"' && inString)
			l.pos++
		}
	}
	return l.pos
}

// macro records the #define from start to the current position, if it takes arguments.
func (l *lexer) macro(start int) {
	at := l.pastBlanks(l.wordEnd(l.pastBlanks(start + 1)))
	if end := l.wordEnd(at); end > at && l.byteAt(end) == '(' {
		last := start + len(strings.TrimRight(l.src[start:l.pos], " \t\r\n")) - 1
		l.marks = append(roomy(l.marks), mark{name: l.src[at:end], kind: KindMacro, first: start, at: at, body: at, last: last, public: true})
	}
}

// isDisabledText is true of an "#if 0" whose branch is not well-formed code.
func (l *lexer) isDisabledText(hash int) bool {
	at := l.pastBlanks(l.wordEnd(l.pastBlanks(hash + 1)))
	if !txt.Listed("0 false", l.src[at:l.wordEnd(at)]) {
		return false
	}
	branch := l.src[l.pos:l.branchEnd(true)]
	if l.fuel -= len(branch); l.fuel < 0 || l.nesting > 0 {
		return true
	}
	trial := newLexer(l.lang, branch)
	trial.nesting = 1
	trial.run()
	t, _ := trial.last()
	return trial.broken || t.kind == tokWord || t.kind == '.'
}

// branchEnd returns the start of the line with the matching #endif, or with an earlier #else.
func (l *lexer) branchEnd(atElse bool) int {
	depth := 0
	for start := l.pos; start < len(l.src); start = lineEnd(l.src, start) + 1 {
		hash := l.pastBlanks(start)
		if l.byteAt(hash) != '#' {
			continue
		}
		switch name := l.directiveName(hash); {
		case strings.HasPrefix(name, "if"):
			depth++
		case depth == 0 && (name == "endif" || atElse && strings.HasPrefix(name, "el")):
			return start
		case name == "endif":
			depth--
		}
	}
	l.broken = true
	return len(l.src)
}
