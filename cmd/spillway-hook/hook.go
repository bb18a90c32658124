package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/signal"
	"runtime/debug"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/cloud"
	"github.com/spillway-hook/spillway/internal/host/claude"
	"github.com/spillway-hook/spillway/policy"
)

func (w world) process() hooks.Process {
	// A fatal error in the runtime exits with 2, which blocks a tool call. This makes it abort instead.
	debug.SetTraceback("crash")
	// The process lives for milliseconds; most calls can end before a first collection.
	debug.SetGCPercent(400)
	return hooks.Process{Stdin: w.stdin, Stdout: w.stdout, Getenv: w.getenv, Now: w.now, Greeting: func(p policy.Loaded) string {
		return cloud.LockNote(p.StateDir, w.now())
	}}
}

// serveEvent never fails, since Claude Code would report that on every call, and Copilot deny the call.
func serveEvent(w world) {
	w.stdout, w.stderr = pipe{w.stdout}, pipe{w.stderr}
	if err := hooks.Recovered(func() error { return claude.Serve(context.Background(), w.process()) }); err != nil {
		fmt.Fprintln(w.stderr, "spillway-hook:", err)
	}
}

// A pipe can lose its reader without killing the program. Most calls write nothing, and so do not
// pay for the thread that handles signals.
type pipe struct{ io.Writer }

func (p pipe) Write(data []byte) (int, error) {
	signal.Ignore(syscall.SIGPIPE)
	return p.Writer.Write(data)
}

func (w world) trapCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "trap STATUS",
		Short:   "Digest a failing command's output; called by the shell, not by people",
		Example: `printf %s "$BASH_EXECUTION_STRING" | spillway-hook trap 1`,
		Args:    cobra.ExactArgs(1),
		Hidden:  true,
		RunE: func(_ *cobra.Command, operands []string) error {
			status, err := strconv.Atoi(operands[0])
			if err != nil {
				return errors.New("trap takes the shell's exit status; see spillway-hook trap --help")
			}
			claude.Trap(context.Background(), w.process(), status)
			return nil
		},
	}
}
