package cloud

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/ledger"
)

// How long what agy said about the account is trusted. Each question takes it a few seconds.
const (
	modelsLife = 6 * time.Hour
	usageLife  = 5 * time.Minute
)

const accountFile = "account.json"

// An Account is what agy last said about itself.
type Account struct {
	Binary     string    `json:"binary"` // its path, size and time, so that an update is noticed
	Version    string    `json:"version"`
	Models     []string  `json:"models"`
	Listed     time.Time `json:"listed"`
	AskedUsage time.Time `json:"asked_usage"`
}

// Client finds agy. It fails if the cloud is off, or if agy may not run outside the sandbox.
func (g *Governor) Client() (agy.Client, error) {
	if !g.config.Policy.Enabled {
		return agy.Client{}, ErrOff
	}
	if g.config.Sandboxed && !g.config.Policy.AllowUnsandboxed {
		return agy.Client{}, errSandboxed
	}
	path, err := agy.Find(g.config.Policy.AgyPath, g.config.Getenv)
	return agy.Client{Path: path, Env: g.config.Env}, err
}

// Account returns what is known without asking agy. It is empty before the first call.
func (g *Governor) Account() Account {
	account, _ := disk.Load[Account](g.path(accountFile))
	return account
}

// Refresh asks agy for its models and usage now, unless a run is in the way.
func (g *Governor) Refresh(ctx context.Context) error {
	client, err := g.Client()
	if err != nil {
		return err
	}
	slot, err := g.waitAtMost(ctx, 3*time.Second)
	if err != nil {
		return err
	}
	defer slot.Release()
	_, err = g.ask(ctx, client, Account{})
	return err
}

// ask brings the parts of an account that are out of date up to date. The caller holds a slot.
func (g *Governor) ask(ctx context.Context, client agy.Client, known Account) (Account, error) {
	info, err := os.Stat(client.Path)
	if err != nil {
		return known, err
	}
	now, binary := g.config.Now(), fmt.Sprint(client.Path, " ", info.Size(), " ", info.ModTime().UnixNano())
	stale := func(since time.Time, life time.Duration) bool { return now.Sub(since).Abs() >= life }
	account := known
	if binary != known.Binary {
		account = Account{Binary: binary}
	}
	if stale(account.Listed, modelsLife) {
		if account.Version, err = client.Check(ctx); err != nil {
			return known, err
		}
		switch models, err := client.Models(ctx); {
		case err == nil:
			account.Models, account.Listed = models, now
		case account.Models == nil || errors.Is(err, agy.ErrSignedOut):
			return known, err
		}
	} else if !stale(account.AskedUsage, usageLife) {
		return account, nil
	}
	account.AskedUsage = now
	if limits, err := client.Usage(ctx); err == nil { // without a report, the budgets alone decide
		if err := g.noteLocks(ctx, report(limits, now)); err != nil {
			return known, err
		}
	}
	return account, disk.Store(g.path(accountFile), account)
}

func report(limits []agy.Limit, now time.Time) ledger.Cloud {
	entry := ledger.Cloud{Step: ledger.Report}
	for _, limit := range limits {
		if limit.Reset.IsZero() {
			limit.Reset = now.Add(usageLife)
		}
		entry.Limits = append(entry.Limits, ledger.Limit(limit))
	}
	return entry
}

// expire makes the next call ask agy again, after an outcome that showed the account to be wrong.
func (g *Governor) expire() {
	account := g.Account()
	account.Listed = time.Time{}
	_ = disk.Store(g.path(accountFile), account) // at worst the outcome is met once more
}
