package outline

import (
	"strings"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/txt"
)

// rustLiteral reads raw strings and characters, and leaves the quote of a lifetime alone.
func rustLiteral(l *lexer) bool {
	if l.ahead("'") {
		_, size := utf8.DecodeRuneInString(l.src[l.pos+1:])
		isChar := l.byteAt(l.pos+1) == '\\' || l.byteAt(l.pos+1+size) == '\''
		return isChar && l.tryQuoted(&plainQuotes[1])
	}
	if !txt.Listed("r br cr", l.prefix()) {
		return false
	}
	switch hashes := l.runOf('#', l.pos); {
	case l.byteAt(l.pos+hashes) == '"':
		l.literalThrough(l.pos+hashes+1, `"`+strings.Repeat("#", hashes))
	case hashes == 1: // r#type
		l.extend(l.wordEnd(l.pos + 1))
	default:
		return false
	}
	return true
}

// extend makes the latest token run to end.
func (l *lexer) extend(end int) {
	l.toks[len(l.toks)-1].end, l.pos = int32(end), end
}

// backquotedName reads `a name`, if it closes on this line.
func (l *lexer) backquotedName() bool {
	if !l.ahead("`") {
		return false
	}
	n := strings.IndexAny(l.src[l.pos+1:], "`\n")
	if n < 0 || l.src[l.pos+1+n] != '`' {
		return false
	}
	l.emit(tokWord, l.pos+n+2)
	return true
}

// kotlinLiteral reads backquoted names, and $$"..." strings, in which "${" is plain text.
func kotlinLiteral(l *lexer) bool {
	if l.ahead(`"`) && strings.HasSuffix(l.src[:l.pos], "$$") {
		q := l.lang.quotes[1]
		if l.ahead(`"""`) {
			q = l.lang.quotes[0]
		}
		q.hole = "$${"
		return l.tryQuoted(&q)
	}
	return l.backquotedName()
}

// swiftLiteral reads directives, #"raw strings"#, regular expressions and backquoted names.
func swiftLiteral(l *lexer) bool {
	hashes := l.runOf('#', l.pos)
	closer := l.src[l.pos : l.pos+hashes]
	switch rest := l.src[l.pos+hashes:]; {
	case hashes == 0 && l.ahead("/"):
		t, _ := l.last()
		return (l.fresh || isOneOf(t.kind, "=:(")) && isOneOf(l.byteAt(l.pos+1), `\^[(`) && l.regexp()
	case hashes == 0:
		return l.backquotedName()
	case strings.HasPrefix(rest, `"""`) && strings.TrimSpace(rest[3:lineEnd(rest, 0)]) == "":
		l.literalThrough(l.pos+hashes+3, `"""`+closer)
	case strings.HasPrefix(rest, `"`), strings.HasPrefix(rest, "/"):
		l.literalThrough(l.pos+hashes+1, rest[:1]+closer)
	case txt.Listed("if else elseif endif", l.directiveName(l.pos)):
		return l.directive()
	default:
		l.emit('#', l.pos+hashes)
	}
	return true
}

// cLiteral reads directives, raw strings and the quotes that separate digits.
func cLiteral(l *lexer) bool {
	t, _ := l.last()
	switch c := l.src[l.pos]; {
	case c == '#':
		return l.directive()
	case c == '\'' && t.kind == tokNumber && int(t.end) == l.pos:
		l.extend(l.wordEnd(l.pos + 1))
	case c == '"' && txt.Listed("R LR uR UR u8R", l.prefix()):
		const maxTag = 16
		tag, _, ok := strings.Cut(l.src[l.pos+1:min(l.pos+2+maxTag, len(l.src))], "(")
		if !ok {
			return false
		}
		l.literalThrough(l.pos+len(tag)+2, ")"+tag+`"`)
	default:
		return false
	}
	return true
}

// csharpLiteral reads directives, @names, and verbatim, interpolated and raw strings.
func csharpLiteral(l *lexer) bool {
	if l.ahead("#") {
		return l.directive()
	}
	const maxPrefix = 8
	at := l.pos
	for at < l.pos+maxPrefix && (l.byteAt(at) == '$' || l.byteAt(at) == '@') {
		at++
	}
	prefix, quotes := l.src[l.pos:at], l.runOf('"', at)
	verbatim := strings.Contains(prefix, "@")
	switch {
	case quotes == 0 && prefix == "@":
		l.emit(tokWord, l.wordEnd(at))
	case quotes >= 3 && !verbatim:
		l.literalThrough(at+quotes, l.src[at:at+quotes])
	case quotes > 0 && prefix != "":
		q := quote{open: `"`, close: `"`, raw: verbatim, doubled: verbatim, multiline: verbatim}
		if strings.Contains(prefix, "$") {
			q.hole, q.formats = "{", true
		}
		l.emit('$', at)
		l.quoted(&q)
	default:
		return false
	}
	return true
}

// phpMarkup passes over the text outside <?php ... ?>.
func phpMarkup(l *lexer) {
	for from := l.pos; ; {
		n := strings.Index(l.src[from:], "<?")
		if n < 0 {
			l.skip(len(l.src))
			return
		}
		from += n + 2
		if tag := strings.ToLower(l.src[from:l.wordEnd(from)]); tag == "" || tag == "php" {
			l.skip(from - 2)
			l.pos = from + len(tag)
			return
		}
	}
}

// phpLiteral reads heredocs, the end of a PHP block, and line comments, which that also ends.
func phpLiteral(l *lexer) bool {
	switch {
	case l.ahead("?>"):
		l.emit(';', l.pos+2)
		phpMarkup(l)
	case l.ahead("//"), l.ahead("#") && !l.ahead("#["):
		end := l.pos
		for end < len(l.src) && l.src[end] != '\n' && (l.src[end] != '?' || l.byteAt(end+1) != '>') {
			end++
		}
		l.skip(end)
	case l.ahead("<<<"):
		l.phpHeredoc()
	default:
		return false
	}
	return true
}

func (l *lexer) phpHeredoc() {
	end := lineEnd(l.src, l.pos)
	tag := strings.Trim(l.src[l.pos+3:end], " \t\r'\"")
	for end < len(l.src) && tag != "" {
		start := end + 1
		end = lineEnd(l.src, start)
		if rest, ok := strings.CutPrefix(strings.TrimLeft(l.src[start:end], " \t"), tag); ok && !isWordByte(l.byteAt(end-len(rest))) {
			l.literalTo(end - len(rest))
			return
		}
	}
	l.broken = true
	l.literalTo(end)
}

// tomlLiteral reads a multi-line string together with any quotes that touch its closer.
func tomlLiteral(l *lexer) bool {
	for i := range l.lang.quotes[:2] {
		if q := &l.lang.quotes[i]; l.ahead(q.open) {
			l.quoted(q)
			l.extend(l.pos + l.runOf(q.open[0], l.pos))
			return true
		}
	}
	return false
}
