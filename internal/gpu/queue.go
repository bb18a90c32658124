package gpu

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/spillway-hook/spillway/internal/disk"
)

// The GPU belongs to whoever holds the lock file. Each waiter holds a ticket, a locked file named
// for its arrival, and tries the lock only when no earlier ticket is held. The system frees both
// when a process dies, so a killed one never stalls the queue.

const (
	pollInterval = 20 * time.Millisecond
	anyTicket    = "~" // sorts after every ticket's name
)

// tryLock takes the GPU if it is free, and returns nil if it is not.
func (c *Client) tryLock() (*flock.Flock, error) {
	if c.config.StateDir == "" {
		return nil, fmt.Errorf("%w: there is no state folder to keep the GPU's queue in; set HOME or XDG_STATE_HOME", ErrUnavailable)
	}
	return tryLockFile(c.path("lock"))
}

func tryLockFile(path string) (*flock.Flock, error) {
	lock := flock.New(path)
	locked, err := lock.TryLock()
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			locked, err = lock.TryLock()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w: cannot keep the GPU's queue: %w", ErrUnavailable, err)
	}
	if !locked {
		return nil, nil
	}
	return lock, nil
}

// waitForLock takes the GPU after everyone who asked earlier.
func (c *Client) waitForLock(ctx context.Context) (*flock.Flock, error) {
	name := fmt.Sprintf("%020d-%016x", time.Now().UnixNano(), rand.Uint64())
	var ticket *flock.Flock
	defer func() {
		if ticket != nil {
			_ = ticket.Close()
			_ = os.Remove(ticket.Path())
		}
	}()
	for {
		if c.waiting(name, 1) == 0 {
			if lock, err := c.tryLock(); lock != nil || err != nil {
				return lock, err
			}
		}
		if ticket == nil {
			// With no ticket a waiter only loses its place; the lock still keeps requests apart.
			ticket, _ = tryLockFile(filepath.Join(c.path("queue"), name))
		}
		if err := pause(ctx, pollInterval); err != nil {
			return nil, err
		}
	}
}

// waiting counts, up to a limit, the held tickets whose names sort before the given one. It removes
// those of dead processes.
func (c *Client) waiting(before string, limit int) int {
	if c.config.StateDir == "" {
		return 0
	}
	tickets, _ := os.ReadDir(c.path("queue"))
	count := 0
	for _, ticket := range tickets {
		if count == limit || ticket.Name() >= before {
			break
		}
		path := filepath.Join(c.path("queue"), ticket.Name())
		if disk.Held(path) {
			count++
		} else if info, err := ticket.Info(); err == nil && time.Since(info.ModTime()) > time.Minute {
			_ = os.Remove(path) // a younger one may be about to be locked
		}
	}
	return count
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return interruption(ctx)
	case <-time.After(d):
		return nil
	}
}
