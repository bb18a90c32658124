// Spillway-hook shows Claude Code the lines that matter of large Read and Bash results.
//
// With no arguments it handles one hook event from standard input. Run "spillway-hook --help" for
// the commands that people use.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/spillway-hook/spillway/policy"
)

// version is set when a release is built.
var version = ""

// A world is everything outside the program.
type world struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string
	dir            string // the working folder; empty if it has been deleted
	now            func() time.Time
}

// project is the folder of the project that the command was started in.
func (w world) project() string { return policy.ProjectDir(w.getenv, w.dir) }

// policy loads the settings as a hook would see them there.
func (w world) policy() policy.Loaded {
	return policy.Load(policy.Source{Getenv: w.getenv, Project: w.project()})
}

// terminal reports whether a stream of w is a person's screen.
func terminal(stream any) bool {
	f, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	if err != nil || info.Mode()&os.ModeCharDevice == 0 {
		return false
	}
	null, err := os.Stat(os.DevNull)
	return err != nil || !os.SameFile(info, null)
}

// colour reports whether standard output may be coloured.
func (w world) colour() bool {
	return w.getenv("NO_COLOR") == "" && w.getenv("TERM") != "dumb" && terminal(w.stdout)
}

func main() {
	dir, _ := os.Getwd()
	os.Exit(run(os.Args[1:], world{os.Stdin, os.Stdout, os.Stderr, os.Getenv, dir, time.Now}))
}

// run returns 0 or 1. It never returns 2, which would make Claude Code block a tool call.
func run(args []string, w world) int {
	err := dispatch(args, w)
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return 0
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(w.stderr, "spillway-hook:", err)
	}
	return 1
}

func commands() []command {
	var all []command
	for _, group := range [][]command{
		installCommands(), doctorCommands(), configCommands(), triageCommands(), scoutCommands(), warmCommands(), reportCommands(),
	} {
		all = append(all, group...)
	}
	return append(all, purgeCommand(), versionCommand(), trapCommand())
}

func dispatch(args []string, w world) error {
	if len(args) == 0 && !terminal(w.stdin) {
		serveEvent(w)
		return nil
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	switch args[0] {
	case "--version", "-version":
		args = []string{"version"}
	case "help", "--help", "-help", "-h":
		if len(args) == 1 {
			printOverview(w.stdout, commands())
			return nil
		}
		args = []string{args[1], "--help"}
	}
	for _, c := range commands() {
		if c.name == args[0] {
			return c.start(w, args[1:])
		}
	}
	return fmt.Errorf("unknown command %q; see spillway-hook --help", args[0])
}

func versionCommand() command {
	return command{
		name: "version", summary: "print the version", example: "spillway-hook version",
		setup: func(*flag.FlagSet) action {
			return func(w world, _ []string) error {
				_, err := fmt.Fprintln(w.stdout, "spillway-hook", buildVersion())
				return err
			}
		},
	}
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
