package outline

import (
	"cmp"
	"strings"
)

const rubyTestWords = "describe context it specify example test feature scenario should xit xdescribe xcontext fit its " +
	"shared_examples shared_examples_for shared_context before after around setup teardown"

// A rubyFinder pairs each "end" with the keyword that it closes.
type rubyFinder struct {
	*scanner
	open   []rubyBlock
	titled map[int]mark // by the "do" that opens the block
	loopDo int          // a "do" that belongs to a loop, and so opens nothing
}

type rubyBlock struct {
	decl   mark // its kind is "" for if, while and the like
	in     int  // the bracket around it
	hidden bool // a bare "private" has been seen
}

func findRuby(s *scanner) {
	f := &rubyFinder{scanner: s, open: []rubyBlock{{in: -2}}, titled: map[int]mark{}, loopDo: -1}
	s.walk(f.visit)
	s.broken = s.broken || len(f.open) > 1
}

// isKeyword is false of a word that is a method's name or a label.
func (f *rubyFinder) isKeyword(i int) bool {
	before, dotted := f.kind(i-1), f.kind(i-2) == '.'
	called := (before == '.' || f.text(i-1) == "def") && !dotted || before == tokScope
	label := f.kind(i+1) == ':' && f.touches(i+1) && before != '?'
	aliased := !f.fresh(i) && (f.text(i-1) == "alias" || f.text(i-2) == "alias" && !f.fresh(i-1))
	return !called && !label && !aliased
}

func (f *rubyFinder) visit(i, in int) {
	if f.toks[i].kind != tokWord || !f.isKeyword(i) {
		return
	}
	if len(f.open) > maxBracketDepth {
		f.giveUp()
	}
	push := func(m mark) { f.open = append(f.open, rubyBlock{decl: m, in: in}) }
	switch word := f.text(i); word {
	case "end":
		f.closeBlock(i, in)
	case "def":
		if m := f.method(i); m.last > 0 {
			f.add(m)
		} else {
			push(m)
		}
	case "class", "module":
		push(f.container(i))
	case "begin", "case":
		push(mark{})
	case "if", "unless", "while", "until", "for":
		if word == "for" || f.startsExpression(i) {
			push(mark{})
			if word != "if" && word != "unless" {
				f.loopDo = f.blockStart(i, false)
			}
		}
	case "do":
		if i != f.loopDo {
			push(f.titled[i])
		}
	case "private", "protected", "public":
		if f.fresh(i) && f.fresh(i+1) {
			f.open[len(f.open)-1].hidden = word != "public"
		}
	default:
		if f.toks[i].fresh && f.kind(i-1) != ',' {
			f.titledBlock(i)
		}
	}
}

func (f *rubyFinder) closeBlock(i, in int) {
	top := f.open[len(f.open)-1]
	if top.in != in {
		f.broken = true
		return
	}
	f.open = f.open[:len(f.open)-1]
	if top.decl.last = i; top.decl.kind != "" {
		f.add(top.decl)
	}
}

// startsExpression tells an "if" that needs an "end" from one that modifies what precedes it.
func (f *rubyFinder) startsExpression(i int) bool {
	switch k := f.kind(i - 1); {
	case f.fresh(i):
		return true
	case k == tokWord:
		return f.among(i-1, "then else do begin and or not if elsif unless while until when case ensure") && f.isKeyword(i-1)
	case f.kind(i-2) == '.' && f.touches(i-1) && !isOpener(k): // an operator called as a method
		return false
	default:
		return k != tokLiteral && k != tokNumber && !isCloser(k) && (k != '*' || f.kind(i-2) != ',')
	}
}

// blockStart returns the "do", or else the brace, that opens the block of the statement at i, or -1.
func (f *rubyFinder) blockStart(i int, braces bool) int {
	for j := i + 1; !f.stops(j) && f.kind(j) != ';'; j = f.next(j) {
		switch k := f.kind(j - 1); {
		case f.fresh(j) && f.completes(f.prev(j)) && f.kind(j) != '.':
			return -1
		case f.text(j) == "do" && f.isKeyword(j), braces && f.kind(j) == '{' && (k == ')' || j == i+1):
			return j
		}
	}
	return -1
}

// method reads a def. Only one with "= value" for a body has its last token set.
func (f *rubyFinder) method(def int) mark {
	m := mark{kind: KindFunction, first: def, at: def + 1}
	if k := f.kind(f.next(m.at)); (k == '.' || k == tokScope) && !f.fresh(f.next(m.at)) {
		m.at = f.next(m.at) + 1
	}
	last := f.partner(m.at)
	for f.touches(last+1) && !f.stops(last+1) && f.kind(last+1) != '(' && f.kind(last+1) != ';' && (f.kind(last+1) != tokWord || f.text(last+1) == "@") {
		last = f.next(last+1) - 1
	}
	m.name = f.between(m.at, last)
	m.body = last
	if f.kind(last+1) == '(' && !f.fresh(last+1) {
		m.body = f.partner(last + 1)
	}
	m.public = !f.among(def-1, "private protected private_class_method") || f.fresh(def)
	m.public = m.public && (!f.open[len(f.open)-1].hidden || m.at > def+1)
	if f.kind(m.body+1) == '=' {
		m.last = f.statementEnd(m.body + 2)
		for f.kind(m.last+1) == ',' && !f.stops(m.last+2) {
			m.last = f.statementEnd(m.last + 2)
		}
	}
	return m
}

func (f *rubyFinder) container(i int) mark {
	m := mark{kind: f.text(i), first: i, at: i + 1, body: i + 1, public: true}
	if f.kind(m.at) == tokOperator { // class << self
		m.kind, m.at, m.body = KindImpl, i+2, i+2
		if around := f.open[len(f.open)-1].decl; f.text(m.at) == "self" && around.kind != "" {
			m.name = cmp.Or(around.name, f.text(around.at))
		}
		return m
	}
	for f.kind(m.at) == tokScope || f.kind(m.at+1) == tokScope {
		m.at++
	}
	m.body = m.at
	return m
}

// titledBlock notes a test block, or any call that takes a title and a block, such as a Rake task.
func (f *rubyFinder) titledBlock(first int) {
	at := first
	if f.kind(at+1) == '.' && f.text(at) == "RSpec" {
		at += 2
	}
	title := at + 1
	if f.kind(title) == '(' {
		title++
	}
	m := mark{kind: KindTest, first: first, at: at}
	if !f.among(at, rubyTestWords) {
		if m.kind = KindBlock; f.kind(title) != tokLiteral || f.among(at, "when elsif return let let! in") {
			return
		}
	}
	if m.body = f.blockStart(at, m.kind == KindTest); m.body < 0 || f.kind(title) == '.' || f.kind(title) == '=' {
		return
	}
	if f.kind(title) == tokLiteral {
		m.name = f.title(title)
	} else if title < m.body {
		m.name = strings.TrimSuffix(f.between(title, m.body-1), ")")
	}
	if m.kind == KindBlock {
		m.name = f.text(at) + " " + m.name
	}
	if f.kind(m.body) == '{' {
		m.last = f.partner(m.body)
		f.add(m)
	} else {
		f.titled[m.body] = m
	}
}
