package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
)

// A command is one word that can follow the program's name.
type command struct {
	name     string
	operands string // as the help shows them, such as "[FILE]"; empty if it takes none
	summary  string // one line, in lower case
	details  string // further help; may be empty
	example  string // one or more whole command lines
	// setup declares the flags and returns what to do once they are parsed.
	setup func(flags *flag.FlagSet) action
}

// An action gets the operands, with the flags taken out.
type action func(w world, operands []string) error

// errReported ends a command with status 1 when it has already said why.
var errReported = errors.New("already reported")

func (c command) start(w world, args []string) error {
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	act := c.setup(flags)
	operands, err := parse(flags, args)
	if err == nil && c.operands == "" && len(operands) > 0 {
		err = fmt.Errorf("unexpected argument %q", operands[0])
	}
	switch {
	case errors.Is(err, flag.ErrHelp):
		c.printHelp(w.stdout, flags)
		return nil
	case err != nil:
		return fmt.Errorf("%w; see spillway-hook %s --help", err, c.name)
	}
	return act(w, operands)
}

// parse lets flags come before or after operands, up to a "--".
func parse(flags *flag.FlagSet, args []string) ([]string, error) {
	var operands []string
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		rest := flags.Args()
		if used := len(args) - len(rest); len(rest) == 0 || used > 0 && args[used-1] == "--" {
			return append(operands, rest...), nil
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
}

func (c command) printHelp(out io.Writer, flags *flag.FlagSet) {
	var options strings.Builder
	flags.VisitAll(func(f *flag.Flag) {
		value, usage := flag.UnquoteUsage(f)
		if f.DefValue != "" && f.DefValue != "false" && f.DefValue != "0" {
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(&options, "  %-22s %s\n", strings.TrimSpace("--"+f.Name+" "+value), usage)
	})
	usage := "spillway-hook " + c.name
	if options.Len() > 0 {
		usage += " [flags]"
	}
	fmt.Fprintf(out, "Usage: %s\n\n%s%s.\n", strings.TrimSpace(usage+" "+c.operands), strings.ToUpper(c.summary[:1]), c.summary[1:])
	if c.details != "" {
		fmt.Fprintf(out, "\n%s\n", c.details)
	}
	if options.Len() > 0 {
		fmt.Fprintf(out, "\nFlags:\n%s", options.String())
	}
	fmt.Fprintf(out, "\nExample:\n  %s\n", strings.ReplaceAll(c.example, "\n", "\n  "))
}

func printOverview(out io.Writer, all []command) {
	fmt.Fprint(out, "Spillway shows Claude Code the lines that matter of large Read and Bash results.\n\n",
		"Usage: spillway-hook COMMAND [flags]\n",
		"With no command, it handles one Claude Code hook event from standard input.\n\nCommands:\n")
	for _, c := range all {
		fmt.Fprintf(out, "  %-11s %s\n", c.name, c.summary)
	}
	fmt.Fprint(out, "\nEach command has --help.\n\nExample:\n  spillway-hook install --dry-run\n")
}
