package cloud

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spillway-hook/spillway/internal/lock"
)

// Purge deletes the private copies and agy's stored answers, except what a call is using. It keeps
// the records that undo edits, and all that counts towards quota.
func Purge(stateDir string) error {
	if stateDir == "" {
		return nil
	}
	g := &Governor{config: Config{StateDir: stateDir}}
	var failed error
	remove := func(folder string, lockOf func(name string) string) {
		entries, _ := os.ReadDir(g.path(folder)) // missing before the first call
		for _, entry := range entries {
			if !lock.Held(lockOf(entry.Name())) {
				failed = errors.Join(failed, os.RemoveAll(filepath.Join(g.path(folder), entry.Name())))
			}
		}
	}
	remove("copies", g.queue().SlotPath)
	remove("jobs", func(id string) string { return g.path("jobs", id, jobLock) })
	return errors.Join(failed, os.RemoveAll(g.path("reports")))
}
