package install

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

// BudgetOff is the [Options.Budget] that takes the budget away and changes nothing else.
const BudgetOff = "off"

const (
	leastBudget = 100_000
	mostBudget  = settings.LargeWindow - settings.Headroom
	// safeBudget is the smallest that lost nothing on public conversations, at the low end of a replay.
	safeBudget = 130_000
)

// writtenKey names the fact of the window that Spillway put in a file.
func writtenKey(d *document) string { return "budget " + d.Path }

// unnamedKey names the fact that a file has the budget only because no scope was named.
func unnamedKey(d *document) string { return "budget with no scope " + d.Path }

// hasBudget reports whether a file's window is still the one that Spillway wrote.
func (p *Plan) hasBudget(d *document) bool {
	written := p.stored.Get(writtenKey(d))
	return written != "" && d.Get(settings.WindowKey).Raw == written
}

func parseBudget(text string) (int64, error) {
	tokens, err := policy.ParseTokens(text)
	switch {
	case err != nil:
		return 0, fmt.Errorf("--budget: %w, or %s", err, BudgetOff)
	case tokens < leastBudget:
		return 0, fmt.Errorf("a budget of %s tokens is too small to pay: each compaction costs a summary, a rewrite of the cache and "+
			"turns to find things again, and the context would soon be full once more; use %s or more, such as 200k",
			txt.Count(tokens), txt.Count(leastBudget))
	case tokens > mostBudget:
		return 0, fmt.Errorf("a budget of %s tokens is past the largest window of Claude Code; use %s or less, such as 200k",
			txt.Count(tokens), txt.Count(mostBudget))
	}
	return tokens, nil
}

// setBudget sets the host's window in the named scope, or else in the local one.
func (p *Plan) setBudget(named settings.Scope, budget string) error {
	switch budget {
	case "":
		return nil
	case BudgetOff:
		p.undoing = true
		return p.dropBudgets(cmp.Or(named, settings.Local), named == "")
	}
	tokens, err := parseBudget(budget)
	if err != nil {
		return err
	}
	d, err := p.settingsOf(cmp.Or(named, settings.Local))
	if err != nil {
		return err
	}
	reach, unnamed := "", ""
	if named == "" {
		if p.shared(d) {
			return fmt.Errorf("%s is shared with others; to put the budget there, add --scope local, or for yourself alone --scope user", p.name(d.Path))
		}
		reach, unnamed = ", for you in this project (for all your projects, add --scope user)", "yes"
	}
	if !p.hasBudget(d) {
		p.spare(d)
		p.stored.Set(priorKey(d, settings.WindowKey), d.Get(settings.WindowKey).Raw)
	}
	window := strconv.FormatInt(tokens+settings.Headroom, 10)
	p.stored.Set(writtenKey(d), window)
	p.stored.Set(unnamedKey(d), unnamed)
	p.stored.Vital = true
	p.notef("The budget has Claude Code compact at about %s tokens%s. %s is %s higher, as Claude Code compacts that far below it. "+
		"spillway-hook doctor says whether anything overrides it.", txt.Count(tokens), reach, settings.WindowKey, txt.Count(settings.Headroom))
	if tokens < safeBudget {
		p.notef("Below %s tokens a budget can cost more than it saves. To check: spillway-hook replay --budget %d", txt.Count(safeBudget), tokens)
	} else if tokens > settings.OwnBudget {
		p.notef("By itself Claude Code compacts some models at about %s tokens. For those, this budget makes conversations longer and dearer.", txt.Count(settings.OwnBudget))
	}
	return d.Set(window, settings.WindowKey)
}

// shared reports whether the local settings file reaches other people after all.
func (p *Plan) shared(local *document) bool {
	return sameFile(local.Path, settings.Path(p.env.Getenv, p.env.Project, settings.Project)) || p.env.git("ls-files", "--error-unmatch", local.Path) == 0
}

// restoreBudget takes away the budget of a scope, and one for which no scope was named, unless
// this project keeps a registration of its own.
func (p *Plan) restoreBudget(scope settings.Scope) error {
	own := slices.ContainsFunc(Registered(p.env), func(s settings.Scope) bool { return s != settings.User })
	return p.dropBudgets(scope, scope != settings.User || !own)
}

// dropBudgets puts back what a scope's file held, and says where a budget remains.
func (p *Plan) dropBudgets(scope settings.Scope, unnamedToo bool) error {
	for _, s := range Scopes() {
		d, err := p.settingsOf(s)
		switch {
		case err != nil && s == scope:
			return err
		case err != nil:
		case s == scope, unnamedToo && p.stored.Get(unnamedKey(d)) != "":
			if err := p.putBack(d); err != nil {
				return err
			}
		case p.hasBudget(d):
			p.notef("A budget remains in the %s scope. To remove it: spillway-hook install --budget off --scope %[1]s", s)
		}
	}
	return nil
}

func (p *Plan) putBack(d *document) error {
	ours := p.hasBudget(d)
	written, prior := p.stored.Take(writtenKey(d)), p.stored.Take(priorKey(d, settings.WindowKey))
	p.stored.Take(unnamedKey(d))
	switch {
	case ours && prior != "":
		return d.Set(prior, settings.WindowKey)
	case ours:
		if err := d.Delete(settings.WindowKey); err != nil {
			return err
		}
		return p.prune(d)
	case written != "" && d.Get(settings.WindowKey).Exists():
		p.notef("%s in %s has changed since Spillway set it, so it stays.", settings.WindowKey, p.name(d.Path))
	}
	return nil
}

// Budget returns the strongest of the budgets that [Install] set for this project, and its file.
// With none, tokens is 0.
func Budget(env Env) (tokens int64, file string) {
	p := newPlan(env)
	for _, scope := range []settings.Scope{settings.Local, settings.Project, settings.User} {
		if d, err := p.settingsOf(scope); err == nil && p.hasBudget(d) {
			return d.Get(settings.WindowKey).Int() - settings.Headroom, d.Path
		}
	}
	return 0, ""
}
