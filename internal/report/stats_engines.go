package report

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

// GPUUse sums the requests to the local model.
type GPUUse struct {
	Requests int `json:"requests"`
	ByHooks  int `json:"by_hooks"`
	Answered int `json:"answered"`
	// Missed counts the requests that ran past their deadline.
	Missed       int    `json:"missed"`
	Millis       int64  `json:"ms"`
	PromptTokens int64  `json:"prompt_tokens"`
	AnswerTokens int64  `json:"answer_tokens"`
	LastModel    string `json:"last_model"`
}

func (g *GPUUse) add(e *ledger.GPU) {
	g.Requests++
	g.ByHooks += One(e.Caller == ledger.GPUByHook)
	g.Answered += One(e.Outcome == ledger.GPUAnswered)
	g.Missed += One(e.Outcome == ledger.GPUMissed)
	g.Millis += e.Millis
	g.PromptTokens += int64(e.PromptTokens)
	g.AnswerTokens += int64(e.AnswerTokens)
	g.LastModel = cmp.Or(e.Model, g.LastModel)
}

func (g GPUUse) text() string {
	if g.Requests == 0 {
		return "Not used."
	}
	return fmt.Sprintf("%s, %s from hooks: %s answered, %s too late, %s failed. %s in all, %s tokens in and %s out. Last model: %s.",
		txt.Plural(g.Requests, "request"), txt.Count(g.ByHooks), txt.Count(g.Answered), txt.Count(g.Missed),
		txt.Count(g.Requests-g.Answered-g.Missed), (time.Duration(g.Millis) * time.Millisecond).Round(100*time.Millisecond),
		txt.Short(g.PromptTokens), txt.Short(g.AnswerTokens), cmp.Or(g.LastModel, "unknown"))
}

// CloudUse sums the calls to agy.
type CloudUse struct {
	Calls     int   `json:"calls"`
	Succeeded int   `json:"succeeded"`
	Units     int   `json:"units"` // of the budget
	Tokens    int64 `json:"tokens"`
	// The quota is the whole account's, now, whatever the report is limited to.
	FiveHours Quota        `json:"five_hours"`
	Week      Quota        `json:"week"`
	Locks     []cloud.Lock `json:"locks"`
}

// A Quota is one rolling budget, in weighted units.
type Quota struct {
	Used   int `json:"used"`
	Left   int `json:"left"`
	Budget int `json:"budget"`
}

func (c *CloudUse) add(e *ledger.Cloud) {
	c.Calls += One(e.Step == ledger.Start)
	c.Succeeded += One(e.Step == ledger.End && e.Outcome == "success")
	c.Units += e.Weight
	c.Tokens += int64(e.Tokens)
}

func (c *CloudUse) readQuota(stateDir string, p policy.Cloud, now time.Time) error {
	usage, err := cloud.ReadUsage(stateDir, p, now)
	quota := func(b cloud.Budget) Quota { return Quota{Used: b.Used, Left: b.Left, Budget: b.Total} }
	c.FiveHours, c.Week, c.Locks = quota(usage.FiveHours), quota(usage.Week), []cloud.Lock{}
	for _, lock := range usage.Locks {
		c.Locks = append(c.Locks, cloud.Lock{Pool: lock.Pool, Until: lock.Until.In(now.Location())})
	}
	return err
}

func (c CloudUse) text() string {
	text := "Not used."
	if c.Calls > 0 {
		text = fmt.Sprintf("%s, %s successful, for %s.", txt.Plural(c.Calls, "call"), txt.Count(c.Succeeded), txt.Plural(c.Units, "unit"))
	}
	if c.Calls > 0 || c.Week.Left < c.Week.Budget {
		text += fmt.Sprintf(" Quota left: %d of %d units for five hours, %d of %d for the week.", c.FiveHours.Left, c.FiveHours.Budget, c.Week.Left, c.Week.Budget)
	}
	for _, lock := range c.Locks {
		text += fmt.Sprintf(" The %s pool is locked until %s.", lock.Pool, lock.Until.Format("Jan 2 15:04"))
	}
	return text
}
