// Package lock keeps processes apart with locked files. The system frees a lock when its process
// dies, so nothing is ever left to clean up.
package lock

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// A Release frees a lock.
type Release func()

// Try takes the lock at path, making its folder if need be. It returns nil if the lock is held.
func Try(path string) (Release, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file := flock.New(path)
	if taken, err := file.TryLock(); !taken {
		return nil, err
	}
	return func() { _ = file.Close() }, nil
}

// Take is Try that waits until ctx ends.
func Take(ctx context.Context, path string) (Release, error) {
	for {
		release, err := Try(path)
		if release != nil || err != nil {
			return release, err
		}
		if err := pause(ctx, 2*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// Held reports whether a live process has locked the file at path, which it does not create.
func Held(path string) bool {
	probe := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
