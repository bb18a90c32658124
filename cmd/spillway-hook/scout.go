package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spillway-hook/spillway/internal/cli"
	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/view"
	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/local/gpu"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/txt"
)

func (w world) scoutCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "scout FILE...",
		Short: "Print the view of a file, or cite where some files answer a query",
		Long: "A view is what the model would get for a whole Read. It is printed even for a file that the\n" +
			"hook would leave alone; standard error then says why. Secret and binary files are skipped.",
		Example: "spillway-hook scout internal/db.go\n" +
			"spillway-hook scout internal/*.go --query 'where is the lease renewed?'",
		Args: cobra.MinimumNArgs(1),
	}
	query := c.Flags().String("query", "", "cite the places that answer this `TEXT`, instead of a view")
	past := c.Flags().String("transcript", "", "focus the view on the conversation in the file at `PATH`")
	tokens := c.Flags().Int("max-tokens", view.DefaultTokens, "keep the answer to a query under about `N` tokens")
	c.RunE = func(_ *cobra.Command, paths []string) error {
		switch asked := c.Flags().Changed("query"); {
		case asked && strings.TrimSpace(*query) == "":
			return errors.New("--query is empty; name a symbol or describe the code")
		case *tokens < 1:
			return errors.New("--max-tokens must be at least 1")
		case asked:
			return answerQuery(w, paths, view.Question{Query: *query, MaxTokens: *tokens})
		}
		return printViews(w, paths, *past)
	}
	return c
}

func answerQuery(w world, paths []string, q view.Question) error {
	for _, path := range paths {
		source, secret, err := readSource(w, path)
		if err != nil {
			return err
		}
		q.Files = append(q.Files, view.File{Path: path, Source: source, Secret: secret})
	}
	q.Picker = gpu.New(w.policy(), "", w.now).HookPicker()
	answer, err := view.Ask(context.Background(), q)
	if err == nil {
		_, err = io.WriteString(w.stdout, answer.Text)
	}
	return err
}

func printViews(w world, paths []string, past string) error {
	loaded := w.policy()
	req := view.Request{Project: w.project(), Policy: loaded.Read, Host: w.profile(), Force: true, Picker: gpu.New(loaded, "", w.now).HookPicker()}
	var tail, recent []transcript.Record
	if past != "" {
		past = w.abs(past)
		if tail, recent = transcript.Tail(past), transcript.Recent(past); len(tail) == 0 {
			fmt.Fprintf(w.stderr, "spillway-hook: no conversation found in %s; going on without cues\n", txt.Printable(past))
		}
	}
	for _, path := range paths {
		source, secret, err := readSource(w, path)
		if err != nil {
			return err
		}
		req.Path, req.Source = w.abs(path), source
		req.History = func() []conversation.Step { return transcript.History(tail) }
		plan := view.Decide(req)
		if secret {
			plan.Reason = view.Secret
		}
		name := txt.OneLine(path, 300)
		text := excerpt.Header + " Skipped " + name + ": " + string(plan.Reason) + ".\n"
		if plan.Reason != view.Secret && plan.Reason != view.NotText {
			req.History = func() []conversation.Step { return transcript.History(recent) }
			text = view.View(context.Background(), req, plan).String()
			if plan.Reason != "" {
				fmt.Fprintf(w.stderr, "spillway-hook: the hook would leave %s alone: %s\n", name, plan.Reason)
			}
		}
		if cli.Terminal(w.stdout) {
			text = txt.Printable(text)
		}
		if _, err := io.WriteString(w.stdout, text); err != nil {
			return err
		}
	}
	return nil
}

// readSource reads a file, unless it or the file that it links to may hold secrets.
func readSource(w world, path string) (source []byte, secret bool, err error) {
	if path = w.abs(path); secrets.LeadsToSecret(path) {
		return nil, true, nil
	}
	source, err = disk.Read(path, view.MaxFileBytes)
	switch {
	case errors.Is(err, disk.ErrNotRegular):
		err = fmt.Errorf("%w; name the files themselves, as in src/*.go", err)
	case errors.Is(err, disk.ErrTooLarge):
		err = fmt.Errorf("%w; search it with grep -n", err)
	}
	return source, false, err
}
