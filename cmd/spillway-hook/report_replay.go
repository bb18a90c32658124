package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spillway-hook/spillway/internal/cli"
	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/replay"
	"github.com/spillway-hook/spillway/internal/report"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

func (w world) replayCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "replay [PATH...]",
		Short: "Show what past conversations cost, and what would have saved some of it",
		Long: "It prices the usage that transcripts record, simulates context budgets, lists what was paid for and never used,\n" +
			"and runs the hooks' own logic under the policy of this folder. It changes nothing and asks no model.\n" +
			"Each PATH is a transcript or a folder of them. The default is every conversation that Claude Code has kept.",
		Example: "spillway-hook replay\nspillway-hook replay --budget 250k\nspillway-hook replay --json ~/.claude/projects/-home-me-app",
		Args:    cobra.ArbitraryArgs,
	}
	asJSON := c.Flags().Bool("json", false, "write JSON")
	budgetText := c.Flags().String("budget", "", "also simulate compacting at this many `TOKENS`, such as 200000 or 200k")
	c.RunE = func(_ *cobra.Command, paths []string) (err error) {
		var budget int64
		if c.Flags().Changed("budget") {
			if budget, err = policy.ParseTokens(*budgetText); err != nil {
				return fmt.Errorf("--budget: %w", err)
			}
			if budget < replay.SmallestBudget {
				return fmt.Errorf("--budget: Claude Code cannot compact below about %s tokens; try 200k", txt.Count(replay.SmallestBudget))
			}
		}
		result, err := replayPaths(w, paths, budget)
		if len(paths) == 0 && (errors.Is(err, replay.ErrNoTranscripts) || errors.Is(err, transcript.ErrNoSteps)) {
			none := fmt.Sprintf("Claude Code has no past conversations in %s yet, so there is nothing to replay.\n"+
				"Come back after a few, or name a transcript or a folder of them.\n", txt.Printable(transcript.Root(w.getenv)))
			if !*asJSON {
				_, err = io.WriteString(w.stdout, none)
				return err
			}
			fmt.Fprint(w.stderr, none)
			err = nil
		}
		if err != nil {
			return err
		}
		if *asJSON {
			return report.WriteJSON(w.stdout, result)
		}
		_, err = io.WriteString(w.stdout, result.Text())
		return err
	}
	return c
}

func replayPaths(w world, paths []string, budget int64) (replay.Report, error) {
	for i, path := range paths {
		paths[i] = w.abs(path)
	}
	if len(paths) == 0 {
		root := transcript.Root(w.getenv)
		if root == "" {
			return replay.Report{}, errors.New("there is no home folder to look in; give a transcript or a folder of them")
		}
		if _, err := os.Stat(root); !errors.Is(err, fs.ErrNotExist) {
			paths = []string{root}
		}
	}
	loaded := w.policy()
	for _, problem := range loaded.Problems {
		fmt.Fprintln(w.stderr, problem)
	}
	if !loaded.Hooks.Enabled {
		fmt.Fprintln(w.stderr, "The hooks are switched off here, so excerpts would save nothing. See spillway-hook config show.")
	}
	progress := func(int64, int64) {}
	if cli.Terminal(w.stderr) {
		bar := progressBar{out: w.stderr, now: w.now, last: w.now()}
		defer bar.erase()
		progress = bar.draw
	}
	// Little of a transcript stays alive, so the default pace would collect every few lines.
	// There is no memory limit, because what does stay grows with the number of model calls.
	debug.SetGCPercent(400)
	return replay.Run(paths, loaded.Policy, budget, progress)
}

// A progressBar redraws one line a few times a second, and so never shows in a short run.
type progressBar struct {
	out   io.Writer
	now   func() time.Time
	last  time.Time
	width int // of what is on the screen
}

func (b *progressBar) draw(done, total int64) {
	const cells, interval = 30, 200 * time.Millisecond
	now := b.now()
	if now.Sub(b.last) < interval {
		return
	}
	total = max(total, done, 1) // a transcript can grow while it is read
	filled := int(cells * done / total)
	line := fmt.Sprintf("Replaying [%-*s] %3d%% of %d MB", cells, strings.Repeat("#", filled), 100*done/total, total/1e6)
	fmt.Fprint(b.out, "\r"+line)
	b.last, b.width = now, len(line)
}

func (b *progressBar) erase() {
	if b.width > 0 {
		fmt.Fprint(b.out, "\r"+strings.Repeat(" ", b.width)+"\r")
	}
}
