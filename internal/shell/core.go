package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Core returns what a line runs, without its variables, redirects and the filters that it pipes
// into. A line that asks again for the same output in another way has the same core.
func Core(line string) string {
	file, err := parse(line)
	if err != nil {
		return line
	}
	var words []string
	var visit func(syntax.Node) bool
	visit = func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
				syntax.Walk(node.X, visit)
				return false
			}
		case *syntax.CallExpr:
			if len(node.Args) > 0 && node.Args[0].Lit() != "true" {
				for _, arg := range node.Args {
					words = append(words, line[arg.Pos().Offset():min(int(arg.End().Offset()), len(line))])
				}
			}
			return false
		case *syntax.Redirect:
			if node.Hdoc != nil {
				words = append(words, unquoted(node.Hdoc.Parts))
			}
		}
		return true
	}
	syntax.Walk(file, visit)
	return strings.Join(words, " ")
}
