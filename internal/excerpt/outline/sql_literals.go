package outline

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// sqlDialect takes backquotes as the sign of MySQL, whose strings have backslash escapes.
func sqlDialect(l *lexer) {
	l.escapes = strings.Contains(l.src, "` (") || strings.Contains(l.src, "` VALUES") || strings.Contains(l.src, "ENGINE=")
}

// sqlLiteral reads dollar-quoted and escaped strings, and passes over what is meant for the client.
func sqlLiteral(l *lexer) bool {
	switch c := l.src[l.pos]; {
	case c == '$':
		end := l.wordEnd(l.pos + 1)
		if l.byteAt(end) != '$' || l.prefix() != "" && !l.follows("as") || l.delimited {
			return false
		}
		if l.follows("delimiter") {
			l.delimited = true
			return false
		}
		l.literalThrough(end+1, l.src[l.pos:end+1])
	case (c == '\'' || c == '"') && (l.escapes || strings.EqualFold(l.prefix(), "e")):
		l.quoted(&quote{open: string(c), close: string(c), doubled: true, multiline: true})
	case c == '#' && (l.escapes || l.fresh && !txt.IsLetter(l.byteAt(l.pos+1))):
		l.skip(lineEnd(l.src, l.pos))
	case c == '\\' && txt.IsLetter(l.byteAt(l.pos+1)): // a psql command
		end := lineEnd(l.src, l.pos)
		if l.byteAt(l.pos+1) == 'g' {
			l.emit(';', l.pos+1)
		}
		l.skip(end)
	case c == '[' && l.prefix() == "" && l.innermost() != '[' && !l.follows("array") && isWordByte(l.byteAt(l.pos+1)):
		return l.bracketedName()
	case c == ';':
		l.sqlSemicolon()
	default:
		return false
	}
	return true
}

func (l *lexer) follows(keyword string) bool {
	_, text := l.last()
	return strings.EqualFold(text, keyword)
}

// bracketedName reads T-SQL's [any text], in which "]]" stands for "]", if it closes on this line.
func (l *lexer) bracketedName() bool {
	const maxName = 130
	for at := l.pos + 1; at < min(l.pos+maxName, len(l.src)) && l.src[at] != '\n'; at++ {
		if l.src[at] != ']' {
			continue
		}
		if at++; l.byteAt(at) != ']' {
			l.emit(tokWord, at)
			return true
		}
	}
	return false
}

// sqlSemicolon also passes over the rows that follow COPY ... FROM stdin, which end at "\.".
func (l *lexer) sqlSemicolon() {
	isCopy := false
	for i := len(l.toks) - 1; i > 0 && l.toks[i].kind != ';' && !isCopy; i-- {
		from, t := l.toks[i-1], l.toks[i]
		isCopy = t.end-t.start == 5 && strings.EqualFold(l.src[from.start:t.end], "from stdin")
	}
	l.emit(';', l.pos+1)
	if !isCopy || l.fuel < 0 {
		return
	}
	if n := strings.Index(l.src[l.pos:], "\n\\."); n >= 0 {
		l.skip(l.pos + n + 3)
	} else {
		l.fuel -= len(l.src) - l.pos
	}
}
