package main

import (
	"context"
	"flag"
	"fmt"

	"github.com/spillway-hook/spillway/internal/doctor"
)

func doctorCommands() []command {
	return []command{{
		name: "doctor", summary: "check each layer by running it, and say how to mend it",
		details: "It runs the registered hook lines and MCP server on made-up input, in a scratch folder.\n" +
			"It undoes a draft or an edit that a killed server left half done.\n" +
			"The status is 1 if there is a problem. A warning leaves it 0.",
		example: "spillway-hook doctor --fix",
		setup: func(flags *flag.FlagSet) action {
			fix := flags.Bool("fix", false, "repair the registration first")
			return func(w world, _ []string) error { return runDoctor(w, *fix) }
		},
	}}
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
		return errReported
	}
	return nil
}
