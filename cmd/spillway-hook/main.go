// Spillway-hook shows Claude Code the lines that matter of large Read and Bash results.
//
// With no arguments it handles one hook event from standard input. Run "spillway-hook --help" for
// the commands that people use.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/spillway-hook/spillway/internal/cli"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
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

// profile is what Claude Code would show there.
func (w world) profile() host.Profile { return settings.Load(w.getenv, w.project()).Profile() }

// colour reports whether standard output may be coloured.
func (w world) colour() bool {
	return w.getenv("NO_COLOR") == "" && w.getenv("TERM") != "dumb" && cli.Terminal(w.stdout)
}

// main exits with 0 or 1. A 2 would make Claude Code block a tool call.
func main() {
	w := world{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, getenv: os.Getenv, now: time.Now}
	if len(os.Args) == 1 && !cli.Terminal(w.stdin) {
		event := bufio.NewReader(w.stdin)
		if _, err := event.Peek(1); !errors.Is(err, io.EOF) {
			w.stdin = event
			serveEvent(w)
			return
		}
	}
	if isHostEvent(os.Args[1:]) {
		serveHost(w, os.Args[1:])
		return
	}
	if dir, err := os.Getwd(); err == nil {
		w.dir = disk.Resolved(dir) // as a host names it
	}
	os.Exit(min(1, cli.Run(w.rootCommand())))
}

func (w world) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:     "spillway-hook",
		Short:   "Spillway shows Claude Code the lines that matter of large Read and Bash results",
		Long:    "With no command, it handles the hook event on standard input, if there is one.",
		Example: "spillway-hook install --dry-run",
	}
	printVersion := func(*cobra.Command, []string) error {
		_, err := fmt.Fprintln(w.stdout, root.Name(), cli.Version(version))
		return err
	}
	wantsVersion := root.Flags().Bool("version", false, "print the version")
	root.RunE = func(*cobra.Command, []string) error {
		if *wantsVersion {
			return printVersion(root, nil)
		}
		return root.Help()
	}
	root.AddCommand(
		w.installCommand(), w.uninstallCommand(), w.doctorCommand(), w.configCommand(), w.triageCommand(), w.scoutCommand(), w.warmCommand(),
		w.statsCommand(), w.statuslineCommand(), w.replayCommand(), w.healthCommand(), w.transcriptCommand(), w.handoverCommand(),
		w.offCommand(), w.onCommand(), w.purgeCommand(), w.trapCommand(),
		&cobra.Command{Use: "version", Short: "Print the version", Example: "spillway-hook version", Args: cobra.NoArgs, RunE: printVersion},
	)
	return root
}
