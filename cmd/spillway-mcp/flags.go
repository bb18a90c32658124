package main

import (
	"flag"
	"fmt"
	"io"
)

const usage = `spillway-mcp offers Spillway's tools to Claude Code and other MCP clients.

Usage:
  spillway-mcp                     serve on standard input and output
  spillway-mcp --cli TOOL [JSON]   call one tool and print its text; - reads the JSON from standard input
  spillway-mcp --bootstrap         register the server in .mcp.json as agy-subagent, as the Node server did
  spillway-mcp --restore EDIT      undo a draft or an edit by agy, by the id in its receipt
  spillway-mcp --apply EDIT        take an edit that was not applied, or redo one
  spillway-mcp --unlock            forget the cloud's quota locks, after a change of plan or account
  spillway-mcp --version

Flags:
  --cwd DIR   the project, in place of the current folder

Example:
  spillway-mcp --cli local_file_scout '{"file_paths": ["db.go"], "query": "where is the file locked?"}'

To register the server together with the hooks, run: spillway-hook install
`

// modes gives each flag that chooses what to do, and how many operands it takes.
var modes = []struct {
	name        string
	least, most int
	wants       string
}{
	{"cli", 1, 2, "a tool's name, then its arguments as one quoted JSON object"},
	{"bootstrap", 0, 0, "no arguments"},
	{"restore", 1, 1, "the id in an edit's receipt"},
	{"apply", 1, 1, "the id in an edit's receipt"},
	{"unlock", 0, 0, "no arguments"},
	{"version", 0, 0, "no arguments"},
}

// ignoredFlags are the Node server's flags that Spillway accepts and does not act on.
var ignoredFlags = []struct{ name, why string }{
	{"write-docs", "the server's own instructions tell the model of its tools, so CLAUDE.md and AGENTS.md are left alone"},
	{"approve-all", "tools that run commands or change files keep their prompts; allow them yourself with /permissions"},
	{"fix-git-worktree", "Spillway never edits .git/config; spillway-hook doctor reports a setting that breaks agy"},
}

type options struct {
	mode     string    // "" to serve
	operands [2]string // "" where there are fewer
	cwd      string
	ignored  []string
}

// parse accepts flags before, between and after the operands.
func parse(args []string) (options, error) {
	var o options
	flags := flag.NewFlagSet("spillway-mcp", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&o.cwd, "cwd", "", "")
	for _, m := range modes {
		flags.Bool(m.name, false, "")
	}
	for _, f := range ignoredFlags {
		flags.BoolFunc(f.name, "", func(string) error {
			o.ignored = append(o.ignored, fmt.Sprintf("--%s is ignored: %s", f.name, f.why))
			return nil
		})
	}
	var operands []string
	for {
		if err := flags.Parse(args); err != nil {
			return o, err
		}
		if flags.NArg() == 0 {
			break
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
	for _, m := range modes {
		switch {
		case flags.Lookup(m.name).Value.String() != "true":
		case o.mode != "":
			return o, fmt.Errorf("--%s and --%s cannot be combined", o.mode, m.name)
		case len(operands) < m.least || len(operands) > m.most:
			return o, fmt.Errorf("--%s takes %s", m.name, m.wants)
		default:
			o.mode = m.name
		}
	}
	if o.mode == "" && len(operands) > 0 {
		return o, fmt.Errorf("unexpected argument %q", operands[0])
	}
	copy(o.operands[:], operands)
	return o, nil
}
