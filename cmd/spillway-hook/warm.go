package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spillway-hook/spillway/internal/cli"
	"github.com/spillway-hook/spillway/internal/local/gpu"
)

func (w world) warmCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "warm [MODEL]",
		Short: "Load the local model and measure its speed",
		Long: "Hooks use a model only while it is loaded, and never load one. Without MODEL, this takes local.model,\n" +
			"one that is already loaded, local.load_model or the preset's. It stays for local.keep_alive.\n" +
			"The embedding model that ranks the scout's matches is loaded too, if there is one.",
		Example: "spillway-hook warm\nspillway-hook warm qwen2.5-coder:7b",
		Args:    cobra.MaximumNArgs(1),
	}
	c.RunE = w.warm
	return c
}

func (w world) warm(_ *cobra.Command, operands []string) error {
	loaded := w.policy()
	for _, p := range loaded.Problems {
		fmt.Fprintln(w.stderr, p)
	}
	if cli.Terminal(w.stderr) {
		fmt.Fprintln(w.stderr, "Loading and measuring the model; a large one can take a minute.")
	}
	client := gpu.New(loaded, "", w.now)
	// The small model goes first, so that it cannot be what evicts the large one.
	embedder, embedErr := client.WarmEmbedder(context.Background())
	status, err := client.Warm(context.Background(), strings.Join(operands, ""))
	if named := len(operands) > 0 || loaded.Local.Model+loaded.Local.LoadModel != ""; errors.Is(err, gpu.ErrUnavailable) && !named && embedErr == nil {
		_, err = fmt.Fprintf(w.stdout, "model: %v\n%s\n", err, gpu.EmbedLine(embedder, nil))
		return err
	}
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
	lines = append(lines, gpu.EmbedLine(embedder, embedErr))
	_, err = fmt.Fprintln(w.stdout, strings.Join(lines, "\n"))
	return err
}
