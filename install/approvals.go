package install

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/git"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/policy"
)

// localRules pre-approve the tools that only read.
func localRules(server string) []string {
	return []string{"mcp__" + server + "__agy_status", "mcp__" + server + "__local_file_scout"}
}

// cloudRules pre-approve the tools that only read, but send code to Google.
func cloudRules(server string) []string {
	return []string{"mcp__" + server + "__agy_delegate_research", "mcp__" + server + "__agy_spawn_swarm"}
}

// approve pre-approves the server's harmless tools. The cloud ones go into a private file that
// covers no more projects than the user's policy does.
func (p *Plan) approve(scope settings.Scope, server string, cloud policy.Cloud, first bool) error {
	d, err := p.settingsOf(scope)
	if err != nil {
		return err
	}
	if first {
		for _, file := range p.approvalFiles(scope) {
			p.spareRules(file, slices.Concat(localRules(server), cloudRules(server)))
		}
	}
	if err := p.allow(d, localRules(server)); err != nil || !cloud.MaySpill(p.env.Project) {
		return err
	}
	if scope != settings.User || len(cloud.SpilloverProjects) > 0 {
		if d, err = p.settingsOf(settings.Local); err != nil {
			return err
		}
		if p.shared(d) {
			p.notef("The cloud tools are not pre-approved, because %s is shared with others.", p.name(d.Path))
			return nil
		}
	}
	return p.allow(d, cloudRules(server))
}

// approvalFiles returns the readable files in which approve may have put a scope's rules.
func (p *Plan) approvalFiles(scope settings.Scope) []*document {
	var files []*document
	for _, s := range []settings.Scope{scope, settings.Local} {
		if d, err := p.settingsOf(s); err == nil && !slices.Contains(files, d) {
			files = append(files, d)
		}
	}
	return files
}

// noteUnignored warns when the private settings file is about to show up as something to commit.
func (p *Plan) noteUnignored() {
	path := settings.Path(p.env.Getenv, p.env.Project, settings.Local)
	created := slices.ContainsFunc(p.changes(), func(c change) bool { return c.path == path && c.before == "" })
	if created && p.env.git("check-ignore", "-q", path) == 1 {
		p.notef("%s is for you alone, but git does not ignore it. Add it to .gitignore.", p.name(path))
	}
}

// noteShared says which of the changed files reach the user's teammates.
func (p *Plan) noteShared(scope settings.Scope) {
	var names []string
	for _, c := range p.changes() {
		if name, ok := disk.Below(p.env.Project, c.path); ok && c.path != settings.Path(p.env.Getenv, p.env.Project, settings.Local) {
			names = append(names, name)
		}
	}
	if scope == settings.Project && len(names) > 0 {
		p.notef("Once committed, these are shared with your teammates: %s. To keep Spillway to yourself, use --scope user.", strings.Join(names, ", "))
	}
}

// git returns the exit status of a git command in the project, or -1 if it did not run.
func (e Env) git(args ...string) int {
	runner := git.Runner{Path: proc.Find("git", e.Getenv("PATH"))}
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME"} {
		runner.Env = append(runner.Env, name+"="+e.Getenv(name))
	}
	cmd := runner.Command(context.Background(), e.Project, args...)
	_ = cmd.Run()
	return cmd.ProcessState.ExitCode()
}

func allowed(d *document, rule string) int {
	return slices.IndexFunc(d.Get("permissions", "allow").Array(), func(r gjson.Result) bool { return r.Str == rule })
}

// allow adds the rules that permissions.allow lacks.
func (p *Plan) allow(d *document, rules []string) error {
	for _, rule := range rules {
		if allowed(d, rule) >= 0 {
			continue
		}
		p.spare(d, "permissions", "allow")
		if err := d.Append(jsonfile.Quote(rule), "permissions", "allow"); err != nil {
			return err
		}
	}
	return nil
}

// spareRules records which of the rules the user already has, so that disallow leaves them.
func (p *Plan) spareRules(d *document, rules []string) {
	for _, rule := range rules {
		if allowed(d, rule) >= 0 {
			p.stored.Set(priorKey(d, rule), "allowed")
		}
	}
}

// disallow undoes allow.
func (p *Plan) disallow(d *document, rules []string) error {
	for _, rule := range rules {
		i := allowed(d, rule)
		if p.stored.Take(priorKey(d, rule)) != "" || i < 0 {
			continue
		}
		if err := d.Delete("permissions", "allow", strconv.Itoa(i)); err != nil {
			return err
		}
		if err := p.prune(d, "permissions", "allow"); err != nil {
			return err
		}
	}
	return nil
}
