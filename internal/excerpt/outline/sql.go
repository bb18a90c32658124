package outline

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	sqlRoutines = "function procedure proc trigger package event"
	sqlObjects  = sqlRoutines + " table view type domain index sequence schema database extension policy rule aggregate " +
		"operator role user cast server publication statistics collation"
)

// An sqlFinder cuts a script into statements.
type sqlFinder struct {
	*scanner
	lower     string // the source with its ASCII letters in lower case
	delimiter string // set by MySQL's DELIMITER; "" for ";"
	batched   bool   // the script has lines of GO or "/", to which a routine runs
}

func findSQL(s *scanner) {
	lower := []byte(s.src)
	for i, c := range lower {
		if txt.IsLetter(c) {
			lower[i] |= 'a' - 'A'
		}
	}
	f := &sqlFinder{scanner: s, lower: string(lower)}
	for i := range s.toks {
		f.batched = f.batched || f.isSeparator(i) && (s.kind(i) != '/' || s.kind(i-1) == ';')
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
	return f.lower[f.toks[i].start:f.toks[i].end]
}

func (f *sqlFinder) endsBatch(i int) bool { return f.batched && f.isSeparator(i) }

func (f *sqlFinder) isSeparator(i int) bool {
	return f.fresh(i) && (f.fresh(i+1) || f.kind(i+1) == tokNone) && (f.kind(i) == '/' || f.word(i) == "go")
}

// statement records the statement at first, and returns its last token. One that creates nothing
// is recorded only when it takes several lines.
func (f *sqlFinder) statement(first int) int {
	m := mark{kind: KindStatement, first: first, at: first, body: first}
	object := f.object(first)
	word := f.word(object)
	m.last = f.statementLast(first, txt.Listed(sqlRoutines, word) || word == "type" && f.word(object+1) == "body", f.batched)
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
	if word == "package" {
		f.packageMembers(m.at, m.last)
	}
	return m.last
}

// packageMembers records the routines in a PL/SQL package.
func (f *sqlFinder) packageMembers(i, last int) {
	for ; i < last; i = f.next(i) {
		if !txt.Listed("function procedure", f.word(i)) {
			continue
		}
		m := mark{kind: KindFunction, first: i, at: i + 1, body: i + 1, public: true}
		for m.body < last && f.kind(m.body) != ';' && !txt.Listed("is as", f.word(m.body)) {
			m.body = f.next(m.body)
		}
		if m.last = m.body; f.kind(m.body) != ';' {
			m.last = f.blockLast(m.body, last)
		}
		f.add(m)
		i = m.last
	}
}

// blockLast returns the semicolon that ends a PL/SQL routine, whose declarations start at i.
func (f *sqlFinder) blockLast(i, limit int) int {
	depth, wanted := 0, 1 // bodies still to come: its own, and those of routines nested in it
	for ; i < limit && wanted > 0; i = f.next(i) {
		switch step := f.nesting(i); {
		case txt.Listed("function procedure", f.word(i)):
			wanted++
		case f.word(i) == "begin" && depth == 0 && wanted == 1:
			return f.statementLast(i-1, true, false)
		case f.word(i) == "begin" && depth == 0:
			wanted, depth = wanted-1, 1
		default:
			depth += step
		}
	}
	return limit
}

// nesting is 1 for a word that opens a block which END closes, and -1 for that END.
func (f *sqlFinder) nesting(i int) int {
	switch word := f.word(i); {
	case f.kind(i-1) == '.':
	case word == "begin" && !txt.Listed("tran transaction", f.word(i+1)), word == "case" && f.word(i-1) != "end":
		return 1
	case word == "end" && (!txt.Listed("if loop while repeat", f.word(i+1)) || f.fresh(i+1)):
		return -1
	}
	return 0
}

// object returns the word that says what the statement at first creates, or -1.
func (f *sqlFinder) object(first int) int {
	const maxOptions = 20
	if f.batched && f.word(first) == "alter" && txt.Listed("procedure proc function view", f.word(first+1)) {
		return first + 1 // T-SQL defines a routine anew this way
	}
	for i := first + 1; f.word(first) == "create" && i < first+maxOptions && f.kind(i) != ';'; i++ {
		if txt.Listed(sqlObjects, f.word(i)) {
			return i
		}
	}
	return -1
}

// objectName returns the last part of a qualified name, without quotes.
func (f *sqlFinder) objectName(i int) (int, string) {
	for txt.Listed("if not exists concurrently on", f.word(i)) || txt.Listed("package_body type_body event_trigger", f.word(i-1)+"_"+f.word(i)) {
		i++
	}
	for j := i; j == i || f.touches(j) && !isOneOf(f.kind(j), "(;"); j = f.next(j) {
		if f.kind(j) == '.' {
			i = j + 1
		}
	}
	return i, strings.Trim(f.between(i, f.partner(i)), "[]\"`'")
}

// statementLast finds the end of a statement. Semicolons within a routine's blocks do not end it,
// nor do any if it runs to the end of its batch.
func (f *sqlFinder) statementLast(first int, routine, toBatchEnd bool) int {
	depth := 0
	for i := f.next(first); i < len(f.toks); i = f.next(i) {
		switch {
		case f.endsBatch(i):
			return i - 1
		case f.delimiter != "":
			if strings.HasPrefix(f.src[f.toks[i].start:], f.delimiter) {
				return i
			}
		case f.kind(i) == ';' && depth <= 0 && (!routine || !toBatchEnd):
			return i
		case routine:
			depth += f.nesting(i)
		case f.fresh(i) && f.word(i) == "create" && !txt.Listed("grant revoke", f.word(first)):
			return i - 1
		}
	}
	f.broken = f.broken || depth > 0 && !toBatchEnd
	return len(f.toks) - 1
}
