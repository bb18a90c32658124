package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

// modes gives each flag that chooses what to do, and how many operands it takes.
var modes = []struct {
	name, usage string
	least, most int
	wants       string
}{
	{"cli", "call one tool and print its text: TOOL [JSON], where - reads the JSON from standard input",
		1, 2, "a tool's name, then its arguments as one quoted JSON object"},
	{"bootstrap", "register the server in .mcp.json as agy-subagent, as the Node server did", 0, 0, "no arguments"},
	{"restore", "undo a draft or an edit by agy, by the id in its receipt", 1, 1, "the id in an edit's receipt"},
	{"apply", "take an edit that was not applied, or redo one, by its id", 1, 1, "the id in an edit's receipt"},
	{"unlock", "forget the cloud's quota locks, after a change of plan or account", 0, 0, "no arguments"},
	{"version", "print the version", 0, 0, "no arguments"},
}

type options struct {
	mode     string    // "" to serve
	operands [2]string // "" where there are fewer
	cwd      string
}

func rootCommand(act func(options) error) *cobra.Command {
	var o options
	root := &cobra.Command{
		Use:     "spillway-mcp",
		Short:   "Spillway's tools, for Claude Code and other MCP clients",
		Long:    "With no flag, it serves on standard input and output.\nTo register it together with the hooks, run: spillway-hook install",
		Example: `spillway-mcp --cli local_file_scout '{"file_paths": ["db.go"], "query": "where is the file locked?"}'`,
		Args:    o.read,
		RunE:    func(*cobra.Command, []string) error { return act(o) },
	}
	root.Flags().StringVar(&o.cwd, "cwd", "", "the project's `folder`, in place of the current one")
	for _, m := range modes {
		root.Flags().Bool(m.name, false, m.usage)
	}
	return root
}

// read finds the mode, and checks its operands.
func (o *options) read(c *cobra.Command, operands []string) error {
	for _, m := range modes {
		switch chosen, _ := c.Flags().GetBool(m.name); {
		case !chosen:
		case o.mode != "":
			return fmt.Errorf("--%s and --%s cannot be combined", o.mode, m.name)
		case len(operands) < m.least || len(operands) > m.most:
			return fmt.Errorf("--%s takes %s", m.name, m.wants)
		default:
			o.mode = m.name
		}
	}
	if o.mode == "" && len(operands) > 0 {
		return fmt.Errorf("unexpected argument %q", operands[0])
	}
	copy(o.operands[:], operands)
	return nil
}
