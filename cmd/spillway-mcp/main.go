// Command spillway-mcp serves Spillway's tools over MCP on standard input and output.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spillway-hook/spillway/install"
	"github.com/spillway-hook/spillway/internal/draft"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/tools"
)

// version is set when a release is built.
var version = ""

const (
	heartbeat        = 5 * time.Second
	maxArgumentBytes = 16 << 20
)

// errReported is a failure whose text has been printed.
var errReported = errors.New("failed")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	dir, _ := os.Getwd() // without it, each call says that its workspace cannot be opened
	status := run(ctx, os.Args[1:], os.Stdin, os.Stdout, tools.Config{
		Version: buildVersion(), Dir: dir, Getenv: os.Getenv, Environ: os.Environ(), Now: time.Now, Log: os.Stderr, Heartbeat: heartbeat,
	})
	stop()
	os.Exit(status)
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// run returns 0 for success, 1 for a failure and 2 for a mistake in args.
func run(ctx context.Context, args []string, stdin io.Reader, stdout io.Writer, config tools.Config) int {
	if len(args) == 2 && args[0] == draft.WatchFlag {
		draft.Watch(args[1], stdin)
		return 0
	}
	o, err := parse(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(stdout, usage)
		return 0
	}
	if err != nil {
		fmt.Fprintf(config.Log, "spillway-mcp: %s; see spillway-mcp --help\n", excerpt.Printable(err.Error()))
		return 2
	}
	for _, notice := range o.ignored {
		fmt.Fprintln(config.Log, "spillway-mcp:", notice)
	}
	if err = act(ctx, o, stdin, stdout, config); err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(config.Log, "spillway-mcp:", excerpt.Printable(err.Error()))
	}
	return 1
}

func act(ctx context.Context, o options, stdin io.Reader, stdout io.Writer, config tools.Config) error {
	config, err := moved(config, o.cwd)
	if err != nil {
		return err
	}
	switch o.mode {
	case "version":
		_, err := fmt.Fprintln(stdout, "spillway-mcp", config.Version)
		return err
	case "bootstrap":
		self, _ := os.Executable() // without it, the program is looked for on PATH
		return install.Bootstrap(install.Env{Getenv: config.Getenv, Project: config.Dir, Self: self}, stdout)
	case "restore", "apply", "unlock":
		text, err := tools.New(config).Cloud(ctx, o.mode, o.operands[0])
		if err == nil {
			_, err = fmt.Fprintln(stdout, excerpt.Printable(text))
		}
		return err
	}
	server := tools.New(config)
	for _, problem := range server.Problems() {
		fmt.Fprintln(config.Log, "spillway-mcp:", excerpt.Printable(problem))
	}
	if o.mode == "" {
		if isTerminal(stdin) {
			fmt.Fprintln(config.Log, "spillway-mcp: waiting for an MCP client on standard input; see spillway-mcp --help")
		}
		return server.Serve(ctx, stdin, stdout)
	}
	if o.operands[1] == "-" {
		arguments, err := io.ReadAll(io.LimitReader(stdin, maxArgumentBytes))
		if err != nil {
			return err
		}
		o.operands[1] = string(arguments)
	}
	text, failed := server.Call(ctx, o.operands[0], cmp.Or(o.operands[1], "{}"))
	if _, err := fmt.Fprintln(stdout, excerpt.Printable(text)); err != nil || !failed {
		return err
	}
	return errReported
}

// moved makes cwd, if given, the project, in place of the one that the host named.
func moved(config tools.Config, cwd string) (tools.Config, error) {
	if cwd == "" {
		return config, nil
	}
	if !filepath.IsAbs(cwd) {
		cwd = filepath.Join(config.Dir, cwd)
	}
	if info, err := os.Stat(cwd); err != nil || !info.IsDir() {
		return config, fmt.Errorf("--cwd: %s is not a folder", cwd)
	}
	getenv := config.Getenv
	config.Dir, config.Getenv = filepath.Clean(cwd), func(name string) string {
		if name == "CLAUDE_PROJECT_DIR" {
			return ""
		}
		return getenv(name)
	}
	return config, nil
}

func isTerminal(r io.Reader) bool {
	file, ok := r.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	null, _ := os.Stat(os.DevNull)
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && !os.SameFile(info, null)
}
