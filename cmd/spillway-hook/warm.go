package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/gpu"
	"github.com/spillway-hook/spillway/policy"
)

func warmCommands() []command {
	return []command{{
		name: "warm", operands: "[MODEL]",
		summary: "load the local model and measure its speed",
		details: "Hooks use a model only while it is loaded, and never load one. Without MODEL, this takes local.model,\n" +
			"one that is already loaded, local.load_model or the preset's. It stays for local.keep_alive.",
		example: "spillway-hook warm\nspillway-hook warm qwen2.5-coder:7b",
		setup:   func(*flag.FlagSet) action { return warm },
	}}
}

func warm(w world, operands []string) error {
	if len(operands) > 1 {
		return errors.New("warm takes one model at most; see spillway-hook warm --help")
	}
	loaded := w.policy()
	for _, p := range loaded.Problems {
		fmt.Fprintln(w.stderr, p)
	}
	if terminal(w.stderr) {
		fmt.Fprintln(w.stderr, "Loading and measuring the model; a large one can take a minute.")
	}
	client := gpu.New(gpu.Config{
		Policy: loaded.Local, StateDir: policy.StateDir(loaded.Getenv), Getenv: loaded.Getenv, Now: w.now, Project: w.project(),
	})
	status, err := client.Warm(context.Background(), strings.Join(operands, ""))
	if err != nil {
		return err
	}
	lines := status.Lines()
	switch expires := status.Model.Expires; {
	case loaded.Local.KeepAlive == 0 && status.Server.Kind == gpu.Ollama:
		lines = append(lines, "keep alive: 0, so the model was unloaded again and hooks will not use it; raise local.keep_alive to keep it")
	case !expires.IsZero():
		lines = append(lines, "keep alive: until "+expires.Local().Format(time.DateTime)+", and longer if it is used")
	}
	_, err = fmt.Fprintln(w.stdout, strings.Join(lines, "\n"))
	return err
}
