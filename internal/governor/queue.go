package governor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/spillway-hook/spillway/internal/disk"
)

// The queue is a folder of locked files: one for each seat, in which one agy may run, and a ticket
// for each waiting call. The system drops the locks of a process that dies, so nothing is ever
// left to clean up for the queue to move.

// anySeat asks for the first seat that is free.
const anySeat = -1

// patience is how long a free seat is left to earlier tickets, whose process may be suspended.
const patience = 3 * time.Second

// A seat is the right to run agy, and to use the private copies that belong to its number.
type seat struct {
	number int
	lock   *flock.Flock
}

func (s seat) leave() { _ = s.lock.Close() }

// wait queues for a seat, in order of arrival.
func (g *Governor) wait(ctx context.Context, wanted int) (seat, error) {
	dir, err := g.folder("queue")
	if err != nil {
		return seat{}, err
	}
	ticket := flock.New(filepath.Join(dir, newID("ticket", time.Now())))
	if err := ticket.Lock(); err != nil {
		return seat{}, err
	}
	defer os.Remove(ticket.Path())
	defer ticket.Close()

	seats := max(g.config.Policy.Concurrency, 1)
	for lastTry := time.Now(); ; {
		if ticketsBefore(dir, filepath.Base(ticket.Path())) < seats || time.Since(lastTry) > patience {
			if s, err := takeSeat(dir, seats, wanted); s.lock != nil || err != nil {
				return s, err
			}
			lastTry = time.Now()
		}
		select {
		case <-ctx.Done():
			return seat{}, ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

// waitAtMost is wait for a caller that has something better to do than to sit out a long run.
func (g *Governor) waitAtMost(ctx context.Context, limit time.Duration) (seat, error) {
	brief, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	s, err := g.wait(brief, anySeat)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = errors.New("agy is busy with another run; try again when it has finished")
	}
	return s, err
}

func takeSeat(dir string, seats, wanted int) (seat, error) {
	for number := range seats {
		if wanted != anySeat && wanted%seats != number {
			continue
		}
		lock := flock.New(filepath.Join(dir, fmt.Sprint("seat-", number)))
		if taken, err := lock.TryLock(); err != nil {
			return seat{}, err
		} else if taken {
			return seat{number, lock}, nil
		}
	}
	return seat{}, nil
}

// ticketsBefore counts the live tickets that are older than one, and clears away dead ones.
func ticketsBefore(dir, mine string) int {
	entries, _ := os.ReadDir(dir) // the seats' locks keep order even without tickets
	count := 0
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "ticket-") || entry.Name() >= mine {
			continue
		}
		if path := filepath.Join(dir, entry.Name()); disk.Held(path) {
			count++
		} else {
			_ = os.Remove(path)
		}
	}
	return count
}

// Queue counts the calls of all processes that are running and waiting.
func (g *Governor) Queue() (running, waiting int) {
	entries, _ := os.ReadDir(g.path("queue")) // missing before the first call
	for _, entry := range entries {
		switch {
		case !disk.Held(g.path("queue", entry.Name())):
		case strings.HasPrefix(entry.Name(), "seat-"):
			running++
		default:
			waiting++
		}
	}
	return running, waiting
}
