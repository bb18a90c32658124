package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/report"
	"github.com/spillway-hook/spillway/policy"
)

func reportCommands() []command {
	return []command{statsCommand(), statuslineCommand(), replayCommand(), healthCommand(), transcriptCommand()}
}

func statsCommand() command {
	return command{
		name: "stats", operands: "[FILE]",
		summary: "show what Spillway saved, less what the model fetched back",
		details: "Savings are measured against what Claude Code would really have shown, so the net can be negative.\n" +
			"With --html or --json, FILE takes the report in place of standard output.",
		example: "spillway-hook stats --days 7 --project .\nspillway-hook stats --html savings.html",
		setup: func(flags *flag.FlagSet) action {
			var o statsOptions
			flags.BoolVar(&o.json, "json", false, "write JSON")
			flags.BoolVar(&o.html, "html", false, "write one self-contained page with charts")
			flags.IntVar(&o.days, "days", 0, "only the last `N` days, today included")
			flags.StringVar(&o.only.Project, "project", "", "only the project in this `folder`")
			flags.StringVar(&o.only.Session, "session", "", "only the conversation with this `id`")
			return o.run
		},
	}
}

type statsOptions struct {
	json, html bool
	days       int
	only       report.Filter
}

func (o *statsOptions) run(w world, files []string) error {
	switch {
	case o.json && o.html:
		return errors.New("choose one of --json and --html")
	case len(files) > 1, len(files) == 1 && !o.json && !o.html:
		return fmt.Errorf("unexpected argument %q; see spillway-hook stats --help", files[len(files)-1])
	case o.days < 0:
		return errors.New("--days takes a positive number")
	}
	stats, err := o.sum(w)
	if err != nil {
		return err
	}
	var out bytes.Buffer
	switch {
	case o.json:
		err = report.WriteJSON(&out, stats)
	case o.html:
		err = stats.WriteHTML(&out)
	default:
		out.WriteString(stats.Text())
	}
	if err != nil {
		return err
	}
	if len(files) == 0 || files[0] == "-" {
		_, err = out.WriteTo(w.stdout)
		return err
	}
	return disk.Replace(w.abs(files[0]), out.Bytes(), 0o600)
}

func (o *statsOptions) sum(w world) (report.Stats, error) {
	loaded, now := w.policy(), w.now()
	if o.days > 0 {
		o.only.Since = report.Midnight(now).AddDate(0, 0, 1-o.days)
	}
	if o.only.Project != "" {
		o.only.Project = w.abs(o.only.Project)
		if resolved, err := filepath.EvalSymlinks(o.only.Project); err == nil { // as the host names it
			o.only.Project = resolved
		}
	}
	stats, err := report.Sum(policy.StateDir(loaded.Getenv), o.only, loaded.Cloud, now)
	if err != nil {
		return stats, fmt.Errorf("reading the ledger: %w", err)
	}
	return stats, nil
}

func (w world) abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(w.dir, path)
}

func statuslineCommand() command {
	return command{
		name:    "statusline",
		summary: "print one segment for Claude Code's status line",
		details: "Given the status line's JSON on standard input, it prints that conversation's net. Otherwise it prints today's.\n" +
			`In settings.json: "statusLine": {"type": "command", "command": "spillway-hook statusline"}`,
		example: "spillway-hook statusline",
		setup:   func(*flag.FlagSet) action { return printStatusline },
	}
}

func printStatusline(w world, _ []string) error {
	var status struct {
		Session string `json:"session_id"`
	}
	if !terminal(w.stdin) {
		_ = json.NewDecoder(io.LimitReader(w.stdin, 1<<20)).Decode(&status) // no input is not a mistake
	}
	loaded, text := w.policy(), "spillway off"
	if loaded.Hooks.Enabled {
		text = report.Statusline(ledger.In(policy.StateDir(loaded.Getenv)), status.Session, w.now())
	}
	_, err := fmt.Fprintln(w.stdout, text)
	return err
}
