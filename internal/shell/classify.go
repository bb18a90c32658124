// Package shell reads command lines. It never runs or rewrites one.
package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/spillway-hook/spillway/internal/txt"
)

// A Kind says what a command line prints.
type Kind int

// The kinds of output.
const (
	Unknown Kind = iota // a script, or a tool with no row: only the status and the text can tell
	Log                 // the chatter of building, testing, linting or installing
	Data                // something asked for, in which any line may be the answer
	Mixed               // data beside a log
	Fetched             // the log of a CI job or a service, asked for as data; the status is only that of fetching it
)

func (k Kind) String() string { return [...]string{"unknown", "log", "data", "mixed", "fetched"}[k] }

// A Class is what can be told of a command line before it runs.
type Class struct {
	Kind Kind
	// Family names the main command, such as "go test". It is made of this package's own words and
	// never holds an argument.
	Family string
	// Off is set by SPILLWAY=off anywhere in the line.
	Off bool
	// Measures is set when the line asks for benchmarks, and Tables for coverage or durations.
	Measures, Tables bool
	// Prints is set when the line selects tests, asks them to be verbose or turns their capture off.
	// Uncaptured is set when its runner always lets prints through.
	Prints, Uncaptured bool
	// Bounded is set when head or tail has already chosen how much of some output to show.
	Bounded bool
}

// maxDepth bounds how many `sh -c` strings, one inside another, are opened.
const maxDepth = 4

// Classify says what line prints. A line that does not parse is Unknown.
func Classify(line string) Class {
	var c classifier
	out := c.script(line)
	c.class.Kind = out.kind()
	c.class.Off = c.class.Off || offInPowerShell(line)
	c.class.Family = out.family
	if c.class.Family == "" {
		c.class.Family = "other"
	}
	return c.class
}

// A source is one sort of thing that reaches the terminal.
type source uint8

const (
	silent     source = 0
	fromLog    source = 1 << iota
	fromData          // cat, git diff, jq
	fromScript        // a program whose output may be results
	fromRecord        // docker logs, gh run view --log
)

// output is what a piece of a command line prints.
type output struct {
	sources source
	family  string
}

func (o output) has(s source) bool { return o.sources&s != 0 }

// and joins what two commands print. The last one that prints a log names the family.
func (o output) and(next output) output {
	if o.family == "" || next.has(fromLog) || o.sources == silent && next.sources != silent {
		o.family = next.family
	}
	o.sources |= next.sources
	return o
}

func (o output) kind() Kind {
	switch {
	case o.sources == fromRecord:
		return Fetched
	case o.has(fromRecord), o.has(fromData) && o.has(fromLog|fromScript), o.has(fromScript) && o.has(fromLog):
		return Mixed
	case o.has(fromData):
		return Data
	case o.has(fromLog):
		return Log
	default:
		return Unknown
	}
}

type classifier struct {
	class Class
	depth int
	// written holds what went into each file, so that `make >log; tail log` counts as make's output.
	written map[string]output
}

func parse(line string) (*syntax.File, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(strings.NewReader(line), "")
	}
	return file, nil
}

func (c *classifier) script(line string) output {
	file, err := parse(line)
	if err != nil || c.depth >= maxDepth {
		c.class.Off = c.class.Off || slices.ContainsFunc(strings.Fields(line), isOff)
		return output{sources: fromScript}
	}
	c.depth++
	defer func() { c.depth-- }()
	return c.statements(file.Stmts)
}

func (c *classifier) statements(list []*syntax.Stmt) (out output) {
	for _, s := range list {
		out = out.and(c.statement(s))
	}
	return out
}

func (c *classifier) statement(s *syntax.Stmt) output {
	if s == nil {
		return output{}
	}
	out := c.command(s.Cmd)
	file, both := destination(s.Redirs)
	if file == "" {
		return out
	}
	if c.written == nil {
		c.written = map[string]output{}
	}
	c.written[file] = c.written[file].and(out)
	if both || !out.has(fromLog) {
		out.sources = silent
	}
	return out
}

// destination returns the file that takes a statement's stdout, and whether stderr goes there too.
func destination(redirects []*syntax.Redirect) (file string, both bool) {
	for _, r := range redirects {
		fd := "1"
		if r.N != nil {
			fd = r.N.Value
		}
		switch target := wordText(r.Word); {
		case target == "/dev/stdout" || target == "/dev/stderr":
		case r.Op == syntax.RdrAll || r.Op == syntax.AppAll:
			file, both = target, true
		case fd == "1" && (r.Op == syntax.RdrOut || r.Op == syntax.AppOut || r.Op == syntax.RdrClob):
			file = target
		case fd == "2" && file != "":
			both = true
		}
	}
	return file, both
}

func (c *classifier) command(cmd syntax.Command) (out output) {
	switch cmd := cmd.(type) {
	case *syntax.CallExpr:
		return c.call(cmd)
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			return c.pipe(cmd)
		}
		return c.statement(cmd.X).and(c.statement(cmd.Y))
	case *syntax.Subshell:
		return c.statements(cmd.Stmts)
	case *syntax.Block:
		return c.statements(cmd.Stmts)
	case *syntax.TimeClause:
		return c.statement(cmd.Stmt)
	case *syntax.ForClause:
		return c.loop(cmd.Do)
	case *syntax.WhileClause:
		return c.statements(cmd.Cond).and(c.loop(cmd.Do))
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			out = out.and(c.statements(cmd.Cond)).and(c.statements(cmd.Then))
		}
	case *syntax.CaseClause:
		for _, item := range cmd.Items {
			out = out.and(c.statements(item.Stmts))
		}
	case *syntax.DeclClause:
		c.assignments(cmd.Args)
	}
	return out
}

// loop treats a body that only echoes as a script: a label repeated is a list of results.
func (c *classifier) loop(body []*syntax.Stmt) output {
	out := c.statements(body)
	if out.sources == silent && out.family == "echo" {
		out.sources = fromScript
	}
	return out
}

func (c *classifier) pipe(cmd *syntax.BinaryCmd) output {
	in, out := c.statement(cmd.X), c.statement(cmd.Y)
	call, ok := cmd.Y.Cmd.(*syntax.CallExpr)
	if file, _ := destination(cmd.Y.Redirs); !ok || file != "" {
		return out
	}
	switch words := unwrap(wordTexts(call.Args)); {
	case passesThrough(words):
		c.class.Bounded = c.class.Bounded || bounds(words)
		return in
	case out.sources == silent:
		return output{fromData, in.family}
	case in.has(fromLog) && !out.has(fromLog):
		return output{out.sources, in.family}
	}
	return out
}

func (c *classifier) assignments(list []*syntax.Assign) {
	for _, a := range list {
		if a.Name != nil && isOff(a.Name.Value+"="+wordText(a.Value)) {
			c.class.Off = true
		}
	}
}

func isOff(word string) bool { return strings.EqualFold(word, "SPILLWAY=off") }

func (c *classifier) call(call *syntax.CallExpr) output {
	c.assignments(call.Assigns)
	all := wordTexts(call.Args)
	words := unwrap(all)
	if slices.ContainsFunc(all[:len(all)-len(words)], isOff) {
		c.class.Off = true
	}
	if len(words) == 0 {
		if len(all) == 0 {
			return output{}
		}
		return output{sources: fromData} // env, nice and the like report when given no command
	}
	if inner, ok := inlineScript(words); ok {
		return c.script(inner)
	}
	switch name := program(words[0]); name {
	case "echo", "printf":
		if slices.ContainsFunc(call.Args, isComputed) {
			return output{fromScript, "echo"}
		}
		return output{silent, "echo"}
	case "sed", "perl":
		if slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "-i") || txt.Listed("-pi -Ei --in-place", word) }) {
			return output{silent, name}
		}
	case "cat", "tail", "head":
		if out, ok := c.written[words[len(words)-1]]; ok && out.sources != silent && len(operands(words[1:])) == 1 {
			c.class.Bounded = c.class.Bounded || bounds(words)
			return out
		}
	}
	out := lookUp(words)
	if out.has(fromLog | fromScript) {
		c.class.noteRequests(words)
	}
	return out
}
