package lock

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// AnySlot asks for the first slot that is free.
const AnySlot = -1

const (
	waiterPrefix = "waiter-"
	slotPrefix   = "slot-"
	pollInterval = 20 * time.Millisecond
	// patience is how long a free slot is left to earlier waiters, whose process may be suspended.
	patience = 3 * time.Second
)

// A Queue lets a number of processes work at once, in order of arrival. It is a folder with a lock
// for each slot, and one for each waiter that is named for when it came.
type Queue struct {
	Dir   string
	Slots int
}

// A Slot is the right to work, until Release is called.
type Slot struct {
	Number  int
	Release Release
}

// Wait queues for the slot of that number, or for AnySlot.
func (q Queue) Wait(ctx context.Context, wanted int) (Slot, error) {
	name := fmt.Sprintf("%s%020d-%016x", waiterPrefix, time.Now().UnixNano(), rand.Uint64())
	leave, err := Take(ctx, filepath.Join(q.Dir, name))
	if err != nil {
		return Slot{}, err
	}
	defer os.Remove(filepath.Join(q.Dir, name))
	defer leave()
	for lastTry := time.Now(); ; {
		if q.held(waiterPrefix, name) < q.Slots || time.Since(lastTry) > patience {
			if slot, err := q.take(wanted); slot.Release != nil || err != nil {
				return slot, err
			}
			lastTry = time.Now()
		}
		if err := pause(ctx, pollInterval); err != nil {
			return Slot{}, err
		}
	}
}

// Try takes a slot only if one is free and nobody waits. Otherwise its Release is nil.
func (q Queue) Try() (Slot, error) {
	if q.held(waiterPrefix, "") > 0 {
		return Slot{}, nil
	}
	return q.take(AnySlot)
}

// Count returns how many are at work and how many wait.
func (q Queue) Count() (running, waiting int) {
	return q.held(slotPrefix, ""), q.held(waiterPrefix, "")
}

// SlotPath is the lock of the slot with that number.
func (q Queue) SlotPath(number string) string { return filepath.Join(q.Dir, slotPrefix+number) }

func (q Queue) take(wanted int) (Slot, error) {
	for number := range q.Slots {
		if wanted != AnySlot && wanted%q.Slots != number {
			continue
		}
		if release, err := Try(q.SlotPath(fmt.Sprint(number))); release != nil || err != nil {
			return Slot{number, release}, err
		}
	}
	return Slot{}, nil
}

// held counts the live locks with a prefix that sort before a name, or all of them if that is "".
// It removes the files of dead waiters.
func (q Queue) held(prefix, before string) (count int) {
	entries, _ := os.ReadDir(q.Dir) // missing before the first use
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, prefix) || before != "" && name >= before {
			continue
		}
		if Held(filepath.Join(q.Dir, name)) {
			count++
		} else if info, err := entry.Info(); err == nil && prefix == waiterPrefix && time.Since(info.ModTime()) > time.Minute {
			_ = os.Remove(filepath.Join(q.Dir, name)) // a younger one may be about to be locked
		}
	}
	return count
}
