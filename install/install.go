package install

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spillway-hook/spillway/internal/host/antigravity"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/policy"
)

// Options say what to register. By default that is the hooks and the MCP server.
type Options struct {
	// Host names one of [Hosts]. Empty means Claude Code.
	Host string
	// Scope is project, local or user. Empty means project, except that an extra, such as Cloud,
	// joins the registration or the plugin that is already there.
	Scope settings.Scope
	// ServerName is the MCP server's key. Empty keeps the present one, or else is DefaultServer.
	ServerName   string
	NoServer     bool
	Hooks        bool // Antigravity's, which are not registered by default
	AllowOverlap bool // confirms the present overlaps: see [Overlap]
	Skill        bool
	Cloud        Reach
	// Budget is the size at which Claude Code is to compact, as the user wrote it, [BudgetOff] or "".
	Budget   string
	AgyRules bool // the read-only git commands, in agy's own settings
}

func (o Options) check() error {
	if o.Scope != "" && !slices.Contains(Scopes(), o.Scope) {
		return fmt.Errorf("unknown scope %q; use project, local or user", o.Scope)
	}
	if o.Budget == BudgetOff && o != (Options{Scope: o.Scope, Budget: BudgetOff}) {
		return errors.New("--budget off only takes the budget away; give the other flags in a command of their own")
	}
	if o.Hooks && o.Host != antigravity.Name {
		return errors.New("--hooks is for --host antigravity; the other hosts get their hooks without it")
	}
	return checkServerName(o.ServerName)
}

// settle chooses the scope when none is given, and says whether the plugin does the registering.
func (o Options) settle(env Env) (scope settings.Scope, byPlugin bool) {
	if extra := o.AllowOverlap || o.Budget != "" || o.Skill || o.Cloud != "" || o.AgyRules; o.Scope != "" || !extra {
		return cmp.Or(o.Scope, settings.Project), false
	}
	if scopes := Registered(env); len(scopes) > 0 {
		return scopes[0], false
	}
	return settings.Project, env.hasPlugin()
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
	if o.Host != "" {
		return p.planHost(o)
	}
	cloud, err := p.turnCloudOn(o.Cloud)
	if err != nil {
		return nil, err
	}
	if err := p.setBudget(o.Scope, o.Budget); err != nil || o.Budget == BudgetOff {
		return p, err
	}
	var byPlugin bool
	if o.Scope, byPlugin = o.settle(env); byPlugin {
		p.noteOverlaps(settings.Load(env.Getenv, env.Project), o.AllowOverlap)
		p.notef("The Spillway plugin provides the hooks, the server and the skill, so they are not added to your settings.")
	} else if err := p.register(o, cloud); err != nil {
		return nil, err
	}
	if o.AgyRules {
		if err := p.setAgyRules(); err != nil {
			return nil, err
		}
	}
	p.noteUnignored()
	p.noteShared(o.Scope)
	return p, nil
}

// register adds what the plugin would otherwise provide.
func (p *Plan) register(o Options, cloud policy.Cloud) (err error) {
	server := p.env.serverName(o.Scope)
	if !o.NoServer {
		if server, err = p.addServer(o.Scope, o.Scope, o.ServerName, cloud); err != nil {
			return err
		}
	}
	if o.Skill {
		p.setSkill(o.Scope)
	}
	return p.addHooks(o.Scope, server, o.AllowOverlap)
}

// addHooks registers the hooks in a scope, with an eye on the named MCP server's tools.
func (p *Plan) addHooks(scope settings.Scope, server string, allowOverlap bool) error {
	d, err := p.settingsOf(scope)
	if err != nil {
		return err
	}
	program := p.env.locate(hookProgram, scope)
	if program == "" && isServer(p.env.Self) {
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
	p.noteOverlaps(host, allowOverlap)
	return p.setHooks(d, registrations(program, server))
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

// Uninstall plans the removal of what [Install] or [Bootstrap] put in a scope. Of the options it
// heeds Host, Scope and AgyRules, since those rules serve every project. The user's policy stays.
func Uninstall(env Env, o Options) (*Plan, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	p := newPlan(env)
	p.undoing, o.Scope = true, cmp.Or(o.Scope, settings.Project)
	if o.Host != "" {
		return p.planHost(o)
	}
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
	if err := errors.Join(p.setHooks(d, nil), p.dropServers(list, o.Scope, ""), p.restoreBudget(o.Scope)); err != nil {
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
