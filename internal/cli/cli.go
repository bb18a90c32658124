// Package cli is what the two programs' command lines share.
package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/spillway-hook/spillway/internal/txt"
)

// ErrReported ends a command with status 1 when it has already said why.
var ErrReported = errors.New("already reported")

// Run carries out the command line. It returns 0 for success, 1 for a failure and 2 for a mistake
// in the arguments.
func Run(root *cobra.Command) int {
	root.SilenceErrors, root.SilenceUsage = true, true
	understood := false
	prepare(root, &understood)
	c, err := root.ExecuteC()
	switch {
	case err == nil:
		return 0
	case !understood:
		fmt.Fprintf(os.Stderr, "%s: %s\nSee %s --help\n", root.Name(), txt.Printable(strings.TrimSpace(err.Error())), c.CommandPath())
		return 2
	case !errors.Is(err, ErrReported):
		fmt.Fprintf(os.Stderr, "%s: %s\n", root.Name(), txt.Printable(err.Error()))
	}
	return 1
}

// prepare lays out the help of a command and those below it, and has each say when it starts.
func prepare(c *cobra.Command, started *bool) {
	c.Long = strings.TrimSpace(c.Short + ".\n\n" + c.Long)
	if c.Example != "" {
		c.Example = "  " + strings.ReplaceAll(c.Example, "\n", "\n  ")
	}
	if run := c.RunE; run != nil {
		c.RunE = func(c *cobra.Command, operands []string) error {
			*started = true
			return run(c, operands)
		}
	}
	for _, sub := range c.Commands() {
		prepare(sub, started)
	}
}

// Choices has the shell complete a flag with these values.
func Choices(c *cobra.Command, flag string, values ...string) {
	_ = c.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // fails only for no such flag
}

// Terminal reports whether a stream is a person's screen or keyboard.
func Terminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Version returns the version of a release, or else the one that Go recorded.
func Version(release string) string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}
