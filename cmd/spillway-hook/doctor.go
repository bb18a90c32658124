package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/spillway-hook/spillway/internal/cli"
	"github.com/spillway-hook/spillway/internal/doctor"
)

func (w world) doctorCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "doctor",
		Short: "Check each layer by running it, and say how to mend it",
		Long: "It runs the registered hook lines and MCP server on made-up input, in a scratch folder.\n" +
			"It undoes a draft or an edit that a killed server left half done.\n" +
			"The status is 1 if there is a problem. A warning leaves it 0.",
		Example: "spillway-hook doctor --fix",
		Args:    cobra.NoArgs,
	}
	fix := c.Flags().Bool("fix", false, "repair the registration first")
	c.RunE = func(_ *cobra.Command, _ []string) error { return runDoctor(w, *fix) }
	return c
}

func runDoctor(w world, fix bool) error {
	ctx := context.Background()
	env, err := w.installEnv()
	if err != nil {
		return err
	}
	if fix {
		done, err := doctor.Sync(ctx, env, false)
		if err != nil {
			done += fmt.Sprintln("The repair failed:", err)
		}
		fmt.Fprintln(w.stdout, done)
	}
	report := doctor.Examine(ctx, env, w.now())
	fmt.Fprint(w.stdout, report.Render(w.colour()))
	if !report.OK() {
		return cli.ErrReported
	}
	return nil
}
