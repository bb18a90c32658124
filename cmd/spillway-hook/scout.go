package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spillway-hook/spillway/internal/cli"
	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/search"
	"github.com/spillway-hook/spillway/internal/excerpt/view"
	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/local/gpu"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/internal/workspace"
)

func (w world) scoutCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "scout [PATH...]",
		Short: "Print the view of a file, or cite the code that answers a query",
		Long: "A view is what the model would get for a whole Read. It is printed even for a file that the\n" +
			"hook would leave alone; standard error then says why. Secret and binary files are skipped.\n" +
			"A query takes files, folders and globs, and with none searches the current folder.",
		Example: "spillway-hook scout internal/db.go\n" +
			"spillway-hook scout --query 'where is the lease renewed?'",
	}
	query := c.Flags().String("query", "", "cite the places that answer this `TEXT`, instead of a view")
	past := c.Flags().String("transcript", "", "focus the view on the conversation in the file at `PATH`")
	tokens := c.Flags().Int("max-tokens", search.DefaultTokens, "keep the answer to a query under about `N` tokens")
	c.RunE = func(_ *cobra.Command, paths []string) error {
		switch asked := c.Flags().Changed("query"); {
		case asked && strings.TrimSpace(*query) == "":
			return errors.New("--query is empty; name a symbol or describe the code")
		case *tokens < 1:
			return errors.New("--max-tokens must be at least 1")
		case asked:
			return answerQuery(w, paths, *query, *tokens)
		case len(paths) == 0:
			return errors.New("name a file to view, or ask a question with --query")
		}
		return printViews(w, paths, *past)
	}
	return c
}

func answerQuery(w world, names []string, query string, maxTokens int) error {
	if len(names) == 0 {
		names = []string{"."}
	}
	ctx, listing := context.Background(), w.listing()
	var secret []string
	for _, name := range names {
		if err := listing.Add(ctx, name); errors.Is(err, workspace.ErrSecret) {
			secret = append(secret, name)
		} else if err != nil {
			return err
		}
	}
	result, err := search.Find(ctx, query, listing.Files)
	if err != nil {
		return err
	}
	models := gpu.New(w.policy(), "", w.now)
	result.Rerank(ctx, models.Embedder())
	text := result.Answer(ctx, maxTokens, models.HookPicker()).Text
	if len(secret) > 0 {
		text += excerpt.Header + " Skipped (may hold secrets): " + txt.OneLine(txt.Some(secret), 200) + "\n"
	}
	if skipped := listing.Skipped(); skipped != "" {
		text += excerpt.Header + " " + skipped + "\n"
	}
	_, err = io.WriteString(w.stdout, text)
	return err
}

// listing starts a listing for the user's own question, in which only secret files are refused.
func (w world) listing() *workspace.Listing {
	dir := disk.Resolved(w.dir)
	check := func(path string) error {
		if secrets.IsSecretFile(path) {
			return workspace.ErrSecret
		}
		return nil
	}
	return &workspace.Listing{
		Dir: dir, Root: dir, Check: check,
		Resolve: func(name string) (string, error) {
			path, err := disk.Resolve(dir, name)
			return path, cmp.Or(err, check(disk.From(dir, name)), check(path))
		},
		Cite: func(_, given string) string { return filepath.ToSlash(given) },
	}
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
		err = fmt.Errorf("%w; name the files themselves, or ask about a folder with --query", err)
	case errors.Is(err, disk.ErrTooLarge):
		err = fmt.Errorf("%w; search it with grep -n", err)
	}
	return source, false, err
}
