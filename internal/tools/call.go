package tools

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/spillway-hook/spillway/install"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/antigravity"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/host/copilot"
	"github.com/spillway-hook/spillway/internal/host/guest"
	"github.com/spillway-hook/spillway/internal/local/gpu"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/state/saved"
	"github.com/spillway-hook/spillway/internal/workspace"
	"github.com/spillway-hook/spillway/policy"
)

// A call is what one use of a tool knows of its surroundings, and what it adds to its result
// besides the text. Its methods are safe for concurrent use.
type call struct {
	Config
	server    *Server
	policy    policy.Loaded // read afresh for each call
	workspace *workspace.Workspace
	copies    saved.Folder // for text that is too long to return
	session   string       // the host's session id, or ""
	fromHost  bool         // Claude Code made the call
	host      install.Host // zero unless another host did
	caller    state.Caller // zero unless the hook saw the call
	// antigravity is the conversation from which that host calls, or zero.
	antigravity antigravity.Conversation

	mu           sync.Mutex
	notices      []string
	engine       string
	conversation string
}

// open gathers the surroundings of the call with this tool use id, which may be "".
func (s *Server) open(toolUseID string) (*call, error) {
	getenv := s.config.Getenv
	loaded := s.loadPolicy()
	c := &call{
		Config: s.config, server: s, fromHost: toolUseID != "", policy: loaded,
		session: getenv("CLAUDE_CODE_SESSION_ID"),
	}
	c.caller = state.CallerOf(loaded.StateDir, toolUseID)
	started := s.config.Dir
	if dir := getenv("CLAUDE_PROJECT_DIR"); filepath.IsAbs(dir) {
		started = dir
	}
	c.copies = saved.Folder{Root: environ.TempRoot(getenv), Project: environ.ProjectSlug(started), Session: c.session}
	source := workspace.Source{Getenv: func(name string) string {
		if name == "CLAUDE_PID" && toolUseID != "" { // only hooks are given it
			return cmp.Or(c.caller.HostPID, strconv.Itoa(os.Getppid()))
		}
		return getenv(name)
	}}
	if root := loaded.MCP.WorkspaceRoot; filepath.IsAbs(root) {
		source.Project = filepath.Clean(root)
	} else {
		source.Project = filepath.Join(started, root)
	}
	// A root that the user chose stays put, unless it merely names the project.
	if source.Project == filepath.Clean(started) {
		source.CallerDir = c.caller.Dir
	}
	if c.host = s.otherHost(toolUseID); c.host.Name != "" {
		c.session, c.copies = "", saved.Folder{Root: c.host.Root(getenv), Project: "tools"}
		source.Rules = rulesOf(c.host, install.Env{Getenv: getenv, Project: started})
	}
	var err error
	if c.workspace, err = workspace.Open(source); err != nil {
		return nil, err
	}
	for _, problem := range c.workspace.Problems {
		c.notice("%v", problem)
	}
	return c, nil
}

// otherHost returns the host that is calling, if it is one of [install.Hosts]. Copilot CLI also
// starts the server from Claude Code's .mcp.json, which names no host.
func (s *Server) otherHost(toolUseID string) install.Host {
	name := s.config.Getenv(install.HostVariable)
	if name == "" && toolUseID == "" && copilot.Started(s.config.Getenv) {
		name = copilot.Name
	}
	h, _ := install.FindHost(name)
	return h
}

// rulesOf returns what the tools must obey in a host. Rules that cannot be known allow nothing.
func rulesOf(h install.Host, env install.Env) host.Rules {
	if h.Rules == nil {
		return nil
	}
	rules, err := h.Rules(env.Getenv, policy.ProjectDir(env.Getenv, env.Project))
	if err != nil {
		return func(host.Kind, string) error { return err }
	}
	return guest.Heeding(rules, h.Overlaps(env))
}

// checkHooks refuses work that one of the user's hooks would have had a say in, unless the user
// has been asked.
func (c *call) checkHooks(tool string) error {
	if !c.fromHost || c.caller.Asked {
		return nil
	}
	s := c.workspace.Host
	if o, found := s.Bypassed(tool, s.AllHooks(), state.ReadNotes(c.policy.StateDir)); found {
		return fmt.Errorf("refused: %s, and it would not see this call; use %s instead", o, o.Tool)
	}
	return nil
}

func (s *Server) loadPolicy() policy.Loaded {
	return policy.Load(policy.Source{Getenv: s.config.Getenv, Project: policy.ProjectDir(s.config.Getenv, s.config.Dir), TrustEnv: true})
}

func (c *call) gpu() *gpu.Client {
	return gpu.New(c.policy, c.session, c.Now)
}

// sandboxed reports whether the tools must run nothing outside a sandbox.
func (c *call) sandboxed() bool { return c.workspace.Host.Sandbox && !c.policy.MCP.AllowUnsandboxed }

// save keeps text where the model can Read it, and returns its path.
func (c *call) save(text io.Reader) (string, error) {
	c.pruneCopies()
	return c.copies.Save(text)
}

// pruneCopies expires old copies, as the server may be used without the hooks.
func (c *call) pruneCopies() {
	_, _ = saved.Prune(c.copies.Root, saved.LimitsOf(c.policy.Saved), c.Now()) // what cannot be removed now is tried again
}

// notice puts one line above the result, for something that the caller must not miss.
func (c *call) notice(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if line := fmt.Sprintf(format, args...); !slices.Contains(c.notices, line) {
		c.notices = append(c.notices, line)
	}
}

// setEngine names in the footer the model that did the work. Until then it says "rules".
func (c *call) setEngine(model string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.engine = model
}

// setConversation gives the footer the id with which agy_session_followup continues this work.
func (c *call) setConversation(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.conversation = id
}
