package outline

import (
	"go/ast"
	"go/parser"
	gotoken "go/token"
	"strings"
)

// findGo gives go/parser the file's top level only, which is several times cheaper than all of it
// and survives a half-edited body. Local types and subtests are read off the tokens.
func findGo(s *scanner) {
	text, origin := s.goTopLevel()
	if s.dense {
		return
	}
	file, err := parser.ParseFile(gotoken.NewFileSet(), "", text, parser.SkipObjectResolution)
	if err != nil {
		s.broken = true
		return
	}
	g := goFinder{s, origin, file.FileStart}
	for _, decl := range file.Decls {
		switch d := decl.(type) {
		case *ast.FuncDecl:
			g.function(d)
		case *ast.GenDecl:
			g.group(d)
		}
	}
	s.walk(func(i, in int) {
		if in < 0 || s.toks[i].kind != tokWord {
			return
		}
		switch s.text(i) {
		case "type":
			s.goLocalType(i)
		case "Run", "Describe", "DescribeTable", "Context", "When", "It", "Convey":
			s.goSubtest(i)
		}
	})
}

// goTopLevel returns the source without comments, the text of literals, or the inside of any braces
// but an interface's. For each byte, origin holds the index of the token that it came from.
func (s *scanner) goTopLevel() (text []byte, origin []int32) {
	text, origin = make([]byte, 0, len(s.src)/8), make([]int32, 0, len(s.src)/8)
	for i, left := 0, maxGoTokens(s.src); i < len(s.toks); i, left = i+1, left-1 {
		if left == 0 {
			s.giveUp()
			break
		}
		t := s.toks[i]
		switch {
		case t.fresh:
			text = append(text, '\n')
		case !s.touches(i):
			text = append(text, ' ')
		}
		if t.kind == tokLiteral {
			text = append(text, `"s"`...)
		} else {
			text = append(text, s.text(i)...)
		}
		for len(origin) < len(text) {
			origin = append(origin, int32(i))
		}
		if t.kind == '{' && s.text(i-1) != "interface" {
			i = int(t.pair) - 1
		}
	}
	return text, origin
}

type goFinder struct {
	*scanner
	origin []int32
	base   gotoken.Pos
}

func (g goFinder) token(pos gotoken.Pos) int {
	return int(g.origin[min(max(int(pos-g.base), 0), len(g.origin)-1)])
}

func (g goFinder) mark(kind string, name *ast.Ident, first gotoken.Pos, node ast.Node) mark {
	return mark{kind: kind, first: g.token(first), at: g.token(name.Pos()), last: g.token(node.End() - 1), public: name.IsExported()}
}

func (g goFinder) function(d *ast.FuncDecl) {
	m := g.mark(KindFunction, d.Name, d.Pos(), d)
	if d.Body != nil {
		m.body = g.token(d.Body.Lbrace)
	}
	if d.Recv != nil && len(d.Recv.List) > 0 {
		m.kind = KindMethod
		ast.Inspect(d.Recv.List[0].Type, func(n ast.Node) bool {
			if name, ok := n.(*ast.Ident); ok && m.owner == "" {
				m.owner = name.Name
			}
			return true
		})
	}
	g.add(m)
}

func (g goFinder) group(d *ast.GenDecl) {
	var names []string
	public := false
	for _, spec := range d.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			first := d.Pos()
			if d.Lparen.IsValid() {
				first = spec.Pos()
			}
			g.typeSpec(spec, first)
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				names, public = append(names, name.Name), public || name.IsExported()
			}
		}
	}
	if len(names) > 0 {
		first := g.token(d.Pos())
		g.add(mark{name: strings.Join(names, ", "), kind: KindVariable, public: public,
			first: first, at: first, body: first + 1, last: g.token(d.End() - 1)})
	}
}

func (g goFinder) typeSpec(spec *ast.TypeSpec, first gotoken.Pos) {
	m := g.mark(KindType, spec.Name, first, spec)
	switch t := spec.Type.(type) {
	case *ast.StructType:
		m.kind, m.body = KindStruct, g.token(t.Fields.Opening)
	case *ast.InterfaceType:
		m.kind, m.body = KindInterface, g.token(t.Methods.Opening)
		for _, method := range t.Methods.List {
			if len(method.Names) > 0 {
				g.add(g.mark(KindMethod, method.Names[0], method.Pos(), method))
			}
		}
	}
	g.add(m)
}

func (s *scanner) goLocalType(i int) {
	if s.kind(i+1) == '(' {
		for at := i + 2; s.kind(at) == tokWord; at = s.skip(s.lineLast(at)+1, ';') {
			s.goLocalSpec(at, at)
		}
	} else if s.kind(i+1) == tokWord {
		s.goLocalSpec(i, i+1)
	}
}

func (s *scanner) goLocalSpec(first, at int) {
	m := mark{kind: KindType, first: first, at: at, last: s.lineLast(at)}
	if m.body = s.partner(m.last); s.among(m.body-1, "struct interface") {
		m.kind = s.text(m.body - 1)
	}
	s.add(m)
}

// goSubtest records t.Run("title", func...) and the like.
func (s *scanner) goSubtest(i int) {
	if s.kind(i+1) != '(' || s.kind(i+2) != tokLiteral || !s.mentions(i+3, s.partner(i+1), "func") {
		return
	}
	first := i
	for s.kind(first-1) == '.' && s.kind(first-2) == tokWord {
		first -= 2
	}
	s.add(mark{name: s.title(i + 2), kind: KindTest, first: first, at: i, body: i + 2, last: s.partner(i + 1)})
}
