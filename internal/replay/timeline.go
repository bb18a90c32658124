package replay

import (
	"cmp"
	"strings"

	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/policy"
)

// A timeline is the model calls of one agent. It outlives the reading of its transcript, because
// only all transcripts together tell which calls are copies.
type timeline struct {
	path, agent string
	calls       []call
	offers      []offer
}

// A call is one request to the model.
type call struct {
	transcript.Usage
	id         string
	hourWrites int64
	// Prices of a token: a cache read, a cache write, and one that the call before had too. The last
	// is a read, unless the cache was lost.
	read, write, carry float64
	charsPerToken      float64

	fresh     bool // the first of a conversation, or after a compaction
	shrunk    bool // the host dropped part of the context before it
	thought   bool // its output holds thinking, which is often recorded with no text
	duplicate bool // charged in another transcript, of which this one is a fork
	// Characters of what arrived for this call (results, prompts) and what it wrote (inputs, replies).
	results, prompts, inputs, replies int
	recalls                           []item  // what it drew on
	savedBest, savedWorst             float64 // by excerpts
}

// newCall prices a call that follows last, which is the zero value for the first.
func newCall(p policy.Prices, s *transcript.Step, last call) call {
	c := call{Usage: s.Usage(), id: strings.Clone(s.MessageID), read: p.CacheReadOf(s.Model), charsPerToken: charsPerToken(s.Model)}
	c.hourWrites, c.write = min(s.HourWrites(), c.CacheWrite), cmp.Or(last.write, p.CacheWrite)
	if c.CacheWrite > 0 {
		c.write = p.CacheWrite + (p.CacheWriteHour-p.CacheWrite)*float64(c.hourWrites)/float64(c.CacheWrite)
	}
	c.shrunk = c.Context() < last.Context()*9/10
	old := min(c.Context(), cmp.Or(last.Context(), c.Context()))
	hits := min(c.CacheRead, old)
	writes := min(c.CacheWrite, old-hits)
	c.carry = (c.read*float64(hits) + c.write*float64(writes) + float64(old-hits-writes)) / float64(max(old, 1))
	return c
}

func (c call) inputCost() float64 {
	return float64(c.Input) + c.write*float64(c.CacheWrite) + c.read*float64(c.CacheRead)
}

func (c call) cost(p policy.Prices) float64 { return c.inputCost() + p.Output*float64(c.Output) }

// extraTurn is the cost of one more call, in which the model asks for something.
func (c call) extraTurn(p policy.Prices, contextTokens float64) float64 {
	const requestTokens = 150
	return c.read*contextTokens + p.Output*requestTokens
}

// markDuplicates leaves each call charged in one timeline: the first that saw all of its output.
func markDuplicates(timelines []*timeline) {
	charged := map[string]*call{}
	for _, t := range timelines {
		for i := range t.calls {
			switch c, other := &t.calls[i], charged[t.calls[i].id]; {
			case c.id == "":
			case other == nil:
				charged[c.id] = c
			case c.Output > other.Output:
				charged[c.id], other.duplicate = c, true
			default:
				c.duplicate = true
			}
		}
	}
}
