package cloud

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/policy"
)

const (
	week = 7 * 24 * time.Hour
	// lookback covers the weekly window and the longest lock.
	lookback = week + 24*time.Hour
)

// A quotaState is what the ledger says about quota at one moment.
type quotaState struct {
	now     time.Time
	windows []window
	spends  []spend // oldest first
	locks   map[string]time.Time

	limits   []ledger.Limit // agy's latest report
	reported time.Time
}

// A window is a rolling budget.
type window struct {
	name   string // as in agy's report
	length time.Duration
	budget int
}

type spend struct {
	time       time.Time
	call, pool string
	weight     int
	unreported bool // it came after the latest report
}

func readQuota(l ledger.Ledger, p policy.Cloud, now time.Time) (*quotaState, error) {
	b := &quotaState{
		now: now, locks: map[string]time.Time{},
		windows: []window{{agy.FiveHours, 5 * time.Hour, p.FiveHourBudget}, {agy.Weekly, week, p.WeeklyBudget}},
	}
	// A clock that was set back must not free what has been spent, so tomorrow is read too.
	if err := l.ScanCloud(now.Add(-lookback), now.AddDate(0, 0, 1), b.enter); err != nil {
		return nil, fmt.Errorf("the cloud budget cannot be read: %w", err)
	}
	slices.SortStableFunc(b.spends, func(x, y spend) int { return x.time.Compare(y.time) })
	return b, nil
}

func (b *quotaState) enter(e ledger.Entry) {
	switch c := e.Cloud; c.Step {
	case ledger.Start:
		b.spends = append(b.spends, spend{time: e.Time, call: c.Call, pool: c.Pool, weight: c.Weight, unreported: true})
	case ledger.End:
		if c.Weight < 0 {
			b.spends = slices.DeleteFunc(b.spends, func(s spend) bool { return s.call == c.Call })
		}
	case ledger.Lock:
		if c.Until.After(b.locks[c.Pool]) {
			b.locks[c.Pool] = c.Until
		}
	case ledger.Unlock:
		clear(b.locks)
		b.limits, b.reported = nil, time.Time{}
	case ledger.Report:
		b.limits, b.reported = c.Limits, e.Time
		for i := range b.spends {
			b.spends[i].unreported = false
		}
	}
}

// within returns the spends that still count in a window, and their sum.
func (b *quotaState) within(w window) (spends []spend, used int) {
	for _, s := range b.spends {
		if s.time.Add(w.length).After(b.now) {
			spends, used = append(spends, s), used+s.weight
		}
	}
	return spends, used
}

// group returns the pool whose limits cover another in the report. Without a group of its own,
// Argon is one of the Gemini models.
func (b *quotaState) group(pool string) string {
	if pool == agy.PoolArgon && !slices.ContainsFunc(b.limits, func(l ledger.Limit) bool { return l.Pool == pool }) {
		return agy.PoolGemini
	}
	return pool
}

// limitsOn returns the reported limits on a pool that have not yet reset.
func (b *quotaState) limitsOn(pool string) []ledger.Limit {
	return slices.DeleteFunc(slices.Clone(b.limits), func(l ledger.Limit) bool {
		return l.Pool != b.group(pool) || !l.Reset.After(b.now)
	})
}

// allowance is how many units of a window a reported limit still leaves. The report sees use that
// the ledger cannot, such as the user's own.
func (b *quotaState) allowance(limit ledger.Limit, w window) int {
	left := int(math.Ceil(limit.Left * float64(w.budget)))
	for _, s := range b.spends {
		if s.unreported && b.group(s.pool) == limit.Pool {
			left -= s.weight
		}
	}
	return max(left, 0)
}

// left is how many units a pool may still spend in a window. A report can only lower it: the
// budget is the user's cap.
func (b *quotaState) left(pool string, w window) int {
	_, used := b.within(w)
	left := max(w.budget-used, 0)
	for _, limit := range b.limitsOn(pool) {
		if limit.Window == w.name {
			left = min(left, b.allowance(limit, w))
		}
	}
	return left
}

// lockedUntil is zero for a pool that is open.
func (b *quotaState) lockedUntil(pool string) time.Time {
	until := b.locks[pool]
	for _, limit := range b.limitsOn(pool) {
		if limit.Left == 0 && limit.Reset.After(until) {
			until = limit.Reset
		}
	}
	if !until.After(b.now) {
		return time.Time{}
	}
	return until
}

func (b *quotaState) activeLocks() []Lock {
	pools := maps.Clone(b.locks)
	pools[agy.PoolArgon], pools[agy.PoolGemini] = b.now, b.now
	var locks []Lock
	for _, pool := range slices.Sorted(maps.Keys(pools)) {
		if until := b.lockedUntil(pool); !until.IsZero() {
			locks = append(locks, Lock{Pool: pool, Until: until})
		}
	}
	return locks
}

// A hold is why a model cannot be called now.
type hold struct {
	reason string
	until  time.Time // zero if waiting will not help
}

// holdOn returns the longest hold on a model, or nil if it may be called.
func (b *quotaState) holdOn(m model) *hold {
	var longest *hold
	consider := func(reason string, until time.Time) {
		if until.After(b.now) && (longest == nil || until.After(longest.until)) {
			longest = &hold{reason, until}
		}
	}
	consider(fmt.Sprintf("the %s pool is out of quota", m.pool()), b.lockedUntil(m.pool()))
	for _, w := range b.windows {
		if m.weight > w.budget {
			return &hold{reason: fmt.Sprintf("its weight of %d is more than the whole %s budget", m.weight, w.name)}
		}
		spends, used := b.within(w)
		for ; used+m.weight > w.budget; spends = spends[1:] {
			consider(fmt.Sprintf("too little of the %s budget of %d is left", w.name, w.budget), spends[0].time.Add(w.length))
			used -= spends[0].weight
		}
		for _, limit := range b.limitsOn(m.pool()) {
			if limit.Window == w.name && b.allowance(limit, w) < m.weight {
				consider(fmt.Sprintf("agy reports %.0f%% of the %s quota left", 100*limit.Left, w.name), limit.Reset)
			}
		}
	}
	return longest
}
