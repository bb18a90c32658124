package state

import (
	"os"
	"path/filepath"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/ledger"
)

// A Caller is the agent that calls an MCP tool. The server's own variables go stale after /clear
// and after a move to a worktree, and never name a subagent.
type Caller struct {
	Dir, Session, Agent string
	HostPID             string // the process id of Claude Code
	// Asked is set when the user is asked before the call reaches the server.
	Asked bool
}

// RecordCaller notes who is about to call an MCP tool. The record is in the state folder, which a
// sandboxed command cannot write, because it decides where the tools may work.
func RecordCaller(stateDir, use string, c Caller, now time.Time) error {
	const life = 24 * time.Hour
	if stateDir == "" {
		return ledger.ErrNoFolder
	}
	dir := filepath.Join(stateDir, "callers")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	old, _ := os.ReadDir(dir)
	for _, e := range old {
		if info, err := e.Info(); err == nil && now.Sub(info.ModTime()) > life {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
	return disk.Store(filepath.Join(dir, FileName(use)), c)
}

// CallerOf returns what RecordCaller noted for a tool use, or the zero value.
func CallerOf(stateDir, use string) Caller {
	if stateDir == "" || use == "" {
		return Caller{}
	}
	c, _ := disk.Load[Caller](filepath.Join(stateDir, "callers", FileName(use)))
	return c
}
