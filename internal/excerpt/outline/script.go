package outline

const (
	scriptModifiers = "export default declare abstract async const"
	memberModifiers = "public private protected static readonly abstract override declare async accessor get set"
	testWords       = "describe it test suite context specify bench xdescribe xit xtest fdescribe fit"
	testHooks       = "before after beforeEach afterEach beforeAll afterAll"
)

// A scriptFinder reads JavaScript and TypeScript.
type scriptFinder struct {
	*scanner
	bound    map[int]bool    // "function" and "class" keywords whose value already has a name
	exported map[string]bool // names in export lists
	isModule bool            // the file has an export, so what lacks one is private
}

func findScript(s *scanner) {
	f := &scriptFinder{scanner: s, bound: map[int]bool{}, exported: map[string]bool{}}
	s.walk(f.visit)
	for i := range s.marks {
		m := &s.marks[i]
		m.public = m.public || m.kind != KindMethod && m.kind != KindTest && m.kind != KindBlock && (!f.isModule || f.exported[m.name])
	}
}

func (f *scriptFinder) visit(i, in int) {
	kind, before := f.toks[i].kind, f.kind(i-1)
	if kind == '{' && f.toks[i].scope == scopeCode && f.opensTypeLiteral(i, in) {
		f.setScope(i, scopeType)
	}
	member := f.scopeOf(in) == scopeMembers
	if !member && f.kind(in) == '{' && (i-1 == in || before == ',') && f.objectMember(i) {
		return
	}
	if kind != tokWord || before == '.' || member && !f.bound[i] {
		return
	}
	switch f.text(i) {
	case "function":
		f.function(i)
	case "class", "interface", "enum", "namespace", "module", "global":
		f.container(i)
	case "type":
		f.alias(i)
	case "const", "let", "var":
		f.variables(i, in)
	case "export":
		f.export(i)
	}
	if f.toks[i].fresh && before != '=' || before == ';' || before == '{' || before == '}' || f.among(i-1, "await else") ||
		before == ')' && f.text(f.prev(i)-1) == "if" {
		f.statement(i, in)
	}
}

// declare records m, after extending it back over modifiers and decorators.
func (f *scriptFinder) declare(m mark) {
	for {
		if f.among(m.first-1, scriptModifiers) && (!f.fresh(m.first) || f.fresh(m.first-1) || f.text(m.first-2) == "export") {
			m.first = f.prev(m.first)
			m.public = m.public || f.among(m.first, "export declare")
		} else if at := f.annotationBefore(m.first); at >= 0 {
			m.first = at
		} else {
			break
		}
	}
	f.add(m)
}

func (f *scriptFinder) function(i int) {
	at := f.skip(i+1, '*')
	m := mark{kind: KindFunction, first: i, at: at}
	if f.kind(at) != tokWord {
		m.name = "default"
	}
	m.body = f.pastSignature(f.skip(at, tokWord))
	if m.body < 0 || f.bound[i] || m.name != "" && !f.followsDefault(i) {
		return
	}
	m.last = f.bodyLast(m.body)
	f.declare(m)
}

func (f *scriptFinder) followsDefault(i int) bool {
	return f.text(i-1) == "default" || f.text(i-2) == "default" && f.among(i-1, "async abstract")
}

// bodyLast returns the last token of a declaration whose signature ends just before i.
func (s *scanner) bodyLast(i int) int {
	if k := s.kind(i); k == '{' || k == ';' {
		return s.partner(i)
	}
	return i - 1
}

// container records the class, interface, enum or namespace whose keyword is at i.
func (f *scriptFinder) container(i int) {
	word := f.text(i)
	m := mark{kind: word, first: i, at: i + 1}
	named := f.kind(i+1) == tokWord && !f.fresh(i+1) && !f.among(i+1, "extends implements in of as instanceof")
	switch {
	case word == "global":
		m.kind, m.at, named = KindModule, i, f.text(i-1) == "declare"
	case word == "namespace" || word == "module":
		m.kind, m.name, named = KindModule, f.title(i+1), named || f.kind(i+1) == tokLiteral
	case word == "class" && !named && (f.kind(i+1) == '{' || f.among(i+1, "extends implements")):
		m.name, m.at, named = "default", i, true
	}
	if !named {
		return
	}
	for m.body = m.at + 1; f.kind(m.body) != '{'; m.body = max(f.next(m.body), f.pastTypeArguments(m.body)) {
		if k := f.kind(m.body); f.stops(m.body) || k == ';' || k == '=' || k == ':' {
			return
		}
	}
	m.last = f.partner(m.body)
	if m.kind == KindClass || m.kind == KindInterface {
		f.members(m.body, m.kind == KindClass)
	}
	if !f.bound[i] && (m.name != "default" || f.followsDefault(i)) {
		f.declare(m)
	}
}

func (f *scriptFinder) alias(i int) {
	if f.kind(i+1) != tokWord || f.fresh(i+1) || f.text(i-1) == "import" {
		return
	}
	if equals := f.pastTypeArguments(i + 2); f.kind(equals) == '=' {
		f.declare(mark{kind: KindType, first: i, at: i + 1, body: equals, last: f.skip(f.pastType(equals+1), ';') - 1})
	}
}

// value sets the kind, body and end of m, if the expression at i is a function or a class.
func (f *scriptFinder) value(m *mark, i int) bool {
	if f.text(i) == "async" && f.kind(i+1) != tokArrow {
		i++
	}
	kind, body := KindFunction, i+1
	switch f.text(i) {
	case "function":
		body = f.pastSignature(f.skip(f.skip(i+1, '*'), tokWord))
		if after := f.next(body); f.kind(body) != '{' || f.kind(after) == '(' && !f.fresh(after) || f.text(after+1) == "call" {
			return false
		}
		f.bound[i] = true
	case "class":
		kind, f.bound[i] = KindClass, true
	default:
		if f.kind(i) != tokWord {
			body = f.pastSignature(i)
		}
		if f.kind(body) != tokArrow {
			return false
		}
	}
	m.kind, m.body, m.last = kind, body, f.statementEnd(body)
	return true
}

// variables records the declarators that hold functions or classes, and all those at the top level.
func (f *scriptFinder) variables(keyword, in int) {
	for at := keyword + 1; f.kind(at) == tokWord && f.text(at) != "enum"; {
		m := mark{first: at, at: at}
		equals := f.skip(at+1, '!')
		if f.kind(equals) == ':' {
			equals = f.pastType(equals + 1)
		}
		m.last = equals - 1
		if f.kind(equals) == '=' && !f.value(&m, equals+1) {
			m.last = f.statementEnd(equals + 1)
		}
		if m.kind == "" && (in < 0 && !f.mentions(equals, min(equals+2, m.last), "require") || f.wrapsFunction(equals+1, m.last)) {
			m.kind, m.body = KindVariable, equals
		}
		if at == keyword+1 {
			m.first = keyword
		}
		if m.kind != "" {
			f.declare(m)
		}
		if f.kind(m.last+1) != ',' {
			return
		}
		at = m.last + 2
	}
}

// wrapsFunction is true of a call such as useCallback(() => {...}) that takes several lines.
func (f *scriptFinder) wrapsFunction(first, last int) bool {
	open := f.partner(last)
	return f.kind(open) == '(' && f.kind(first) == tokWord && f.pastAngles(first+1) == open &&
		f.takesFunction(open) && f.multiline(first, last)
}

func (f *scriptFinder) takesFunction(open int) bool {
	for i := open + 1; !f.stops(i); i = f.next(i) {
		if f.kind(i) == tokArrow || f.text(i) == "function" {
			return true
		}
	}
	return false
}

func (f *scriptFinder) export(i int) {
	f.isModule = true
	switch list := f.skip(i+1, tokWord); {
	case f.kind(list) == '{' && f.text(list-1) != "default":
		for j := list + 1; j < f.partner(list); j = f.next(j) {
			f.exported[f.text(j)] = true
		}
	case f.text(i+1) == "default" && !f.among(i+2, "function class abstract interface") && f.text(i+3) != "function":
		f.exported[f.text(i+2)] = true
		m := mark{name: "default", first: i, at: i, last: f.statementEnd(i + 2), public: true}
		if !f.value(&m, i+2) {
			m.kind, m.body = KindVariable, i
		}
		if m.kind != KindVariable || f.multiline(i, m.last) {
			f.add(m)
		}
	}
}
