package doctor

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	recentDays  = 3
	faultsShown = 5
)

// recent visits the entries of the last days: in the ledger, and where hooks record faults when
// they cannot write to it. checkFolders reports a ledger that cannot be read.
func (e subject) recent(visit func(ledger.Entry)) {
	since := e.now.AddDate(0, 0, -recentDays)
	_ = ledger.In(e.policy.StateDir).Scan(since, visit)
	if spare, err := state.Faults(environ.TempRoot(e.Getenv), false); err == nil {
		_ = spare.Scan(since, visit)
	}
}

func (e subject) when(t time.Time) string { return t.In(e.now.Location()).Format("Jan 2 15:04") }

func missedByTrap(f *ledger.Fault) bool {
	return f != nil && f.Code == ledger.TrapMissed
}

func checkTrap(_ context.Context, e subject) []Finding {
	if runtime.GOOS == "windows" {
		return []Finding{info("there is none on Windows, so Claude Code cuts long failing output as usual")}
	}
	var fired, missed int
	var last ledger.Entry
	e.recent(func(entry ledger.Entry) {
		switch {
		case entry.Saving != nil && entry.Saving.Trapped:
			fired, missed, last = fired+1, 0, entry
		case missedByTrap(entry.Fault):
			missed++
		}
	})
	switch {
	case missed > 0:
		return []Finding{warning(fmt.Sprintf("did not fire for the last %s with long output", txt.Plural(missed, "failing command")),
			"start a new conversation, or /clear; if it persists, look for another EXIT trap in your shell's start-up files or a SessionStart hook")}
	case fired == 0:
		return []Finding{info("has not fired in the last %d days, and no long failure was missed", recentDays)}
	}
	return []Finding{good("fired %s in the last %d days, last on %s", txt.Plural(fired, "time"), recentDays, e.when(last.Time))}
}

// A repeat is one fault and how often it came.
type repeat struct {
	ledger.Fault
	count int
	last  time.Time
}

// checkFaults only warns: a fault stays on record after its cause is gone, and the other layers
// fail for a cause that is still there.
func checkFaults(_ context.Context, e subject) []Finding {
	var repeats []*repeat
	known := map[ledger.Fault]*repeat{}
	e.recent(func(entry ledger.Entry) {
		if entry.Fault == nil || missedByTrap(entry.Fault) {
			return
		}
		r := known[*entry.Fault]
		if r == nil {
			r = &repeat{Fault: *entry.Fault}
			known[r.Fault], repeats = r, append(repeats, r)
		}
		r.count, r.last = r.count+1, entry.Time
	})
	slices.SortStableFunc(repeats, func(a, b *repeat) int { return b.last.Compare(a.last) })
	var findings []Finding
	for _, r := range repeats[:min(len(repeats), faultsShown)] {
		text := fmt.Sprintf("%s, last on %s: %s", txt.Plural(r.count, "time"), e.when(r.last), strings.TrimPrefix(r.Event+": "+r.Message, ": "))
		findings = append(findings, warning(text, "the call went on without Spillway; mend any problem above, and if this recurs, report it"))
	}
	if more := len(repeats) - faultsShown; more > 0 {
		findings = append(findings, info("and %s", txt.Plural(more, "older error")))
	}
	return orElse(findings, good("none in the last %d days", recentDays))
}
