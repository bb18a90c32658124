package session

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/policy"
)

// callersDir is in the state folder, which a sandboxed command cannot write, because a record
// decides where the MCP tools may work.
func callersDir(getenv func(string) string) string {
	if state := policy.StateDir(getenv); state != "" {
		return filepath.Join(state, "callers")
	}
	return ""
}

// A Caller is the agent that calls an MCP tool. The server's own variables go stale after /clear
// and after a move to a worktree, and never name a subagent.
type Caller struct {
	Dir, Session, Agent string
	HostPID             string // the process id of Claude Code
	// Asked is set when the user is asked before the call reaches the server.
	Asked bool
}

// RecordCaller notes who is about to call an MCP tool.
func RecordCaller(getenv func(string) string, use string, c Caller, now time.Time) error {
	const life = 24 * time.Hour
	dir := callersDir(getenv)
	if dir == "" {
		return errors.New("there is no state folder; set HOME or XDG_STATE_HOME")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	old, _ := os.ReadDir(dir)
	for _, e := range old {
		if info, err := e.Info(); err == nil && now.Sub(info.ModTime()) > life {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
	record, _ := json.Marshal(c) // strings always encode
	return disk.Write(filepath.Join(dir, fileName(use)), record, 0o600)
}

// CallerOf returns what RecordCaller noted for a tool use.
func CallerOf(getenv func(string) string, use string) (c Caller, ok bool) {
	const limit = 32 << 10
	dir := callersDir(getenv)
	if dir == "" || use == "" {
		return c, false
	}
	record, err := disk.Read(filepath.Join(dir, fileName(use)), limit)
	if err != nil || json.Unmarshal(record, &c) != nil || !filepath.IsAbs(c.Dir) {
		return Caller{}, false
	}
	return c, true
}
