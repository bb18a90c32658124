package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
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
			return errors.New("config takes show, check, get KEY, set KEY VALUE or unset KEY; see spillway-hook config --help")
		},
	}
	scope := c.PersistentFlags().String("scope", "user", "the `file` that set and unset change: user or project")
	cli.Choices(c, "scope", "user", "project")
	c.AddCommand(&cobra.Command{
		Use: "show", Short: "Print each value and where it came from", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return showConfig(w) },
	}, &cobra.Command{
		Use: "check", Short: "Report mistakes and what was ignored", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return checkConfig(w) },
	}, &cobra.Command{
		Use: "set KEY VALUE", Short: "Change one key and keep the file's comments", Long: `A list is "a, b" or a TOML array. A size may have a unit, as in 32KB.`,
		Args: cobra.ExactArgs(2), ValidArgsFunction: w.completeKey,
		RunE: func(_ *cobra.Command, operands []string) error { return setConfig(w, *scope, operands[0], operands[1]) },
	}, &cobra.Command{
		Use: "get KEY", Short: "Print the value that one key has here", Args: cobra.ExactArgs(1), ValidArgsFunction: w.completeKey,
		RunE: func(_ *cobra.Command, operands []string) error { return getConfig(w, operands[0]) },
	}, &cobra.Command{
		Use: "unset KEY", Short: "Remove one key and keep the file's comments", Args: cobra.ExactArgs(1), ValidArgsFunction: w.completeKey,
		RunE: func(_ *cobra.Command, operands []string) error { return unsetConfig(w, *scope, operands[0]) },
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
	if loaded.Paused != "" {
		fmt.Fprintln(w.stdout, "#", pauseNotice(loaded.Paused))
	}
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

// getConfig prints a value as set takes it, so text has no quotes.
func getConfig(w world, key string) error {
	loaded := w.policy()
	s, err := loaded.Setting(key)
	if err != nil {
		return err
	}
	if text, err := strconv.Unquote(s.Value); err == nil {
		s.Value = text
	}
	for _, p := range loaded.Problems {
		fmt.Fprintln(w.stderr, p)
	}
	_, err = fmt.Fprintln(w.stdout, s.Value)
	return err
}

func (w world) policyFile(scope string) (string, error) {
	switch scope {
	case "user":
		if path := policy.UserFile(w.getenv); path != "" {
			return path, nil
		}
		return "", errors.New("there is no home folder for your policy; set HOME or XDG_CONFIG_HOME")
	case "project":
		return policy.ProjectFile(w.project()), nil
	}
	return "", fmt.Errorf("unknown scope %q; use user or project", scope)
}

func setConfig(w world, scope, key, value string) error {
	if _, err := policy.Edit(nil, key, value); err != nil {
		return err
	}
	path, err := w.policyFile(scope)
	if err != nil {
		return err
	}
	if scope == "project" && !policy.ProjectMay(key, value) {
		return fmt.Errorf("a project may not set %s to that; leave out --scope to set it in your own policy", key)
	}
	if err := policy.Set(path, key, value); err != nil {
		return err
	}
	fmt.Fprintf(w.stdout, "Set %s in %s\n", key, path)
	if s, err := w.policy().Setting(key); err == nil && s.Origin != path {
		fmt.Fprintf(w.stdout, "Here it is still %s (%s)\n", s.Value, s.Origin)
	}
	return nil
}

func unsetConfig(w world, scope, key string) error {
	path, err := w.policyFile(scope)
	if err != nil {
		return err
	}
	removed, err := policy.Unset(path, key)
	switch {
	case err != nil:
		return err
	case removed:
		fmt.Fprintf(w.stdout, "Removed %s from %s\n", key, path)
	default:
		fmt.Fprintf(w.stdout, "%s was not set in %s\n", key, path)
	}
	if s, err := w.policy().Setting(key); err == nil && s.Origin != path {
		fmt.Fprintf(w.stdout, "Here it is %s (%s)\n", s.Value, s.Origin)
	}
	return nil
}
