package main

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spillway-hook/spillway/internal/cli"
	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/replay"
	"github.com/spillway-hook/spillway/internal/report"
)

func (w world) replayCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "replay [PATH...]",
		Short: "Show what Spillway would have saved in past conversations",
		Long: "It runs the hooks' own logic over transcripts, under the policy of this folder. It changes nothing and asks no model.\n" +
			"Each PATH is a transcript or a folder of them. The default is every conversation that Claude Code has kept.",
		Example: "spillway-hook replay\nspillway-hook replay --json ~/.claude/projects/-home-me-app",
		Args:    cobra.ArbitraryArgs,
	}
	asJSON := c.Flags().Bool("json", false, "write JSON")
	c.RunE = func(_ *cobra.Command, paths []string) error {
		result, err := replayPaths(w, paths)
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

func replayPaths(w world, paths []string) (replay.Report, error) {
	for i, path := range paths {
		paths[i] = w.abs(path)
	}
	if len(paths) == 0 {
		root := transcript.Root(w.getenv)
		if root == "" {
			return replay.Report{}, errors.New("there is no home folder to look in; give a transcript or a folder of them")
		}
		paths = []string{root}
	}
	loaded := w.policy()
	for _, problem := range loaded.Problems {
		fmt.Fprintln(w.stderr, problem)
	}
	if !loaded.Hooks.Enabled {
		fmt.Fprintln(w.stderr, "The hooks are switched off here, so nothing would be saved. See spillway-hook config show.")
	}
	progress := func(int64, int64) {}
	if cli.Terminal(w.stderr) {
		bar := progressBar{out: w.stderr, now: w.now, last: w.now()}
		defer bar.erase()
		progress = bar.draw
	}
	// Little of a transcript stays alive, so the default pace would collect every few lines.
	debug.SetGCPercent(800)
	debug.SetMemoryLimit(128 << 20)
	return replay.Run(paths, loaded.Policy, progress)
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
