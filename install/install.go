package install

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/internal/settings"
	"github.com/spillway-hook/spillway/policy"
)

// Options say what to register. With only Scope set, that is the hooks and the MCP server.
type Options struct {
	Scope settings.Scope // project, local or user
	// ServerName is the MCP server's key. Empty keeps the present one, or else is DefaultServer.
	ServerName   string
	NoServer     bool
	AllowOverlap bool // confirms the present overlaps: see [Overlap]
	Skill        bool
	Cloud        Reach
	AgyRules     bool // the read-only git commands, in agy's own settings
}

func (o Options) check() error {
	if !slices.Contains(Scopes(), o.Scope) {
		return fmt.Errorf("unknown scope %q; use project, local or user", o.Scope)
	}
	return checkServerName(o.ServerName)
}

// Scopes lists the scopes in which Spillway can be registered.
func Scopes() []settings.Scope {
	return []settings.Scope{settings.Project, settings.Local, settings.User}
}

// Install plans a registration. Planning it again after applying it gives an empty plan.
func Install(env Env, o Options) (*Plan, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	p := newPlan(env)
	cloud, err := p.turnCloudOn(o.Cloud)
	if err != nil {
		return nil, err
	}
	server := env.serverName(o.Scope)
	if !o.NoServer {
		if server, err = p.addServer(o.Scope, o.Scope, o.ServerName, cloud); err != nil {
			return nil, err
		}
	}
	if err := p.addHooks(o.Scope, server, o.AllowOverlap); err != nil {
		return nil, err
	}
	if o.Skill {
		p.setSkill(o.Scope)
	}
	if o.AgyRules {
		if err := p.setAgyRules(); err != nil {
			return nil, err
		}
	}
	p.noteUnignored()
	return p, nil
}

// addHooks registers the hooks in a scope, with an eye on the named MCP server's tools.
func (p *Plan) addHooks(scope settings.Scope, server string, allowOverlap bool) error {
	d, err := p.settingsOf(scope)
	if err != nil {
		return err
	}
	program := p.env.locate(hookProgram, scope)
	if program == "" && isProgram(p.env.Self, serverProgram) {
		return fmt.Errorf("%s is neither beside %s nor on PATH; install it first", hookProgram, p.env.Self)
	}
	if program = cmp.Or(program, p.env.Self); scope == settings.Project && program != hookProgram {
		p.notef("%s is not on PATH, so the shared files name a path on this machine. "+
			"Before you commit them, add %s to PATH and run install again, or use --scope local.", hookProgram, filepath.Dir(program))
	}
	host := settings.Load(p.env.Getenv, p.env.Project)
	if host.HooksOff != "" {
		p.notef("No hook will run while %s turns hooks off.", host.HooksOff)
	}
	return p.setHooks(d, registrations(program, p.toolsToIntercept(host, allowOverlap), server))
}

// addServer registers the MCP server in one scope and its approvals in another, which is mostly
// the same, and returns the server's name.
func (p *Plan) addServer(scope, approvals settings.Scope, name string, cloud policy.Cloud) (string, error) {
	program := p.env.locate(serverProgram, scope)
	if program == "" {
		p.notef("The MCP server is not registered, because %s is neither beside this program nor on PATH. The hooks do not need it.", serverProgram)
		return p.env.serverName(scope), nil
	}
	list, err := p.serversOf(scope)
	if err != nil {
		return "", err
	}
	present := list.ours()
	if name == "" {
		name = p.env.serverName(scope)
	} else if err := p.dropServers(list, approvals, name); err != nil {
		return "", err
	}
	if name != NodeServer && list.Get(list.at(NodeServer)...).Exists() && !slices.Contains(list.ours(), NodeServer) {
		p.notef("The Node server %s is registered too. To replace it and keep your permission rules, add --mcp-name %[1]s.", NodeServer)
	}
	if err := p.setServer(list, name, program); err != nil {
		return "", err
	}
	return name, p.approve(approvals, name, cloud, !slices.Contains(present, name))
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
	if err := p.allow(d, localRules(server)); err != nil || !p.env.spills(cloud) {
		return err
	}
	if scope != settings.User || len(cloud.SpilloverProjects) > 0 {
		if d, err = p.settingsOf(settings.Local); err != nil {
			return err
		}
		if sameFile(d.Path, settings.Path(p.env.Getenv, p.env.Project, settings.Project)) || p.env.git("ls-files", "--error-unmatch", d.Path) == 0 {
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

// dropServers removes Spillway's entries in a list, but for the one named keep, and their approvals.
func (p *Plan) dropServers(list serverList, scope settings.Scope, keep string) error {
	for _, name := range list.ours() {
		if name == keep {
			continue
		}
		if err := p.removeServer(list, name); err != nil {
			return err
		}
		files := p.approvalFiles(scope)
		if slices.ContainsFunc(Servers(p.env), func(s Server) bool { return s.Name == name && s.Scope != list.scope }) {
			files = files[:min(1, len(files))] // the local file's rules serve that registration too
		}
		for _, d := range files {
			if err := p.disallow(d, slices.Concat(localRules(name), cloudRules(name))); err != nil {
				return err
			}
		}
	}
	return nil
}

// noteUnignored warns when the private settings file is about to show up as something to commit.
func (p *Plan) noteUnignored() {
	path := settings.Path(p.env.Getenv, p.env.Project, settings.Local)
	created := slices.ContainsFunc(p.changes(), func(c change) bool { return c.path == path && c.before == "" })
	if created && p.env.git("check-ignore", "-q", path) == 1 {
		p.notef("%s is for you alone, but git does not ignore it. Add it to .gitignore.", p.name(path))
	}
}

// git returns the exit status of a git command in the project, or -1 if it did not run.
func (e Env) git(args ...string) int {
	cmd := exec.Command(proc.Find("git", e.Getenv("PATH")), append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir, cmd.Env = e.Project, append(os.Environ(), "HOME="+e.Getenv("HOME"))
	_ = cmd.Run()
	return cmd.ProcessState.ExitCode()
}

// Uninstall plans the removal of what [Install] or [Bootstrap] put in a scope. Of the options it
// heeds Scope and AgyRules, since those rules serve every project. The user's policy stays.
func Uninstall(env Env, o Options) (*Plan, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	p := newPlan(env)
	p.undoing = true
	d, err := p.settingsOf(o.Scope)
	if err != nil {
		return nil, err
	}
	// Files are written in the order opened, and the server's entry, which names the approvals to
	// remove, must outlast them.
	p.approvalFiles(o.Scope)
	list, err := p.serversOf(o.Scope)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(p.setHooks(d, nil), p.dropServers(list, o.Scope, "")); err != nil {
		return nil, err
	}
	var elsewhere []settings.Scope
	for _, scope := range Registered(env) {
		if scope != o.Scope {
			elsewhere = append(elsewhere, scope)
			p.notef("Spillway is still registered in the %s scope. To remove that: spillway-hook uninstall --scope %[1]s", scope)
		}
	}
	if !slices.ContainsFunc(elsewhere, func(s settings.Scope) bool { return env.skillPath(s) == env.skillPath(o.Scope) }) {
		p.setSkill(o.Scope)
	}
	if o.AgyRules {
		err = p.setAgyRules()
	}
	return p, err
}

// Bootstrap does what the Node server's --bootstrap did, and says so on out: it registers the
// server in .mcp.json as [NodeServer], with the job tools, and pre-approves in the local scope.
func Bootstrap(env Env, out io.Writer) error {
	p := newPlan(env)
	if _, err := p.addServer(settings.Project, settings.Local, NodeServer, env.userCloud()); err != nil {
		return err
	}
	if p.Empty() {
		fmt.Fprintln(out, "Nothing to change.")
	}
	p.noteUnignored()
	p.notef("To have large results shortened as well, register the hooks: spillway-hook install")
	if err := p.Apply(out); err != nil {
		return err
	}
	p.WriteNotes(out)
	return nil
}
