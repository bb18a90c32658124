package cloud

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

// locksFile repeats the ledger's locks, so that a hook need not read the ledger.
const locksFile = "locks.json"

// A Lock keeps every model of a pool from being called.
type Lock struct {
	Pool  string    `json:"pool"`
	Until time.Time `json:"until"`
}

// Usage is the state of the cloud quota.
type Usage struct {
	FiveHours, Week Budget
	Locks           []Lock
	// Limits is what agy itself last reported, at Reported, less the windows that have since reset.
	Limits   []ledger.Limit
	Reported time.Time
}

// A Budget is one rolling window, in weighted units.
type Budget struct {
	Used, Total int
	// Left is what the Flash tiers may still spend. agy's report can put it below Total less Used.
	Left int
	// Frees is when the oldest call leaves the window; zero when there is none.
	Frees time.Time
}

// PercentLeft rounds down.
func (b Budget) PercentLeft() int { return 100 * b.Left / max(b.Total, 1) }

// ReadUsage reads the ledger. It runs nothing and creates nothing.
func ReadUsage(stateDir string, p policy.Cloud, now time.Time) (Usage, error) {
	b, err := readQuota(ledger.In(stateDir), p, now)
	if err != nil {
		return Usage{}, err
	}
	budget := func(w window) Budget {
		spends, used := b.within(w)
		result := Budget{Used: used, Total: w.budget, Left: b.left(agy.PoolGemini, w)}
		if len(spends) > 0 {
			result.Frees = spends[0].time.Add(w.length)
		}
		return result
	}
	usage := Usage{FiveHours: budget(b.windows[0]), Week: budget(b.windows[1]), Locks: b.activeLocks(), Reported: b.reported}
	for _, limit := range b.limits {
		if limit.Reset.After(now) {
			usage.Limits = append(usage.Limits, limit)
		}
	}
	return usage, nil
}

// LockNote returns a sentence about the locks in force, or "". It reads one small file.
func LockNote(stateDir string, now time.Time) string {
	if stateDir == "" {
		return ""
	}
	locks, _ := disk.Load[[]Lock](filepath.Join(stateDir, "cloud", locksFile))
	var parts []string
	for _, lock := range locks {
		if lock.Until.After(now) && agy.IsName(lock.Pool) {
			parts = append(parts, fmt.Sprintf("the %s pool is locked until %s", lock.Pool, txt.When(lock.Until, now)))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "agy is out of quota: " + strings.Join(parts, "; ") + "."
}

// Unlock forgets every lock and usage report, as is right after a change of plan or account.
func (g *Governor) Unlock(ctx context.Context) error {
	return g.noteLocks(ctx, ledger.Cloud{Step: ledger.Unlock})
}

// noteLocks records an entry that can change which pools are locked.
func (g *Governor) noteLocks(ctx context.Context, entry ledger.Cloud) error {
	return g.exclusively(context.WithoutCancel(ctx), func() error {
		now := g.config.Now()
		if err := g.record(now, entry); err != nil {
			return err
		}
		b, err := readQuota(g.ledger, g.config.Policy, now)
		if err != nil {
			return err
		}
		return disk.Store(g.path(locksFile), b.activeLocks())
	})
}

func (g *Governor) record(now time.Time, entry ledger.Cloud) error {
	return g.ledger.Append(ledger.Entry{Time: now, Project: g.config.Project, Session: g.config.Session, Cloud: &entry})
}
