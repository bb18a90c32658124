package cloud

import (
	"context"
	"errors"
	"time"

	"github.com/spillway-hook/spillway/internal/lock"
)

// queue has a slot for each agy that may run. A slot's number also names its private copies.
func (g *Governor) queue() lock.Queue {
	return lock.Queue{Dir: g.path("queue"), Slots: max(g.config.Policy.Concurrency, 1)}
}

// wait queues for a slot, or for lock.AnySlot.
func (g *Governor) wait(ctx context.Context, wanted int) (lock.Slot, error) {
	if _, err := g.folder("queue"); err != nil {
		return lock.Slot{}, err
	}
	return g.queue().Wait(ctx, wanted)
}

// waitAtMost is wait for a caller that has something better to do than to sit out a long run.
func (g *Governor) waitAtMost(ctx context.Context, limit time.Duration) (lock.Slot, error) {
	brief, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	slot, err := g.wait(brief, lock.AnySlot)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = errors.New("agy is busy with another run; try again when it has finished")
	}
	return slot, err
}

// Queue counts the calls of all processes that are running and waiting.
func (g *Governor) Queue() (running, waiting int) { return g.queue().Count() }
