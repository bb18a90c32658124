package outline

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// shellLiteral reads the bytes that are syntax in some places and plain text in others.
func shellLiteral(l *lexer) bool {
	c, before, next := l.src[l.pos], l.byteAt(l.pos-1), l.byteAt(l.pos+1)
	apart := isSpace(before) || isOneOf(before, ";&|()")
	switch {
	case c == '#' && (isSpace(before) || before == ';') && (isSpace(next) || !l.inArithmetic()):
		l.skip(lineEnd(l.src, l.pos))
	case c == '"', c == '`':
		l.shellQuoted(1, c)
	case l.ahead("${"):
		l.shellQuoted(2, '}')
	case l.ahead("$'"):
		l.quoted(&quote{open: "$'", close: "'", multiline: true})
	case c == '<':
		return l.shellHeredoc()
	case c == '\'', c == '\\' && (next == '\n' || next == '\r'), c == ')' && l.innermost() != '[',
		c == '{' && apart && isSpace(next), c == '}' && (l.fresh || apart && l.innermost() == '{') && !isWordByte(next):
		return false
	case c == ')': // ends a pattern in a case
		l.emit(';', l.pos+1)
	case c == '\\', l.ahead("$#"), l.ahead("$$"):
		l.emit(tokWord, min(l.pos+2, len(l.src)))
	default:
		l.emit(tokWord, l.pos+1)
	}
	return true
}

// innermost returns the kind of the latest bracket that is still open.
func (l *lexer) innermost() byte {
	if i := l.enclosing(); i >= 0 {
		return l.toks[i].kind
	}
	return tokNone
}

// shellWord makes square brackets of "case" and "esac", between which ")" closes nothing.
func shellWord(l *lexer) {
	t, text := l.last()
	if text != "case" && text != "esac" {
		return
	}
	n := len(l.toks) - 1
	if before := l.toks[max(n-1, 0)]; !startsCommand(t, before, l.src) {
		return
	}
	switch next := l.byteAt(l.pos); {
	case text == "case" && (next == ' ' || next == '\t') && l.caseHasIn():
		l.toks[n].kind, l.open = '[', append(l.open, int32(n))
	case text == "esac" && l.innermost() == '[':
		l.toks, l.pos = l.toks[:n], l.pos-1
		l.closeBracket(']')
	}
}

// startsCommand reports whether t, which follows before, is the first word of a command.
func startsCommand(t, before token, src string) bool {
	return t.fresh || isOneOf(before.kind, ";({&|") || before.kind == tokOperator ||
		txt.Listed("if elif while until then else do in !", src[before.start:before.end])
}

// caseHasIn is false of the word "case" in a list, and of zsh's "case word {".
func (l *lexer) caseHasIn() bool {
	const reach = 400
	for word := range strings.FieldsSeq(l.src[l.pos:min(l.pos+reach, len(l.src))]) {
		if word == "in" || word == "in;" || word == "{" {
			return word != "{"
		}
	}
	return false
}

func (l *lexer) shellQuoted(opener int, closer byte) {
	before := l.save()
	l.pos += opener
	closed := l.shellText(closer)
	end := l.pos
	l.restore(before)
	l.broken = l.broken || !closed
	l.literalTo(end)
}

// shellText moves past the closer of "...", `...` or ${...}, and reports whether there was one.
func (l *lexer) shellText(closer byte) bool {
	l.nesting++
	defer func() { l.nesting-- }()
	for ok := l.nesting < maxNesting; ok && l.pos < len(l.src); {
		c, next := l.src[l.pos], l.byteAt(l.pos+1)
		l.pos++
		switch {
		case c == closer:
			return true
		case c == '\\':
			l.pos = min(l.pos+1, len(l.src))
		case closer == '`':
		case c == '$' && next == '(':
			l.pos++
			ok = l.hole(&quote{hole: "$("})
		case c == '$' && next == '{':
			ok = l.shellText('}')
		case c == '`', c == '"':
			ok = l.shellText(c)
		case c == '\'' && closer == '}':
			q := l.lang.quotes[0]
			q.raw, q.multiline = l.byteAt(l.pos-2) != '$', false
			if l.pos--; !l.tryQuoted(&q) {
				l.pos++
			}
		}
	}
	return false
}

func (l *lexer) shellHeredoc() bool {
	if n := l.runOf('<', l.pos); n != 2 || l.inArithmetic() {
		l.emit('<', l.pos+n)
		return true
	}
	start := l.pastBlanks(l.pos + 2 + l.runOf('-', l.pos+2))
	end := start
	for quote := byte(0); end < len(l.src) && l.src[end] != '\n'; end++ {
		if c := l.src[end]; c == quote {
			quote = 0
		} else if quote == 0 && (c == '"' || c == '\'') {
			quote = c
		} else if quote == 0 && (isSpace(c) || isOneOf(c, ";&|<>()")) {
			break
		}
	}
	tag := strings.Map(func(r rune) rune {
		if r == '"' || r == '\'' || r == '\\' {
			return -1
		}
		return r
	}, l.src[start:end])
	l.heredocs = append(l.heredocs, strings.TrimSpace(tag))
	l.emit(tokLiteral, end)
	return true
}

// inArithmetic reports whether one of the nearest open brackets is "((", in which "<<" and "#" are operators.
func (l *lexer) inArithmetic() bool {
	for _, open := range l.open[max(len(l.open)-4, 0):] {
		if strings.HasPrefix(l.src[l.toks[open].start:], "((") {
			return true
		}
	}
	return false
}

func findShell(s *scanner) {
	s.walk(func(i, _ int) {
		m := mark{kind: KindFunction, first: i, at: i, body: i + 1}
		switch word := s.text(i); {
		case s.kind(i) != tokWord || !startsCommand(s.toks[i], s.toks[max(i-1, 0)], s.src):
			return
		case word == "@test":
			m.kind, m.at, m.body = KindTest, i+1, i+2
		case word == "function" && s.kind(i+1) == tokWord && !s.fresh(i+1):
			m.at, m.body = i+1, i+2
		case s.kind(i+1) != '(' || s.kind(i+2) != ')' || strings.HasSuffix(word, "=") || word == "function":
			return
		}
		if s.kind(m.body) == '(' && s.kind(m.body+1) == ')' {
			m.body += 2
		}
		if isOpener(s.kind(m.body)) {
			m.name, m.last = s.title(m.at), s.partner(m.body)
			m.public = m.kind == KindFunction && !strings.HasPrefix(m.name, "_")
			s.add(m)
		}
	})
}
