package outline

import "strings"

// sqlDialect takes backquotes as the sign of MySQL, whose strings have backslash escapes.
func sqlDialect(l *lexer) {
	l.escapes = strings.Contains(l.src, "` (") || strings.Contains(l.src, "` VALUES") || strings.Contains(l.src, "ENGINE=")
}

// sqlLiteral reads dollar-quoted and escaped strings, and passes over what is meant for the client.
func sqlLiteral(l *lexer) bool {
	switch c := l.src[l.pos]; {
	case c == '$':
		end := l.wordEnd(l.pos + 1)
		if l.byteAt(end) != '$' || l.prefix() != "" && !strings.EqualFold(l.prefix(), "as") || l.delimited {
			return false
		}
		if _, before := l.last(); strings.EqualFold(before, "delimiter") {
			l.delimited = true
			return false
		}
		l.literalThrough(end+1, l.src[l.pos:end+1])
	case (c == '\'' || c == '"') && (l.escapes || strings.EqualFold(l.prefix(), "e")):
		l.quoted(&quote{open: string(c), close: string(c), doubled: true, multiline: true})
	case c == '#' && (l.escapes || l.fresh && !isLetter(l.byteAt(l.pos+1))):
		l.skip(lineEnd(l.src, l.pos))
	case c == '\\' && isLetter(l.byteAt(l.pos+1)): // a psql command
		end := lineEnd(l.src, l.pos)
		if l.byteAt(l.pos+1) == 'g' {
			l.emit(';', l.pos+1)
		}
		l.skip(end)
	case c == ';':
		_, before := l.last()
		l.emit(';', l.pos+1)
		if n := 0; strings.EqualFold(before, "stdin") && l.fuel >= 0 { // COPY's rows end at "\."
			if n = strings.Index(l.src[l.pos:], "\n\\."); n < 0 {
				l.fuel -= len(l.src) - l.pos
				break
			}
			l.skip(l.pos + n + 3)
		}
	default:
		return false
	}
	return true
}

const (
	sqlRoutines = "function procedure proc trigger package event body"
	sqlObjects  = sqlRoutines + " table view type domain index sequence schema database extension policy rule aggregate " +
		"operator role user cast server publication statistics collation"
)

// An sqlFinder cuts a script into statements.
type sqlFinder struct {
	*scanner
	delimiter string // set by MySQL's DELIMITER; "" for ";"
	batched   bool   // the script has lines of GO or "/", to which a routine runs
}

func findSQL(s *scanner) {
	f := &sqlFinder{scanner: s}
	for i := range s.toks {
		f.batched = f.batched || f.endsBatch(i)
	}
	for i := 0; i < len(s.toks); {
		switch {
		case f.word(i) == "delimiter":
			last := s.lineLast(i + 1)
			if f.delimiter = s.between(i+1, last); f.delimiter == ";" {
				f.delimiter = ""
			}
			i = last + 1
		case f.endsBatch(i) || s.kind(i) != tokWord:
			i = s.next(i)
		default:
			i = f.statement(i) + 1
		}
	}
}

func (f *sqlFinder) word(i int) string {
	if f.kind(i) != tokWord {
		return ""
	}
	return strings.ToLower(f.text(i))
}

func (f *sqlFinder) endsBatch(i int) bool {
	return f.fresh(i) && (f.fresh(i+1) || f.kind(i+1) == tokNone) && (f.kind(i) == '/' || strings.EqualFold(f.text(i), "go"))
}

// statement records the statement at first, and returns its last token. One that creates nothing
// is recorded only when it takes several lines.
func (f *sqlFinder) statement(first int) int {
	m := mark{kind: KindStatement, first: first, at: first, body: first}
	object := f.object(first)
	word := f.word(object)
	m.last = f.statementLast(first, has(sqlRoutines, word))
	if object < 0 || object >= m.last {
		if f.multiline(first, m.last) {
			m.name = f.between(first, min(f.lineLast(first), first+3, m.last))
			f.add(m)
		}
		return m.last
	}
	switch word {
	case "table", "view":
		m.kind = KindTable
	case "function", "procedure", "proc", "aggregate", "trigger":
		m.kind = KindFunction
	case "type", "domain":
		m.kind = KindType
	case "package":
		m.kind = KindModule
	}
	m.at, m.name = f.objectName(object + 1)
	m.body, m.public = m.at, true
	if f.kind(m.at+1) == '(' {
		if m.body = m.at + 1; m.kind == KindFunction {
			m.body = f.partner(m.body)
		}
	}
	f.add(m)
	return m.last
}

// object returns the word that says what the statement at first creates, or -1.
func (f *sqlFinder) object(first int) int {
	const maxOptions = 20
	for i := first + 1; f.word(first) == "create" && i < first+maxOptions && f.kind(i) != ';'; i++ {
		if has(sqlObjects, f.word(i)) {
			return i
		}
	}
	return -1
}

// objectName returns the last part of a qualified name, without quotes.
func (f *sqlFinder) objectName(i int) (int, string) {
	for has("if not exists concurrently body on", f.word(i)) {
		i++
	}
	for f.kind(f.next(i)) == '.' {
		i = f.next(i) + 1
	}
	return i, strings.Trim(f.between(i, f.partner(i)), "[]\"`'")
}

func (f *sqlFinder) statementLast(first int, routine bool) int {
	depth := 0 // blocks that an END will close
	for i := f.next(first); i < len(f.toks); i = f.next(i) {
		switch word := f.word(i); {
		case f.endsBatch(i):
			return i - 1
		case f.delimiter != "":
			if strings.HasPrefix(f.src[f.toks[i].start:], f.delimiter) {
				return i
			}
		case f.kind(i) == ';' && depth <= 0 && (!routine || !f.batched):
			return i
		case word == "create" && f.fresh(i) && !routine && f.word(first) != "grant" && f.word(first) != "revoke":
			return i - 1
		case !routine || f.kind(i-1) == '.':
		case word == "begin" && !has("tran transaction", f.word(i+1)), word == "case" && f.word(i-1) != "end":
			depth++
		case word == "end" && !has("if loop while repeat", f.word(i+1)):
			depth--
		}
	}
	f.broken = f.broken || depth > 0 && !f.batched
	return len(f.toks) - 1
}
