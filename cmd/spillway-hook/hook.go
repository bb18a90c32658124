package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os/signal"
	"runtime/debug"
	"strconv"
	"syscall"

	"github.com/spillway-hook/spillway/hooks"
)

func (w world) host() hooks.Host {
	// A fatal error in the runtime exits with 2, which blocks a tool call. This makes it abort instead.
	debug.SetTraceback("crash")
	// The process lives for milliseconds; most calls can end before a first collection.
	debug.SetGCPercent(400)
	return hooks.Host{Stdin: w.stdin, Stdout: w.stdout, Getenv: w.getenv, Now: w.now}
}

// serveEvent never fails, since Claude Code would report that on every call, and Copilot deny the call.
func serveEvent(w world) {
	signal.Ignore(syscall.SIGPIPE)
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintln(w.stderr, "spillway-hook: panic:", cause)
		}
	}()
	if err := hooks.Serve(context.Background(), w.host()); err != nil {
		fmt.Fprintln(w.stderr, "spillway-hook:", err)
	}
}

func trapCommand() command {
	return command{
		name: "trap", operands: "STATUS",
		summary: "digest a failing command's output; called by the shell, not by people",
		example: `printf %s "$BASH_EXECUTION_STRING" | spillway-hook trap 1`,
		setup: func(*flag.FlagSet) action {
			return func(w world, operands []string) error {
				if len(operands) == 1 {
					if status, err := strconv.Atoi(operands[0]); err == nil {
						hooks.Trap(context.Background(), w.host(), status)
						return nil
					}
				}
				return errors.New("trap takes the shell's exit status; see spillway-hook trap --help")
			}
		},
	}
}
