package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/spillway-hook/spillway/internal/txt"
)

func (w world) offCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "off",
		Short: "Pause Spillway in this project",
		Long: "The pause is yours alone, starts at the next tool call in every host, and lasts until spillway-hook on.\n" +
			"Write is still refused for a file that the model has seen only part of. The MCP tools go on working.",
		Example: "spillway-hook off",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			loaded := w.policy()
			if err := loaded.Pause(); err != nil {
				return fmt.Errorf("cannot pause: %w", err)
			}
			_, err := fmt.Fprintln(w.stdout, pauseNotice(cmp.Or(loaded.Paused, loaded.Project)))
			return err
		},
	}
}

func pauseNotice(folder string) string {
	return "Spillway is paused for you in " + txt.Printable(folder) + " and the folders below it. Resume with: spillway-hook on"
}

func (w world) onCommand() *cobra.Command {
	return &cobra.Command{
		Use: "on", Short: "Resume Spillway in this project", Example: "spillway-hook on", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			loaded := w.policy()
			if err := loaded.Resume(); err != nil {
				return fmt.Errorf("cannot resume: %w", err)
			}
			if loaded.Paused == "" {
				fmt.Fprintln(w.stdout, "Spillway was not paused in", txt.Printable(loaded.Project))
			} else {
				fmt.Fprintln(w.stdout, "Spillway is no longer paused in", txt.Printable(loaded.Paused))
			}
			s, err := w.policy().Setting("hooks.enabled")
			if s.Value == "false" {
				fmt.Fprintf(w.stdout, "It stays off, because hooks.enabled is false (%s)\n", txt.Printable(s.Origin))
			}
			return err
		},
	}
}
