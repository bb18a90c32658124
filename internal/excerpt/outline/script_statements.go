package outline

import "strings"

// statement records a.b.c = function, and calls that open a test or another titled block.
func (f *scriptFinder) statement(first, in int) {
	at := first
	for dot := f.skip(at+1, '!'); f.kind(dot) == '.' && f.kind(dot+1) == tokWord; dot = f.skip(at+1, '!') {
		at = dot + 1
	}
	if k := f.kind(at + 1); k == '(' || k == '<' || k == tokLiteral {
		f.call(first, at)
	}
	for i := at + 1; isOneOf(f.kind(i), "([.") || f.kind(i-1) == '.'; i = f.next(i) { // find(a).b[c].d
		if f.kind(i) == tokWord {
			at = i
		}
	}
	if f.kind(at+1) == '=' && f.kind(in) != '(' && !f.among(first-1, "const let var") && f.kind(first-1) != ',' {
		f.assignment(first, at)
	}
}

func (f *scriptFinder) assignment(first, at int) {
	m := mark{first: first, at: at}
	target, value := f.between(first, at), at+2
	for f.kind(value) == tokWord && (f.kind(value+1) == '.' || f.kind(value+1) == '=') {
		value += 2
	}
	if f.kind(value-1) != '=' || !f.value(&m, value) {
		return
	}
	if owner, _, ok := strings.Cut(target, ".prototype."); ok {
		m.kind, m.owner, m.public = KindMethod, owner, true
	}
	if target == "module.exports" {
		m.name = target
		if f.kind(value+1) == tokWord && f.text(value+1) != "extends" && f.among(value, "function class") {
			m.name, m.at = "", value+1
		}
	}
	f.add(m)
}

func (f *scriptFinder) call(first, at int) {
	m := mark{kind: KindBlock, first: first, at: first}
	open := f.pastAngles(at + 1)
	if f.kind(f.next(open)) == '(' && !f.fresh(f.next(open)) { // it.each(table)("title", ...)
		open = f.next(open)
	}
	if f.kind(open) != '(' {
		return
	}
	m.body, m.last = open+1, f.partner(open)
	titled := f.kind(open+1) == tokLiteral
	isTest := f.among(first, testWords) || titled && f.among(at, "test describe it")
	switch {
	case f.among(at, testHooks) && f.takesFunction(open):
		m.kind, m.at = KindTest, at
	case isTest && (titled && f.kind(open+2) != ')' || f.takesFunction(open)):
		m.kind = KindTest
		if titled {
			m.name = f.title(open + 1)
		}
	case titled && f.takesFunction(open) && f.multiline(first, m.last):
		m.name = f.between(first, at) + " " + f.title(open+1)
	default:
		return
	}
	f.add(m)
}
