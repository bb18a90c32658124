package session

import (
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

// RecordCaller notes the folder of the agent that is about to call an MCP tool. After a move to a
// worktree the server has no other way to learn it.
func RecordCaller(getenv func(string) string, use, cwd string, now time.Time) error {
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
	return disk.Write(filepath.Join(dir, fileName(use)), []byte(cwd), 0o600)
}

// CallerDir returns the folder that RecordCaller noted for a tool use.
func CallerDir(getenv func(string) string, use string) (string, bool) {
	const limit = 32 << 10
	dir := callersDir(getenv)
	if dir == "" || use == "" {
		return "", false
	}
	cwd, err := disk.Read(filepath.Join(dir, fileName(use)), limit)
	return string(cwd), err == nil && filepath.IsAbs(string(cwd))
}
