package replay

import (
	"github.com/spillway-hook/spillway/internal/report"
	"github.com/spillway-hook/spillway/policy"
)

// A Bill divides the modelled cost in three ways.
type Bill struct {
	Calls     int      `json:"model_calls"`
	ByPrice   []Charge `json:"by_price"`
	ByContent []Charge `json:"by_content"` // an estimate
	Above     []Above  `json:"above"`
}

// A Charge is a part of the bill.
type Charge struct {
	Name   string  `json:"name"`
	Tokens int64   `json:"tokens,omitempty"`
	Share  float64 `json:"cost_share"`
}

// Above sums the calls whose context was larger than a size.
type Above struct {
	Tokens int64   `json:"context_tokens"`
	Calls  int     `json:"model_calls"`
	Share  float64 `json:"cost_share"`
}

// newBill also returns the whole cost. Until that is known, each Share holds a cost.
func newBill(timelines []*timeline, p policy.Prices) (Bill, int64) {
	b := Bill{
		ByPrice: []Charge{{Name: "cache reads"}, {Name: "cache writes, 1 hour"}, {Name: "cache writes, 5 minutes"}, {Name: "uncached input"}, {Name: "output"}},
		ByContent: []Charge{
			results: {Name: "tool results"}, setup: {Name: "system prompt, listings"}, inputs: {Name: "tool inputs"},
			thinking: {Name: "thinking"}, prose: {Name: "prompts and replies"}, misses: {Name: "cache misses"},
		},
		Above: []Above{{Tokens: 50_000}, {Tokens: 100_000}, {Tokens: 200_000}, {Tokens: 400_000}},
	}
	var total float64
	for _, t := range timelines {
		for _, c := range t.calls {
			if c.duplicate {
				continue
			}
			b.Calls, total = b.Calls+1, total+c.cost(p)
			prices := [...]float64{c.read, p.CacheWriteHour, p.CacheWrite, 1, p.Output}
			for i, tokens := range [...]int64{c.CacheRead, c.hourWrites, c.CacheWrite - c.hourWrites, c.Input, c.Output} {
				b.ByPrice[i].Tokens += tokens
				b.ByPrice[i].Share += prices[i] * float64(tokens)
			}
			for i := range b.Above {
				if a := &b.Above[i]; c.Context() > a.Tokens {
					a.Calls, a.Share = a.Calls+1, a.Share+c.cost(p)
				}
			}
		}
		for kind, cost := range t.costByContent(p) {
			b.ByContent[kind].Share += cost
		}
	}
	for _, charges := range [...][]Charge{b.ByPrice, b.ByContent} {
		for i := range charges {
			charges[i].Share = report.Share(charges[i].Share, total)
		}
	}
	for i := range b.Above {
		b.Above[i].Share = report.Share(b.Above[i].Share, total)
	}
	return b, int64(total + 0.5)
}

// The kinds of content.
const (
	results = iota
	setup   // the system prompt, schemas, listings and the host's reminders
	inputs
	thinking
	prose
	misses // what it cost beyond a cache read to send old content again
	contentKinds
)

// A mix is an amount for each kind of content.
type mix [contentKinds]float64

func (m mix) sum() (total float64) {
	for _, n := range m {
		total += n
	}
	return total
}

// add spreads an amount in the proportions of like.
func (m *mix) add(amount float64, like mix) {
	total := like.sum()
	for kind, n := range like {
		m[kind] += amount * report.Share(n, total)
	}
}

// fit makes m sum to total: it is scaled down if too large, and otherwise one kind takes the rest.
func (m mix) fit(total float64, rest int) (fitted mix) {
	fitted.add(min(total, m.sum()), m)
	fitted[rest] += max(0, total-m.sum())
	return fitted
}

// costByContent fits the text between calls to the billed growth of the context. Thinking and reminders
// have no recorded size, so they are the output and the growth that no text explains.
func (t *timeline) costByContent(p policy.Prices) (cost mix) {
	var held, written mix
	for _, c := range t.calls {
		size, tokens := float64(c.Context()), func(chars int) float64 { return float64(chars) / c.charsPerToken }
		if c.fresh {
			held, written = mix{}, mix{}
		}
		held = held.fit(min(held.sum(), size), setup)
		written[results] += tokens(c.results)
		written[prose] += tokens(c.prompts)
		old := held.sum()
		added := written.fit(size-old, setup)
		unexplained := prose
		if c.thought {
			unexplained = thinking
		} else if c.inputs > 0 {
			unexplained = inputs
		}
		written = mix{inputs: tokens(c.inputs), prose: tokens(c.replies)}.fit(float64(c.Output), unexplained)
		if !c.duplicate {
			cost.add(old*c.read, held)
			cost[misses] += old * (c.carry - c.read)
			cost.add(c.inputCost()-old*c.carry, added)
			cost.add(p.Output*float64(c.Output), written)
		}
		held.add(size-old, added)
	}
	return cost
}
