// Command spillway-mcp serves Spillway's tools over MCP on standard input and output.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spillway-hook/spillway/internal/tools"
)

var version = "devel"

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, _ := os.Getwd()
	server := tools.New(tools.Config{
		Version: version, Dir: dir, Getenv: os.Getenv, Environ: os.Environ(), Now: time.Now, Log: os.Stderr, Heartbeat: 10 * time.Second,
	})
	if len(args) == 3 && args[0] == "--cli" {
		text, failed := server.Call(ctx, args[1], args[2])
		fmt.Println(text)
		if failed {
			return 1
		}
		return 0
	}
	if err := server.Serve(ctx, os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "spillway-mcp:", err)
		return 1
	}
	return 0
}
