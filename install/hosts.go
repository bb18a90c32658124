package install

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/host/guest"
	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/policy"
)

// HostVariable tells the MCP server which of [Hosts] has started it.
const HostVariable = "SPILLWAY_HOST"

// A Host is an agent's program other than Claude Code. Each has a file in this package.
type Host struct {
	Name  string // as --host and the ledger spell it
	Title string // as people know it
	// Program on PATH, or the Folder of the user's settings, shows that the user has it.
	Program string
	Folder  func(getenv func(string) string) string
	Scopes  []settings.Scope
	// Root is the folder that holds its saved output and its conversations' state.
	Root func(getenv func(string) string) string
	// Trial makes up an event in dir that the hook answers with an excerpt of log, which a failing command printed.
	Trial func(dir, command, log string) (event, payload string)
	// The rest may be nil. Profile is what it shows by default, Neighbours lists other people's hooks
	// in a project, and Rules returns what the MCP tools must obey there, or why that cannot be known.
	Profile    func() host.Profile
	Neighbours func(getenv func(string) string, project string) []guest.Neighbour
	Rules      func(getenv func(string) string, project string) (host.Rules, error)

	// plan registers Spillway in o.Scope or, if the plan is undoing, removes it.
	plan func(p *Plan, o Options) error
	// parts reads what is registered in a scope.
	parts func(e Env, scope settings.Scope) []Part
}

// Hosts lists the hosts that --host can name.
func Hosts() []Host { return []Host{copilotHost(), opencodeHost(), antigravityHost()} }

// HostNames lists their names.
func HostNames() (names []string) {
	for _, h := range Hosts() {
		names = append(names, h.Name)
	}
	return names
}

// FindHost returns the host of that name.
func FindHost(name string) (Host, error) {
	if i := slices.Index(HostNames(), name); i >= 0 {
		return Hosts()[i], nil
	}
	return Host{}, fmt.Errorf("unknown host %q; use %s, or none for Claude Code", name, strings.Join(HostNames(), ", "))
}

// A Part is the hook or the MCP server, as one file of another host registers it.
type Part struct {
	Scope   settings.Scope
	File    string
	Server  bool
	Program string // a path, or the bare name
	Stale   bool   // it is not as this version writes it
}

// Parts lists what is registered with the host, in every scope.
func (h Host) Parts(env Env) (all []Part) {
	for _, scope := range h.Scopes {
		for _, part := range h.parts(env, scope) {
			part.Scope = scope
			all = append(all, part)
		}
	}
	return all
}

// Overlaps lists the neighbours in a project that the user has not confirmed.
func (h Host) Overlaps(env Env) []guest.Neighbour {
	if h.Neighbours == nil {
		return nil
	}
	return guest.Unconfirmed(h.Neighbours(env.Getenv, policy.ProjectDir(env.Getenv, env.Project)), newPlan(env).stored)
}

// Unserved lists the hosts that the user has and with which Spillway is not registered.
func Unserved(env Env) []Host {
	return slices.DeleteFunc(Hosts(), func(h Host) bool {
		found := proc.Find(h.Program, env.Getenv("PATH")) != "" || disk.Exists(h.Folder(env.Getenv))
		return !found || len(h.Parts(env)) > 0
	})
}

// Roots lists the folders that may hold saved output, Claude Code's first.
func Roots(getenv func(string) string) []string {
	roots := []string{environ.TempRoot(getenv)}
	for _, h := range Hosts() {
		if root := h.Root(getenv); disk.Exists(root) && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

// planHost plans Install or Uninstall for o.Host.
func (p *Plan) planHost(o Options) (*Plan, error) {
	h, err := FindHost(o.Host)
	if err != nil {
		return nil, err
	}
	scoped := o.Scope != ""
	o.Scope = cmp.Or(o.Scope, settings.Project)
	switch {
	case !slices.Contains(h.Scopes, o.Scope):
		return nil, fmt.Errorf("%s has no %s scope; use one of %v", h.Title, o.Scope, h.Scopes)
	case o.Scope == settings.User && h.Folder(p.env.Getenv) == "":
		return nil, errors.New("there is no home folder; set HOME")
	case o.Skill || o.Budget != "" || o.ServerName != "":
		return nil, errors.New("--skill, --budget and --mcp-name are for Claude Code; leave them out with --host")
	}
	if _, err := p.turnCloudOn(o.Cloud); err != nil {
		return nil, err
	}
	if o.AllowOverlap && !scoped && len(h.Parts(p.env)) > 0 {
		p.noteNeighbours(h, true) // and the registration stays as it is
		return p, nil
	}
	if err := h.plan(p, o); err != nil {
		return nil, err
	}
	if !p.undoing {
		p.noteNeighbours(h, o.AllowOverlap)
		p.noteShared(o.Scope)
	}
	for _, part := range h.Parts(p.env) {
		if p.undoing && part.Scope != o.Scope {
			p.notef("Spillway is still registered in the %s scope. To remove that: spillway-hook uninstall --host %s --scope %[1]s", part.Scope, h.Name)
		}
	}
	if o.AgyRules {
		err = p.setAgyRules()
	}
	return p, err
}

// noteNeighbours tells of each unconfirmed neighbour, or confirms them all.
func (p *Plan) noteNeighbours(h Host, confirm bool) {
	for _, n := range h.Overlaps(p.env) {
		if confirm {
			p.stored.Set(n.Key(), "confirmed")
			p.stored.Vital = true
			p.notef("Spillway may now act beside %s.", n.Source)
		} else {
			p.notef("%s", n)
		}
	}
}

// hostHook returns how a file of the scope should name spillway-hook.
func (p *Plan) hostHook(scope settings.Scope) string {
	program := cmp.Or(p.env.locate(hookProgram, scope), p.env.Self)
	if !p.undoing && scope == settings.Project && program != hookProgram {
		p.notef("%s is not on PATH, so the shared files name a path on this machine. "+
			"Before you commit them, add %s to PATH and run install again.", hookProgram, filepath.Dir(program))
	}
	return program
}

// hostServer returns how a file of o.Scope should name spillway-mcp, or "" if it is not to be registered.
func (p *Plan) hostServer(o Options) string {
	if o.NoServer || p.undoing {
		return ""
	}
	program := p.env.locate(serverProgram, o.Scope)
	if program == "" {
		p.notef("The MCP server is not registered, because %s is neither beside this program nor on PATH.", serverProgram)
	}
	return program
}

// ownFile returns the text of a file that is all Spillway's, or "" if it is missing or someone else's.
func ownFile(path string) string {
	data, _ := disk.Read(path, maxTextBytes)
	if text := string(data); strings.Contains(strings.ToLower(text), "spillway") {
		return text
	}
	return ""
}

// sameText allows for the line ends that git may have given a stored file.
func sameText(stored, text string) bool { return strings.ReplaceAll(stored, "\r", "") == text }

// setOwnFile writes a file that is all Spillway's or, if the plan is undoing, removes it. The text must name Spillway.
func (p *Plan) setOwnFile(path, text string) error {
	old := ownFile(path)
	switch _, err := os.Lstat(path); {
	case p.undoing && old != "":
		p.texts = append(p.texts, change{path, old, "", func() error { return os.Remove(path) }})
	case p.undoing || sameText(old, text):
	case old == "" && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s is not Spillway's, or cannot be read; move it away", path)
	default:
		p.texts = append(p.texts, change{path, old, text, func() error { return disk.Replace(path, []byte(text), 0o644) }})
	}
	return nil
}
