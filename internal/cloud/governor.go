// Package cloud decides whether, when and on which model agy runs.
//
// A call waits its turn in a queue that all processes share, reserves its weight in the ledger,
// and steps down the chain of tiers until one can work. agy never sees the user's own folders:
// [Governor.Delegate] gives it a private copy, and [Governor.Spill] an empty one.
//
// The hook links this package for [LockNote], so it does no work at start-up.
package cloud

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/lock"
	"github.com/spillway-hook/spillway/policy"
)

const (
	pollInterval = 25 * time.Millisecond
)

// ErrOff means that the policy forbids every cloud call.
var ErrOff = errors.New("the cloud is off, because cloud.enabled is false or the user's policy file cannot be read; " +
	"spillway-hook config check says which")

var errSandboxed = errors.New("refused: Claude Code's sandbox is on, and agy needs the network and so would run outside it; " +
	"the user can allow that with `spillway-hook config set cloud.allow_unsandboxed true`")

// A Config is the world of a Governor.
type Config struct {
	Policy   policy.Cloud
	StateDir string
	Getenv   func(string) string // to find agy
	Env      []string            // agy's environment; nil for this process's
	Now      func() time.Time
	Project  string // the project's folder, which consent, "latest" and the ledger go by
	Session  string
	// Sandboxed is set when the user wants nothing run outside a sandbox, as agy would be.
	Sandboxed bool
}

// A Governor makes cloud calls for one project. Its state is all on disk, so any number of them
// may work at once, in any number of processes.
type Governor struct {
	config Config
	ledger ledger.Ledger
}

// New does no I/O.
func New(config Config) *Governor {
	if config.Env == nil {
		config.Env = os.Environ()
	}
	return &Governor{config: config, ledger: ledger.In(config.StateDir)}
}

// path names something among the governor's own files.
func (g *Governor) path(names ...string) string {
	return filepath.Join(append([]string{g.config.StateDir, "cloud"}, names...)...)
}

// folder is path for a folder, which it makes.
func (g *Governor) folder(names ...string) (string, error) {
	if g.config.StateDir == "" {
		return "", ledger.ErrNoFolder
	}
	err := os.MkdirAll(g.config.StateDir, 0o700)
	if err == nil {
		_, err = disk.MakePrivate(g.path(), names...)
	}
	if err != nil {
		return "", fmt.Errorf("cloud calls need a state folder: %w", err)
	}
	return g.path(names...), nil
}

// exclusively runs do while no other goroutine or process may change the quota.
func (g *Governor) exclusively(ctx context.Context, do func() error) error {
	dir, err := g.folder()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	release, err := lock.Take(ctx, filepath.Join(dir, "usage.lock"))
	if err != nil {
		return fmt.Errorf("locking the record of cloud use: %w", err)
	}
	defer release()
	return do()
}

// newID makes an id that sorts by its time.
func newID(kind string, now time.Time) string {
	var random [3]byte
	_, _ = rand.Read(random[:]) // it never fails
	return fmt.Sprintf("%s-%013d-%x", kind, now.UnixMilli(), random)
}

// prune removes all but the most recently changed entries of a folder. It spares running jobs.
func prune(dir string, keep int) {
	entries, _ := os.ReadDir(dir) // what cannot be listed can wait
	if len(entries) <= keep {
		return
	}
	changed := map[string]time.Time{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			changed[entry.Name()] = info.ModTime()
		}
	}
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return changed[b.Name()].Compare(changed[a.Name()]) })
	for _, entry := range entries[keep:] {
		if path := filepath.Join(dir, entry.Name()); !lock.Held(filepath.Join(path, jobLock)) {
			_ = os.RemoveAll(path)
		}
	}
}
