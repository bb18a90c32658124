package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

const (
	// defaultLock applies to a quota error that states no reset.
	defaultLock = 15 * time.Minute
	// thriftPercent is how little of the five-hour budget must be left for the top tier, and any as heavy, to be skipped.
	thriftPercent = 30
	// spentBelow is the share of a reported limit under which a quota error is believed.
	spentBelow = 0.02
)

// A call is one piece of work, to be tried on one model after another. Its maker holds a slot.
type call struct {
	client  agy.Client
	purpose string
	tier    string
	// spent is the conversation's running total of tokens before this call.
	spent int
	// try runs agy once. An error means that it did not get that far.
	try func(slug string) (agy.Result, error)
}

// A Reply is the result of the last model that was tried.
type Reply struct {
	agy.Result
	Model string
	// Notes says what the governor did on the way, such as stepping down.
	Notes []string
}

// A tierSearch is the way of one call down the chain of tiers.
type tierSearch struct {
	chain   []model   // what has not been tried yet
	reasons []string  // why the others were passed over
	soonest time.Time // when the first of those can work
}

func (d *tierSearch) pass(reason string, until time.Time) {
	if !slices.Contains(d.reasons, reason) {
		d.reasons = append(d.reasons, reason)
	}
	if !until.IsZero() && (d.soonest.IsZero() || until.Before(d.soonest)) {
		d.soonest = until
	}
}

// dispatch steps down from the call's tier until a model gives an outcome that another would not
// mend. With an error, the reply is that of the last attempt, if there was one.
func (g *Governor) dispatch(ctx context.Context, c call) (Reply, error) {
	account, err := g.ask(ctx, c.client, g.Account())
	if err != nil {
		return Reply{}, err
	}
	var d tierSearch
	if d.chain, err = chainFrom(g.config.Policy, c.tier, account.Models); err != nil {
		return Reply{}, err
	}
	var reply Reply
	for {
		start, err := g.reserve(ctx, &d, c.purpose)
		if err != nil {
			return reply, err
		}
		if reply, err = g.attempt(ctx, c, start); err != nil {
			return reply, err
		}
		switch reply.Outcome {
		case agy.Quota:
			// Whether Argon also draws on Flash's quota varies, and only a fresh report can tell.
			account.AskedUsage = time.Time{}
			if account, err = g.ask(ctx, c.client, account); err != nil {
				return reply, err
			}
			d.passLocked(g, start.Pool)
		case agy.Busy:
			d.pass("Google has no capacity for "+start.Model, time.Time{})
		case agy.UnknownModel:
			g.expire()
			d.pass("agy does not know "+start.Model, time.Time{})
		default:
			if len(d.reasons) > 0 {
				reply.Notes = []string{fmt.Sprintf("stepped down from %s to %s: %s", c.tier, reply.Model, strings.Join(d.reasons, "; "))}
			}
			return reply, nil
		}
	}
}

// passLocked notes the lock that the last attempt ran into, in case no other model shares its pool.
func (d *tierSearch) passLocked(g *Governor, pool string) {
	if b, err := readQuota(g.ledger, g.config.Policy, g.config.Now()); err == nil {
		// A short lock may have ended already.
		d.pass(fmt.Sprintf("the %s pool is out of quota", pool), cmp.Or(b.lockedUntil(pool), b.now))
	}
}

// reserve takes the first model of the chain that may be called, and enters its weight in the
// ledger before any other process can look.
func (g *Governor) reserve(ctx context.Context, d *tierSearch, purpose string) (start ledger.Cloud, err error) {
	err = g.exclusively(ctx, func() error {
		b, err := readQuota(g.ledger, g.config.Policy, g.config.Now())
		if err != nil {
			return err
		}
		m, found := d.next(b, g.config.Policy)
		if !found {
			return d.refusal(b.now)
		}
		start = ledger.Cloud{
			Step: ledger.Start, Call: newID("call", b.now), Purpose: purpose, Model: m.slug, Pool: m.pool(), Weight: m.weight,
		}
		return g.record(b.now, start)
	})
	return start, err
}

func (d *tierSearch) next(b *quotaState, p policy.Cloud) (model, bool) {
	for len(d.chain) > 0 {
		m, short := d.chain[0], b.windows[0]
		d.chain = d.chain[1:]
		if m.slug == "" {
			if len(d.reasons) == 0 { // most accounts lack several families; only the one asked for is worth a mention
				family, _, _ := strings.Cut(m.tier, "-")
				d.pass("this account has no model for "+family, time.Time{})
			}
			continue
		}
		if hold := b.holdOn(m); hold != nil {
			d.pass(hold.reason, hold.until)
			continue
		}
		cheaper := slices.ContainsFunc(d.chain, func(other model) bool { return other.slug != "" && other.weight < m.weight && b.holdOn(other) == nil })
		if cheaper && m.weight >= p.Weights[p.Chain[0]] && 100*b.left(m.pool(), short) < thriftPercent*short.budget {
			d.pass(fmt.Sprintf("under %d%% of the %s budget is left", thriftPercent, short.name), time.Time{})
			continue
		}
		return m, true
	}
	return model{}, false
}

func (d *tierSearch) refusal(now time.Time) error {
	next := "agy_status lists the models and budgets"
	if !d.soonest.IsZero() {
		next = "one will at " + txt.When(d.soonest, now)
	}
	return fmt.Errorf("no cloud tier can work now (%s); %s. Until then, do the work yourself", strings.Join(d.reasons, "; "), next)
}

// attempt runs a reserved call and settles it in the ledger.
func (g *Governor) attempt(ctx context.Context, c call, start ledger.Cloud) (Reply, error) {
	began := g.config.Now()
	result, err := c.try(start.Model)
	if result.Outcome == agy.Quota && result.Resumed {
		result = g.confirmQuota(ctx, c.client, start.Pool, result)
	}
	now, end := g.config.Now(), start
	end.Step, end.Weight, end.Millis = ledger.End, 0, now.Sub(began).Milliseconds()
	end.Outcome, end.Tokens = string(cmp.Or(result.Outcome, agy.Rejected)), max(result.TokensSoFar-c.spent, 0)
	unserved := []agy.Outcome{"", agy.Quota, agy.Busy, agy.UnknownModel, agy.SignedOut, agy.Rejected}
	if !result.Worked && slices.Contains(unserved, result.Outcome) {
		end.Weight = -start.Weight
	}
	if result.Outcome == agy.Quota {
		until := now.Add(min(cmp.Or(result.ResetIn, defaultLock), lookback))
		err = errors.Join(err, g.noteLocks(ctx, ledger.Cloud{Step: ledger.Lock, Model: start.Model, Pool: start.Pool, Until: until}))
	}
	_ = g.record(now, end) // the weight is already counted, and an answer is worth more than its record
	return Reply{Result: result, Model: start.Model}, err
}

// confirmQuota checks a resumed turn's quota error against agy's usage report, since a conversation can
// repeat the error of an earlier turn.
func (g *Governor) confirmQuota(ctx context.Context, client agy.Client, pool string, r agy.Result) agy.Result {
	reported, _ := client.Usage(ctx) // a failure reports no limits
	b := quotaState{now: g.config.Now()}
	b.limits = report(reported, b.now).Limits
	switch limits := b.limitsOn(pool); {
	case len(limits) == 0:
		r.ResetIn = min(r.ResetIn, defaultLock) // the stated wait may be long over
	case slices.ContainsFunc(limits, func(l ledger.Limit) bool { return l.Left < spentBelow }):
	case r.Answered:
		r.Outcome, r.Message = agy.Success, ""
	default:
		r.Outcome, r.Message = agy.Failed, fmt.Sprintf("agy reports quota left, yet this conversation ended in a quota error (%s); begin a new one", r.Message)
	}
	return r
}
