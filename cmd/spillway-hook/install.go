package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spillway-hook/spillway/install"
	"github.com/spillway-hook/spillway/internal/cli"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/txt"
)

func commonFlags(c *cobra.Command) (o *install.Options, dryRun *bool) {
	o = &install.Options{}
	c.Flags().StringVar((*string)(&o.Scope), "scope", "", "`where`: project (the usual one), local or user")
	cli.Choices(c, "scope", "project", "local", "user")
	c.Flags().StringVar(&o.Host, "host", "", "an agent's `name`, in place of Claude Code: "+strings.Join(install.HostNames(), ", "))
	cli.Choices(c, "host", install.HostNames()...)
	return o, c.Flags().Bool("dry-run", false, "print the diff and write nothing")
}

func (w world) installCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "install",
		Short: "Register the hooks and the MCP server with Claude Code, or another agent",
		Long: "The project scope is .claude/settings.json and .mcp.json, which a team shares. The local scope is\n" +
			"this project for you alone, and the user scope is all your projects. Other entries are left as they are.\n" +
			"Without --scope, the flags for extras apply to wherever Spillway is already registered.",
		Example: "spillway-hook install --dry-run\nspillway-hook install --scope user --skill\nspillway-hook install --host opencode",
		Args:    cobra.NoArgs,
	}
	o, dryRun := commonFlags(c)
	flags := c.Flags()
	flags.StringVar(&o.ServerName, "mcp-name", "", "the MCP server's `name` (default spillway); agy-subagent replaces the Node server")
	flags.BoolVar(&o.NoServer, "no-mcp", false, "register only the hooks")
	flags.BoolVar(&o.Hooks, "hooks", false, "with --host antigravity, add its hooks, which have not yet been run there")
	flags.BoolVar(&o.Skill, "skill", false, "add a short skill that teaches delegation to the local model")
	flags.BoolVar(&o.AllowOverlap, "allow-overlap", false, "intercept Bash and Read even beside the other hooks now registered")
	flags.BoolVar(&o.AgyRules, "agy-rules", false, "allow the read-only git commands in agy's own settings")
	flags.StringVar(&o.Budget, "budget", "", "have Claude Code compact at about this many `tokens`, such as 200k; off takes that away")
	var cloud string
	flags.StringVar(&cloud, "cloud", "", "let work spill over to Google's agy, as far as the scope reaches; or `where`: project or all")
	flags.Lookup("cloud").NoOptDefVal = "true"
	c.RunE = func(*cobra.Command, []string) error {
		switch {
		case cloud == "all", cloud == "true" && o.Scope == settings.User:
			o.Cloud = install.AllProjects
		case cloud == "project", cloud == "true":
			o.Cloud = install.ThisProject
		case cloud != "" && cloud != "false":
			return fmt.Errorf("unknown value --cloud=%q; use --cloud, --cloud=project or --cloud=all", cloud)
		}
		err := w.carryOut(install.Install, *o, *dryRun)
		if err == nil && o.Budget != install.BudgetOff {
			fmt.Fprint(w.stdout, w.nextSteps(*o, !*dryRun))
		}
		return err
	}
	return c
}

func (w world) uninstallCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove what install added",
		Long: "With no flags it removes the one registration that there is or, if there are several, the project's.\n" +
			"With the last registration, in any host, scope, project or plugin, it deletes the saved output as purge does.\n" +
			"Your policy, the ledger and what undoes a delegated edit stay.",
		Example: "spillway-hook uninstall --scope user",
		Args:    cobra.NoArgs,
	}
	o, dryRun := commonFlags(c)
	c.Flags().BoolVar(&o.AgyRules, "agy-rules", false, "also remove the git commands that install added to agy's settings")
	c.RunE = func(*cobra.Command, []string) error {
		env, err := w.installEnv()
		if err != nil {
			return err
		}
		*o = o.Narrowed(env)
		if err := w.carryOut(install.Uninstall, *o, *dryRun); err != nil {
			return err
		}
		switch remaining := install.Remaining(env, *o); {
		case remaining != "":
			fmt.Fprintf(w.stdout, "\nSaved output stays, because %s still registers Spillway. To delete it now: spillway-hook purge\n",
				txt.Printable(remaining))
		case *dryRun:
			fmt.Fprintf(w.stdout, "\nNo other registration is left, so the saved output in %s would be deleted.\n", strings.Join(install.Roots(w.getenv), ", "))
		default:
			return purge(w, false)
		}
		return nil
	}
	return c
}

// carryOut makes a plan, and shows or applies it.
func (w world) carryOut(planner func(install.Env, install.Options) (*install.Plan, error), o install.Options, dryRun bool) error {
	env, err := w.installEnv()
	if err != nil {
		return err
	}
	plan, err := planner(env, o)
	if err != nil {
		return fmt.Errorf("%w\nNothing was changed", err)
	}
	if env.Project != w.dir && o.Scope != settings.User && o.Host == "" {
		fmt.Fprintf(w.stdout, "The project is %q. Start Claude Code there, as it reads no shared settings from a parent folder.\n", env.Project)
	}
	if plan.Empty() {
		fmt.Fprintln(w.stdout, "Nothing to change.")
	}
	if dryRun {
		fmt.Fprint(w.stdout, plan.Diff())
	} else if err := plan.Apply(w.stdout); err != nil {
		return err
	}
	plan.WriteNotes(w.stdout)
	return nil
}

// nextSteps names the extras, and ends with what to do now.
func (w world) nextSteps(o install.Options, applied bool) string {
	text := "\n"
	if env, err := w.installEnv(); err == nil && o.Host == "" {
		for _, h := range install.Unserved(env) {
			text += h.Title + " is here too. To serve it: spillway-hook install --host " + h.Name + "\n"
		}
	}
	if !o.Skill && o.Host == "" {
		text += "To teach Claude to delegate small files to the local model, add --skill.\n"
	}
	if o.Cloud != "" {
		text += "With the cloud on, redacted code and logs may go to Google through agy. To turn it off: spillway-hook config set cloud.spillover false\n"
	} else if !w.policy().Cloud.Spillover {
		text += "Cloud spillover is off. To let local work go to Google's agy when the GPU cannot do it, add --cloud.\n"
	}
	if !applied {
		return text
	}
	h, _ := install.FindHost(o.Host)
	text += "\nNext:\n  1. Start a new " + cmp.Or(h.Title, "Claude Code") + " conversation.\n  2. Check that it works: spillway-hook doctor\n"
	if o.Host == "" {
		text += "  3. See what past conversations cost, and whether a budget would pay: spillway-hook replay\n"
	}
	return text
}

// installEnv finds the folder in which the user starts Claude Code: the nearest that has a .claude
// folder, up to the project's root. The home folder's .claude holds the user's scope, so it marks
// no project.
func (w world) installEnv() (install.Env, error) {
	self, err := os.Executable()
	if err != nil || w.dir == "" {
		return install.Env{}, errors.Join(err, errors.New("cannot find this program or the working folder; change to your project's folder"))
	}
	root, home := w.project(), settings.Home(w.getenv)
	env := install.Env{Getenv: w.getenv, Project: w.dir, Self: self}
	for dir := w.dir; dir != home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".claude")); err == nil || dir == root {
			env.Project = dir
			break
		}
	}
	return env, nil
}
