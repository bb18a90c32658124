package outline

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxShellSource bounds the parser's recursion, which is as deep as the input is long at worst.
const maxShellSource = 512 << 10

// parseShell tries the dialects in turn, and returns nil when none accepts src. Offsets in the
// result are those of src.
func parseShell(src string) *syntax.File {
	if len(src) > maxShellSource {
		return nil
	}
	dialects := []syntax.LangVariant{syntax.LangBash, syntax.LangZsh, syntax.LangMirBSDKorn}
	if strings.Contains(src, "@test ") {
		dialects = []syntax.LangVariant{syntax.LangBats, syntax.LangBash}
	}
	ascii := []byte(src) // the parser refuses invalid UTF-8, and no syntax lies outside ASCII
	for i, c := range ascii {
		if c >= 0x80 || c == 0 {
			ascii[i] = '_'
		}
	}
	for _, dialect := range dialects {
		parser := syntax.NewParser(syntax.Variant(dialect), syntax.KeepComments(true))
		if file, err := parser.Parse(strings.NewReader(string(ascii)), ""); err == nil {
			return file
		}
	}
	return nil
}

// offsets returns where a node starts and ends in a source of the given size.
func offsets(n syntax.Node, size int) (start, end int) {
	end = min(int(n.End().Offset()), size)
	return min(int(n.Pos().Offset()), end), end
}

func findShell(s *scanner) {
	file := parseShell(s.src)
	if file == nil {
		s.broken = true
		return
	}
	add := func(kind string, whole, name syntax.Node, body *syntax.Stmt) {
		if body == nil || body.Cmd == nil {
			return
		}
		first, _ := offsets(whole, len(s.src))
		at, end := offsets(name, len(s.src))
		open, past := offsets(body.Cmd, len(s.src))
		text := strings.Trim(s.src[at:end], `"'`)
		s.marks = append(s.marks, mark{name: text, kind: kind, first: first, at: at, body: open, last: max(past-1, first),
			public: kind == KindFunction && !strings.HasPrefix(text, "_")})
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.FuncDecl:
			if n.Name != nil {
				add(KindFunction, n, n.Name, n.Body)
			}
		case *syntax.TestDecl:
			add(KindTest, n, n.Description, n.Body)
		}
		return true
	})
}

// blankShell leaves a script that does not parse as it is.
func blankShell(src []byte) {
	file := parseShell(string(src))
	if file == nil {
		return
	}
	blank := func(n syntax.Node, margin int) {
		if start, end := offsets(n, len(src)); start+margin <= end-margin {
			blankOut(src[start+margin : end-margin])
		}
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Comment:
			blank(n, 0)
		case *syntax.SglQuoted, *syntax.DblQuoted:
			blank(n, 1)
			return false
		case *syntax.Redirect:
			if n.Hdoc != nil && len(n.Hdoc.Parts) > 0 {
				blank(n.Hdoc, 0)
			}
		}
		return true
	})
}
