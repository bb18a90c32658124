package outline

import (
	"strings"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/txt"
)

// rubyLiteral reads the many literals whose first byte is also an operator.
func rubyLiteral(l *lexer) bool {
	t, text := l.last()
	c, next := l.src[l.pos], l.byteAt(l.pos+1)
	if (text == "def" || t.kind == '.') && !l.fresh && isOneOf(c, "/%`<!") && l.byteAt(int(t.start)-1) != '.' {
		l.emit(tokWord, l.rubyOperatorEnd(l.pos))
		return true
	}
	switch c {
	case '=':
		return l.rubyBlockComment()
	case '$':
		l.emit(tokWord, max(l.wordEnd(l.pos+1), min(l.pos+2, len(l.src))))
		return true
	case ':':
		return l.rubySymbol()
	case '?', '!':
		if l.prefix() != "" && text[0] != '@' && (next != '=' || l.byteAt(l.pos+2) == '>') {
			l.extend(l.pos + 1)
			return true
		}
		return c == '?' && l.rubyCharacter()
	case '/':
		return l.rubyExpectsValue(1) && l.tryQuoted(&quote{open: "/", close: "/", hole: "#{", multiline: true})
	case '%':
		return l.rubyExpectsValue(1) && l.rubyPercent()
	case '<':
		return l.rubyHeredoc()
	}
	return false
}

// rubyExpectsValue reports whether the operator of the given size opens a literal. After a name it
// does when spaced like an argument: "split /,/" but not "total / 2".
func (l *lexer) rubyExpectsValue(size int) bool {
	t, text := l.last()
	switch {
	case l.fresh:
		return true
	case t.kind == tokWord && l.byteAt(int(t.start)-1) != '.' && txt.Listed("if elsif unless while until when in and or not then else return", text):
		return true
	case t.kind == tokWord:
		next := l.byteAt(l.pos + size)
		return int(t.end) < l.pos && !isSpace(next) && next != '=' && text[0] != '@'
	}
	return t.kind != tokNumber && t.kind != tokLiteral && !isCloser(t.kind)
}

func (l *lexer) rubyOperatorEnd(at int) int {
	for op := range strings.FieldsSeq("[]= [] <=> === == =~ != !~ << >> <= >= ** +@ -@ + - * / % & | ^ < > ~ ! `") {
		if strings.HasPrefix(l.src[at:], op) {
			return at + len(op)
		}
	}
	return at
}

func (l *lexer) rubySymbol() bool {
	before := l.byteAt(l.pos - 1)
	if l.ahead("::") || isWordByte(before) || before == '"' || before == '\'' || before == '?' && l.prefix() != "" {
		return false
	}
	end := l.wordEnd(l.pos + 1)
	if end == l.pos+1 {
		end = l.rubyOperatorEnd(end)
	} else if c := l.byteAt(end); c == '?' || c == '!' || c == '=' && !isOneOf(l.byteAt(end+1), ">=~") {
		end++
	}
	if end == l.pos+1 {
		return false
	}
	l.emit(tokLiteral, end)
	return true
}

func (l *lexer) rubyCharacter() bool {
	at := l.pos + 1
	if l.byteAt(at) == '\\' {
		at++
	}
	_, size := utf8.DecodeRuneInString(l.src[at:])
	if isSpace(l.byteAt(at)) || isWordByte(l.byteAt(at)) && isWordByte(l.byteAt(at+size)) || !l.rubyExpectsValue(1) {
		return false
	}
	l.literalTo(at + size)
	return true
}

func (l *lexer) rubyPercent() bool {
	at := l.pos + 1
	kind := l.byteAt(at)
	if isOneOf(kind, "qQwWiIrsx") {
		at++
	}
	opener := l.byteAt(at)
	if isSpace(opener) || isWordByte(opener) {
		return false
	}
	q := quote{open: l.src[l.pos : at+1], close: string(closerOf(opener)), nests: closerOf(opener) != opener, multiline: true}
	if !isOneOf(kind, "qwis") && opener != '#' {
		q.hole = "#{"
	}
	return l.tryQuoted(&q)
}

func (l *lexer) rubyHeredoc() bool {
	if !l.ahead("<<") {
		return false
	}
	at := l.pos + 2
	indented := l.byteAt(at) == '~' || l.byteAt(at) == '-'
	if indented {
		at++
	}
	end := l.wordEnd(at)
	tag, first := l.src[at:end], l.byteAt(at)
	if first == '"' || first == '\'' || first == '`' {
		if n := strings.IndexAny(l.src[at+1:], string(first)+"\n"); n > 0 && l.src[at+1+n] == first {
			tag, end = l.src[at+1:at+1+n], at+n+2
		}
	}
	_, before := l.last()
	plain := !indented && (first >= 'a' && first <= 'z' || first == '@' || first == '"' || first == '\'')
	if tag == "" || txt.IsDigit(first) || before == "class" || !l.rubyExpectsValue(2) || plain && !l.hasLine(end, tag) {
		l.emit(tokOperator, l.pos+2)
		return true
	}
	l.heredocs = append(l.heredocs, strings.TrimSpace(tag))
	l.emit(tokLiteral, end)
	return true
}

// hasLine reports whether a line after from holds text alone.
func (l *lexer) hasLine(from int, text string) bool {
	if l.fuel < 0 {
		return false
	}
	rest := l.src[from:]
	l.fuel -= len(rest) / 64
	return strings.Contains(rest, "\n"+text+"\n") || strings.Contains(rest, "\n"+text+"\r\n") || strings.HasSuffix(rest, "\n"+text)
}

func (l *lexer) rubyBlockComment() bool {
	if !l.ahead("=begin") || !l.fresh || l.byteAt(l.pos-1) == ' ' {
		return false
	}
	n := strings.Index(l.src[l.pos:], "\n=end")
	if n < 0 {
		l.broken = true
		l.skip(len(l.src))
		return true
	}
	l.skip(lineEnd(l.src, l.pos+n+1))
	return true
}

// rubyData leaves out the text after a line that says __END__.
func rubyData(l *lexer) {
	for _, line := range []string{"\n__END__\n", "\n__END__\r\n"} {
		if n := strings.Index(l.src, line); n >= 0 {
			l.blank(n+len(line), len(l.src))
			l.src = l.src[:n+1]
		}
	}
}
