// Command spillway-mcp serves Spillway's tools over MCP on standard input and output.
package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spillway-hook/spillway/install"
	"github.com/spillway-hook/spillway/internal/cli"
	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/local/draft"
	"github.com/spillway-hook/spillway/internal/tools"
	"github.com/spillway-hook/spillway/internal/txt"
)

// version is set when a release is built.
var version = ""

const (
	heartbeat        = 5 * time.Second
	maxArgumentBytes = 16 << 20
)

func main() {
	if len(os.Args) == 3 && os.Args[1] == draft.WatchFlag {
		signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP) // it has to outlive the server
		draft.Watch(os.Args[2], os.Stdin)
		return
	}
	os.Exit(cli.Run(rootCommand(func(o options) error {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		dir, _ := os.Getwd() // without it, each call says that its workspace cannot be opened
		return act(ctx, o, os.Stdin, os.Stdout, tools.Config{
			Version: cli.Version(version), Dir: dir, Getenv: os.Getenv, Environ: os.Environ(), Now: time.Now, Log: os.Stderr, Heartbeat: heartbeat,
		})
	})))
}

func act(ctx context.Context, o options, stdin io.Reader, stdout io.Writer, config tools.Config) error {
	config, err := moved(config, o.cwd)
	if err != nil {
		return err
	}
	if config.Getenv(agy.DelegatedVariable) != "" && o.mode != "version" {
		if o.mode == "" {
			return tools.ServeNothing(ctx, config.Version, stdin, stdout)
		}
		return fmt.Errorf("--%s is refused in work that Spillway has delegated to agy; use agy's own tools", o.mode)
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
			_, err = fmt.Fprintln(stdout, txt.Printable(text))
		}
		return err
	}
	server := tools.New(config)
	for _, problem := range server.Problems() {
		fmt.Fprintln(config.Log, "spillway-mcp:", txt.Printable(problem))
	}
	if o.mode == "" {
		if cli.Terminal(stdin) {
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
	if _, err := fmt.Fprintln(stdout, txt.Printable(text)); err != nil || !failed {
		return err
	}
	return cli.ErrReported
}

// moved makes cwd, if given, the project, in place of the one that the host named.
func moved(config tools.Config, cwd string) (tools.Config, error) {
	if cwd == "" {
		return config, nil
	}
	cwd = disk.From(config.Dir, cwd)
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
