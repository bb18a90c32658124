package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/spillway-hook/spillway/internal/cli"
	"github.com/spillway-hook/spillway/policy"
)

func (w world) configCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "config",
		Short:   "Show, check or change the policy",
		Example: "spillway-hook config set bash.never 'terraform plan, make docs'\nspillway-hook config check",
		RunE: func(*cobra.Command, []string) error {
			return errors.New("config takes show, check, or set KEY VALUE; see spillway-hook config --help")
		},
	}
	scope := c.PersistentFlags().String("scope", "user", "the `file` that set changes: user or project")
	cli.Choices(c, "scope", "user", "project")
	c.AddCommand(&cobra.Command{
		Use: "show", Short: "Print each value and where it came from", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return showConfig(w) },
	}, &cobra.Command{
		Use: "check", Short: "Report mistakes and what was ignored", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return checkConfig(w) },
	}, &cobra.Command{
		Use: "set KEY VALUE", Short: "Change one key and keep the file's comments", Long: `A list is "a, b" or a TOML array.`,
		Args: cobra.ExactArgs(2), ValidArgsFunction: w.completeKey,
		RunE: func(_ *cobra.Command, operands []string) error { return setConfig(w, *scope, operands[0], operands[1]) },
	})
	return c
}

func (w world) completeKey(_ *cobra.Command, before []string, _ string) (keys []string, _ cobra.ShellCompDirective) {
	if len(before) == 0 {
		for _, s := range w.policy().Settings() {
			keys = append(keys, s.Key)
		}
	}
	return keys, cobra.ShellCompDirectiveNoFileComp
}

func showConfig(w world) error {
	const widest = 48 // a longer setting stays out of the columns, so that it does not widen them all
	loaded := w.policy()
	table := tabwriter.NewWriter(w.stdout, 0, 0, 2, ' ', 0)
	for _, s := range loaded.Settings() {
		setting, gap := s.Key+" = "+s.Value, "\t"
		if len(setting) > widest {
			gap = "  "
		}
		fmt.Fprintf(table, "%s%s# %s\n", setting, gap, s.Origin)
	}
	err := table.Flush()
	for _, p := range loaded.Problems {
		fmt.Fprintln(w.stderr, p)
	}
	return err
}

func checkConfig(w world) error {
	problems := w.policy().Problems
	for _, name := range policy.IgnoredVariables(policy.Source{Getenv: w.getenv, Project: w.project()}) {
		if w.getenv(name) == "" { // otherwise it is among the problems already
			problems = append(problems, policy.Problem{
				Where: filepath.Join(w.project(), ".claude", "settings.json"), Untrusted: true,
				Message: name + " is ignored by hooks, because a project may not decide it; set it in your own policy with `spillway-hook config set`",
			})
		}
	}
	for _, p := range problems {
		fmt.Fprintln(w.stdout, p)
	}
	if len(problems) > 0 {
		return cli.ErrReported
	}
	_, err := fmt.Fprintln(w.stdout, "The policy has no mistakes, and nothing in it is ignored.")
	return err
}

func setConfig(w world, scope, key, value string) error {
	if _, err := policy.Edit(nil, key, value); err != nil {
		return err
	}
	var path string
	switch scope {
	case "user":
		if path = policy.UserFile(w.getenv); path == "" {
			return errors.New("there is no home folder for your policy; set HOME or XDG_CONFIG_HOME")
		}
	case "project":
		if !policy.ProjectMay(key, value) {
			return fmt.Errorf("a project may not set %s to that; leave out --scope to set it in your own policy", key)
		}
		path = policy.ProjectFile(w.project())
	default:
		return fmt.Errorf("unknown scope %q; use user or project", scope)
	}
	if err := policy.Set(path, key, value); err != nil {
		return err
	}
	fmt.Fprintf(w.stdout, "Set %s in %s\n", key, path)
	for _, s := range w.policy().Settings() {
		if s.Key == key && s.Origin != path {
			fmt.Fprintf(w.stdout, "Here it is still %s (%s)\n", s.Value, s.Origin)
		}
	}
	return nil
}
