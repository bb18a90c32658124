package outline

import "strings"

// A quote is one way of writing a string.
type quote struct {
	open, close string
	hole        string // opens interpolated code, which runs to the partner of its bracket
	nests       bool   // brackets like the one that ends open come in pairs within
	formats     bool   // a hole may end in ":format", and a doubled brace is plain text
	raw         bool   // a backslash is plain text
	doubled     bool   // the closer is escaped by doubling it
	multiline   bool
}

// quoted reads the string that q opens here. One that never closes breaks the file.
func (l *lexer) quoted(q *quote) {
	if l.tryQuoted(q) {
		return
	}
	l.broken = true
	if q.multiline {
		l.literalTo(len(l.src))
	} else {
		l.literalTo(lineEnd(l.src, l.pos))
	}
}

// tryQuoted reads the string that q opens here, or else consumes nothing.
func (l *lexer) tryQuoted(q *quote) bool {
	before := l.save()
	l.pos += len(q.open)
	closed := l.fuel >= 0 && l.stringBody(q)
	end := l.pos
	l.restore(before)
	if closed {
		l.literalTo(end)
	} else {
		l.fuel -= end - l.pos
	}
	return closed
}

// stringBody moves past the closing quote, and reports whether there was one.
func (l *lexer) stringBody(q *quote) bool {
	closer, hole := q.close[0], q.close[0]
	if q.hole != "" {
		hole = q.hole[0]
	}
	opener, depth := q.open[len(q.open)-1], 0
	for l.pos < len(l.src) {
		switch c := l.src[l.pos]; {
		case c != closer && c != hole && c != opener && c != '\\' && c != '\n':
			l.pos++
		case q.nests && c == opener:
			l.pos, depth = l.pos+1, depth+1
		case c == closer && depth > 0:
			l.pos, depth = l.pos+1, depth-1
		case c == '\n' && !q.multiline:
			return false
		case q.formats && l.ahead("{{"), q.doubled && c == closer && l.byteAt(l.pos+1) == closer:
			l.pos += 2
		case q.hole != "" && l.ahead(q.hole):
			l.pos += len(q.hole)
			if !l.hole(q) {
				return false
			}
		case c == '\\' && !q.raw:
			l.escape(q)
		case l.ahead(q.close):
			l.pos += len(q.close)
			for q.raw && q.close == `"""` && l.ahead(`"`) {
				l.pos++
			}
			return true
		default:
			l.pos++
		}
	}
	return false
}

func (l *lexer) escape(q *quote) {
	switch {
	case l.ahead("\\\r\n"):
		l.pos += 3
	case q.formats && l.ahead(`\{`):
		l.pos++
	default:
		l.pos = min(l.pos+2, len(l.src))
	}
}

// hole moves past interpolated code and its closer, and reports whether the code balanced.
func (l *lexer) hole(q *quote) bool {
	if l.nesting >= maxNesting {
		return false
	}
	opener, wasBroken := q.hole[strings.IndexAny(q.hole, "({")], l.broken
	outer := len(l.open)
	l.pos--
	l.punct(opener)
	l.broken = false
	l.nesting++
	l.code(q)
	l.nesting--
	ok := !l.broken && !l.dense
	l.open = l.open[:outer]
	l.broken = wasBroken
	for depth := 0; ok && l.pos < len(l.src); {
		c := l.src[l.pos]
		l.pos++
		switch {
		case c == closerOf(opener) && depth == 0:
			return true
		case !q.formats:
			return false
		case c == '{':
			depth++
		case c == '}':
			depth--
		}
	}
	return false
}

// literalTo makes one token of the text up to end.
func (l *lexer) literalTo(end int) {
	from, to := l.pos, end
	if c := l.byteAt(from); (c == '"' || c == '\'' || c == '`') && to-from > 1 && l.src[to-1] == c {
		from, to = from+1, to-1
	}
	l.blank(from, to)
	l.emit(tokLiteral, end)
}

// literalThrough makes one token of the text up to and including the first closer at or after from.
func (l *lexer) literalThrough(from int, closer string) {
	n := strings.Index(l.src[from:], closer)
	if n < 0 {
		l.broken = true
		l.literalTo(len(l.src))
		return
	}
	l.literalTo(from + n + len(closer))
}

// runOf counts the bytes c that start at from.
func (l *lexer) runOf(c byte, from int) int {
	n := 0
	for l.byteAt(from+n) == c {
		n++
	}
	return n
}

// A checkpoint is a place that the lexer can go back to.
type checkpoint struct {
	pos, toks, open int
	fresh           bool
}

func (l *lexer) save() checkpoint { return checkpoint{l.pos, len(l.toks), len(l.open), l.fresh} }

func (l *lexer) restore(c checkpoint) {
	l.pos, l.toks, l.open, l.fresh = c.pos, l.toks[:c.toks], l.open[:c.open], c.fresh
}

// heredocBodies passes over the bodies of the pending heredocs. Each becomes a token, so that a
// declaration which ends in one covers it.
func (l *lexer) heredocBodies() {
	for len(l.heredocs) > 0 {
		end := l.pos
		for found := false; !found; {
			if end >= len(l.src) {
				l.skip(len(l.src))
				return
			}
			next := lineEnd(l.src, end)
			found = strings.TrimSpace(l.src[end:next]) == l.heredocs[0]
			end = next + 1
		}
		l.heredocs, l.fresh = l.heredocs[1:], false
		l.literalTo(end - 1)
		l.pos, l.fresh = min(end, len(l.src)), true
	}
}
