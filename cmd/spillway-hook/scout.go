package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/gpu"
	"github.com/spillway-hook/spillway/internal/scout"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/transcript"
	"github.com/spillway-hook/spillway/policy"
)

func scoutCommands() []command {
	return []command{{
		name: "scout", operands: "FILE...",
		summary: "print the view of a file, or cite where some files answer a query",
		details: "A view is what the model would get for a whole Read. It is printed even for a file that the\n" +
			"hook would leave alone; standard error then says why. Secret and binary files are skipped.",
		example: "spillway-hook scout internal/db.go\n" +
			"spillway-hook scout internal/*.go --query 'where is the lease renewed?'",
		setup: func(flags *flag.FlagSet) action {
			query := flags.String("query", "", "cite the places that answer this `TEXT`, instead of a view")
			conversation := flags.String("transcript", "", "focus the view on the conversation in the file at `PATH`")
			tokens := flags.Int("max-tokens", scout.DefaultTokens, "keep the answer to a query under about `N` tokens")
			return func(w world, paths []string) error {
				asked := false
				flags.Visit(func(f *flag.Flag) { asked = asked || f.Name == "query" })
				switch {
				case len(paths) == 0:
					return errors.New("scout needs a file; see spillway-hook scout --help")
				case asked && strings.TrimSpace(*query) == "":
					return errors.New("--query is empty; name a symbol or describe the code")
				case *tokens < 1:
					return errors.New("--max-tokens must be at least 1")
				case asked:
					return answerQuery(w, paths, scout.Question{Query: *query, MaxTokens: *tokens})
				}
				return printViews(w, paths, *conversation)
			}
		},
	}}
}

func answerQuery(w world, paths []string, q scout.Question) error {
	for _, path := range paths {
		source, secret, err := readSource(w, path)
		if err != nil {
			return err
		}
		q.Files = append(q.Files, scout.File{Path: path, Source: source, Secret: secret})
	}
	q.Picker = scoutPicker(w, w.policy().Local)
	answer, err := scout.Ask(context.Background(), q)
	if err == nil {
		_, err = io.WriteString(w.stdout, answer.Text)
	}
	return err
}

func printViews(w world, paths []string, conversation string) error {
	settings := w.policy()
	req := scout.Request{Project: w.project(), Policy: settings.Read, Force: true, Picker: scoutPicker(w, settings.Local)}
	var tail, recent []transcript.Record
	if conversation != "" {
		conversation = fromDir(w, conversation)
		if tail, recent = transcript.Tail(conversation), transcript.Recent(conversation); len(tail) == 0 {
			fmt.Fprintf(w.stderr, "spillway-hook: no conversation found in %s; going on without cues\n", excerpt.Printable(conversation))
		}
	}
	for _, path := range paths {
		source, secret, err := readSource(w, path)
		if err != nil {
			return err
		}
		req.Path, req.Source, req.Records = fromDir(w, path), source, tail
		plan := scout.Decide(req)
		if secret {
			plan.Reason = scout.Secret
		}
		name := excerpt.OneLine(path, 300)
		text := excerpt.Header + " Skipped " + name + ": " + string(plan.Reason) + ".\n"
		if plan.Reason != scout.Secret && plan.Reason != scout.NotText {
			req.Records = recent
			text = scout.View(context.Background(), req, plan).String()
			if plan.Reason != "" {
				fmt.Fprintf(w.stderr, "spillway-hook: the hook would leave %s alone: %s\n", name, plan.Reason)
			}
		}
		if terminal(w.stdout) {
			text = excerpt.Printable(text)
		}
		if _, err := io.WriteString(w.stdout, text); err != nil {
			return err
		}
	}
	return nil
}

// readSource reads a file, unless it or the file that it links to may hold secrets.
func readSource(w world, path string) (source []byte, secret bool, err error) {
	if path = fromDir(w, path); secrets.LeadsToSecret(path) {
		return nil, true, nil
	}
	source, err = disk.Read(path, scout.MaxFileBytes)
	switch {
	case errors.Is(err, disk.ErrNotRegular):
		err = fmt.Errorf("%w; name the files themselves, as in src/*.go", err)
	case errors.Is(err, disk.ErrTooLarge):
		err = fmt.Errorf("%w; search it with grep -n", err)
	}
	return source, false, err
}

func fromDir(w world, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(w.dir, path)
}

func scoutPicker(w world, local policy.Local) excerpt.Picker {
	return gpu.New(gpu.Config{Policy: local, StateDir: policy.StateDir(w.getenv), Getenv: w.getenv, Now: w.now, Project: w.project()}).HookPicker()
}
