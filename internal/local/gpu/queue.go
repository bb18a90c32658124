package gpu

import (
	"context"
	"fmt"
	"time"

	"github.com/spillway-hook/spillway/internal/hint"
	"github.com/spillway-hook/spillway/internal/lock"
)

// take gets the GPU, in turn if wait is set and otherwise only if it is free and nobody waits.
func (c *Client) take(ctx context.Context, wait bool) (lock.Release, error) {
	if c.config.StateDir == "" {
		return nil, hint.Wrap(fmt.Errorf("%w: there is no state folder to keep the GPU's queue in", ErrUnavailable), "set HOME or XDG_STATE_HOME")
	}
	var slot lock.Slot
	var err error
	if wait {
		slot, err = c.queue().Wait(ctx, lock.AnySlot)
	} else {
		slot, err = c.queue().Try()
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, interruption(ctx)
	case err != nil:
		return nil, fmt.Errorf("%w: cannot keep the GPU's queue: %w", ErrUnavailable, err)
	case slot.Release == nil:
		return nil, fmt.Errorf("%w: another request is running or waiting", ErrBusy)
	}
	return slot.Release, nil
}

func (c *Client) queue() lock.Queue { return lock.Queue{Dir: c.path("queue"), Slots: 1} }

const pollInterval = 20 * time.Millisecond

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return interruption(ctx)
	case <-time.After(d):
		return nil
	}
}
