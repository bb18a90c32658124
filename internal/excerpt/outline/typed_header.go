package outline

// A header is a statement up to its body, value or semicolon.
type header struct {
	first, end int
	keyword    int // class, struct and the like, or -1
	name       int // of the function, or -1
	params     int // the function's "(", or -1
	colon      int // opens a list of bases or initialisers, or -1
}

func (f *typedFinder) readHeader(first int) header {
	h := header{first: first, keyword: -1, name: -1, params: -1, colon: -1}
	for i := first; ; i = f.next(i) {
		switch k := f.kind(i); {
		case k == '{' && h.colon >= 0 && h.params >= 0 && f.dialect == dialectC && f.initialises(i):
		case k == '{', k == ';', k == '=', k == tokArrow, f.stops(i):
			h.end = i
			return h
		case k == '@' && f.text(i+1) != "interface":
			i = f.prev(f.pastAnnotation(i))
		case k == '<':
			i = max(i, f.pastAngles(i)-1)
		case k == ':' && h.colon < 0:
			h.colon = i
		case h.colon >= 0:
		case k == '(':
			f.noteParameters(&h, i)
		case k == tokWord && f.text(i) == "operator" && f.dialect != dialectJava && f.lacksName(h):
			i = f.noteOperator(&h, i)
		case k == tokWord && h.keyword < 0 && f.lacksName(h) && f.opensType(i):
			h.keyword, h.name, h.params = i, -1, -1
		}
	}
}

// lacksName is true until a header has parameters that are not just a macro's.
func (f *typedFinder) lacksName(h header) bool {
	return h.params < 0 || f.dialect == dialectC && isMacro(f.text(h.name))
}

// initialises tells "member{0}" in a constructor's initialisers from the body that follows them.
func (f *typedFinder) initialises(open int) bool {
	return f.kind(open-1) == '>' || f.kind(open-1) == tokWord && !isMacro(f.text(open-1)) || f.kind(f.next(open)) == ',' || f.kind(f.next(open)) == '{'
}

func (f *typedFinder) opensType(i int) bool {
	word, next := f.text(i), f.kind(i+1)
	switch {
	case f.lang.kindOf(word) == "" || f.kind(i-1) == '.':
		return false
	case word == "record":
		return next == tokWord && f.kind(i+2) != '=' && f.kind(i+2) != ';'
	}
	return next == tokWord || f.dialect == dialectC && (next == '{' || next == '[' || next == ':')
}

// noteParameters considers the "(" at open. The first that follows a name wins, unless that name
// looks like a macro and a later one does not.
func (f *typedFinder) noteParameters(h *header, open int) {
	name := open - 1
	if f.kind(name) == '>' {
		name = f.anglesStart(name) - 1
	}
	if f.dialect == dialectC {
		name, open = f.declarator(name, open)
	} else if k := f.kind(f.next(open)); f.dialect == dialectCSharp && f.isTuple(open, k) {
		return
	}
	if name < h.first || f.kind(name) != tokWord || f.dialect == dialectC && f.among(name, notFunctions) {
		return
	}
	if h.params < 0 || f.dialect == dialectC && isMacro(f.text(h.name)) && (!isMacro(f.text(name)) || h.name == h.first && name > f.next(h.params)) {
		h.name, h.params = name, open
	}
}

// isTuple is true of parentheses that are a C# type; after is the kind of the token that follows them.
func (f *typedFinder) isTuple(open int, after byte) bool {
	return after == tokWord && f.text(f.next(open)) != "where" || after == '[' || after == '?'
}

func (f *typedFinder) noteOperator(h *header, i int) int {
	open := i + 1
	if f.kind(open) == '(' && f.kind(open+2) == '(' {
		open += 2
	}
	for !f.stops(open) && f.kind(open) != '(' && f.kind(open) != ';' && f.kind(open) != '{' {
		open = f.next(open)
	}
	if f.kind(open) != '(' {
		return i
	}
	h.name, h.params = i, open
	return open
}
