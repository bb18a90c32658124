package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/spillway-hook/spillway/internal/cli"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/report"
)

func (w world) statsCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "stats [FILE]",
		Short: "Show what Spillway saved, less what the model fetched back",
		Long: "Savings are measured against what the host would really have shown, and are charged for all that Spillway\n" +
			"adds, so the net can be negative. What a budget saves is not in it.\n" +
			"With --html or --json, FILE takes the report in place of standard output.",
		Example: "spillway-hook stats --days 7 --project .\nspillway-hook stats --html savings.html\nspillway-hook stats --undone\nspillway-hook stats --show 5f3a9c01 | less",
		Args:    cobra.MaximumNArgs(1),
	}
	var o statsOptions
	c.Flags().BoolVar(&o.json, "json", false, "write JSON")
	c.Flags().BoolVar(&o.html, "html", false, "write one self-contained page with charts")
	c.Flags().IntVar(&o.days, "days", 0, "only the last `N` days, today included")
	c.Flags().StringVar(&o.only.Project, "project", "", "only the project in this `folder`")
	c.Flags().StringVar(&o.only.Session, "session", "", "only the conversation with this `id`")
	c.Flags().BoolVar(&o.recent, "recent", false, "list the newest excerpts")
	c.Flags().BoolVar(&o.undone, "undone", false, "list the newest excerpts that the model undid, by a whole Read or a rerun")
	c.Flags().IntVar(&o.limit, "limit", 20, "list at most `N` excerpts")
	c.Flags().StringVar(&o.show, "show", "", "print what the model saw of the excerpt with this `id`, and the original")
	c.RunE = func(_ *cobra.Command, files []string) error { return o.run(w, files) }
	return c
}

type statsOptions struct {
	json, html     bool
	recent, undone bool
	show           string
	days, limit    int
	only           report.Filter
}

func (o *statsOptions) run(w world, files []string) error {
	switch {
	case o.json && o.html:
		return errors.New("choose one of --json and --html")
	case len(files) == 1 && !o.json && !o.html:
		return fmt.Errorf("unexpected argument %q; see spillway-hook stats --help", files[0])
	case o.days < 0:
		return errors.New("--days takes a positive number")
	}
	if o.days > 0 {
		o.only.Since = report.Midnight(w.now()).AddDate(0, 0, 1-o.days)
	}
	if o.only.Project != "" {
		o.only.Project = disk.Resolved(w.abs(o.only.Project)) // as the host names it
	}
	write := o.writeSum
	if o.recent || o.undone || o.show != "" {
		write = o.writeExcerpts
	}
	var out bytes.Buffer
	if err := write(w, &out); err != nil {
		return err
	}
	if len(files) == 0 || files[0] == "-" {
		_, err := out.WriteTo(w.stdout)
		return err
	}
	return disk.Replace(w.abs(files[0]), out.Bytes(), 0o600)
}

func (o *statsOptions) writeSum(w world, out io.Writer) error {
	loaded := w.policy()
	stats, err := report.Sum(loaded.StateDir, o.only, loaded.Cloud, w.now())
	switch {
	case err != nil:
		return fmt.Errorf("reading the ledger: %w", err)
	case o.json:
		return report.WriteJSON(out, stats)
	case o.html:
		return stats.WriteHTML(out)
	}
	_, err = io.WriteString(out, stats.Text())
	return err
}

func (w world) abs(path string) string { return disk.From(w.dir, path) }

func (w world) statuslineCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "statusline",
		Short: "Print one segment for Claude Code's status line",
		Long: "Given the status line's JSON on standard input, it prints that conversation's net. Otherwise it prints today's.\n" +
			`In settings.json: "statusLine": {"type": "command", "command": "spillway-hook statusline"}`,
		Example: "spillway-hook statusline",
		Args:    cobra.NoArgs,
	}
	c.RunE = w.printStatusline
	return c
}

func (w world) printStatusline(*cobra.Command, []string) error {
	var status struct {
		Session string `json:"session_id"`
	}
	if !cli.Terminal(w.stdin) {
		_ = json.NewDecoder(io.LimitReader(w.stdin, 1<<20)).Decode(&status) // no input is not a mistake
	}
	loaded, text := w.policy(), "spillway off"
	if loaded.Paused != "" {
		text = "spillway paused · resume with spillway-hook on"
	} else if loaded.Hooks.Enabled {
		text = report.Statusline(ledger.In(loaded.StateDir), status.Session, w.now())
	}
	_, err := fmt.Fprintln(w.stdout, text)
	return err
}
