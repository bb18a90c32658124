package gpu

import (
	"cmp"
	"slices"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/ledger"
)

const (
	firstCoolDown = 30 * time.Second
	maxCoolDown   = 30 * time.Minute
	// stallCoolDown is how long tools pick without a model after one waited for it in vain.
	stallCoolDown = 5 * time.Minute
	// failuresPerMiss is how many bad answers in a row count as one missed deadline.
	failuresPerMiss = 3

	maxModels   = 8
	maxSamples  = 5
	rebuildFrom = 7 * 24 * time.Hour
)

// A summary is what the ledger's GPU entries add up to. Only the holder of the lock writes it.
type summary struct {
	Misses       int       `json:"misses,omitempty"`
	Failures     int       `json:"failures,omitempty"`
	CoolUntil    time.Time `json:"cool_until,omitzero"`
	StalledUntil time.Time `json:"stalled_until,omitzero"`
	Models       []samples `json:"models,omitempty"` // the most recently used first

	// The ledger does not hold the rest.

	// Openings are hashes of how recent prompts began, which the server may have cached.
	Openings []uint32 `json:"openings,omitempty"`
	Thinker  thinker  `json:"thinker,omitzero"`
}

// samples are the latest measurements of one model, oldest first.
type samples struct {
	Server        string    `json:"server"`
	Model         string    `json:"model"`
	Time          time.Time `json:"time"`
	Prefill       []float64 `json:"prefill,omitempty"`
	Decode        []float64 `json:"decode,omitempty"`
	BytesPerToken []float64 `json:"bytes_per_token,omitempty"`
}

func (c *Client) readSummary() (summary, bool) {
	s, err := disk.Load[summary](c.path("summary.json"))
	return s, err == nil
}

// summarise reads the summary, or rebuilds one that is lost or damaged.
func (c *Client) summarise() summary {
	s, ok := c.readSummary()
	if !ok {
		// What cannot be read is measured again.
		_ = ledger.In(c.config.StateDir).Scan(c.config.Now().Add(-rebuildFrom), func(e ledger.Entry) {
			if e.GPU != nil {
				s.add(e.Time, *e.GPU)
			}
		})
	}
	return s
}

func (c *Client) writeSummary(s summary) error { return disk.Store(c.path("summary.json"), s) }

// coolDown is how much longer hurried callers stay away.
func (s summary) coolDown(now time.Time) time.Duration { return timeLeft(s.CoolUntil, now) }

// timeLeft takes an end further off than any cool-down lasts to mean that the clock was set back.
func timeLeft(until, now time.Time) time.Duration {
	if left := until.Sub(now); 0 < left && left <= maxCoolDown {
		return left
	}
	return 0
}

func (s *summary) add(now time.Time, request ledger.GPU) {
	switch request.Outcome {
	case ledger.GPUAnswered:
		s.Failures, s.StalledUntil = 0, time.Time{}
		// A tool's answer, which had far longer, says nothing about a hook's chances.
		if request.Caller != ledger.GPUByTool {
			s.Misses, s.CoolUntil = 0, time.Time{}
		}
	case ledger.GPUMissed:
		if s.miss(now); !hurried(request.Caller) {
			s.StalledUntil = now.Add(stallCoolDown)
		}
	case ledger.GPUNonsense, ledger.GPUFailed:
		if s.Failures++; s.Failures >= failuresPerMiss {
			s.miss(now)
		}
	}
	if request.Model != "" {
		s.sample(now, request)
	}
}

func (s *summary) miss(now time.Time) {
	s.Misses = max(s.Misses, 0) + 1
	s.CoolUntil = now.Add(min(firstCoolDown<<min(s.Misses-1, 10), maxCoolDown))
}

func (s *summary) sample(now time.Time, request ledger.GPU) {
	m := s.samplesOf(request.Server, request.Model)
	m.Time = now
	switch {
	case request.Outcome == ledger.GPUMissed && hurried(request.Caller):
		// All that is known is that the prompt was too long, so the next is at most half of it.
		m.Prefill = []float64{m.speed().orAssumed().Prefill / 2}
		if request.Millis > 0 && request.PromptTokens > 0 {
			m.Prefill[0] = min(m.Prefill[0], 1000*float64(request.PromptTokens)/float64(request.Millis)/2)
		}
	case request.Outcome == ledger.GPUMissed:
	default:
		if request.Caller == ledger.GPUByWarm && request.Prefill > 0 {
			m.Prefill, m.Decode = nil, nil
		}
		m.Prefill, m.Decode = latest(m.Prefill, request.Prefill), latest(m.Decode, request.Decode)
		if text := request.PromptTokens - templateTokens; text >= minSampleTokens {
			m.BytesPerToken = latest(m.BytesPerToken, float64(request.PromptBytes)/float64(text))
		}
	}
	others := slices.DeleteFunc(s.Models, func(o samples) bool { return o.Server == m.Server && o.Model == m.Model })
	s.Models = append([]samples{m}, others[:min(len(others), maxModels-1)]...)
}

func (s summary) samplesOf(server, model string) samples {
	for _, m := range s.Models {
		if m.Server == server && m.Model == model {
			return m
		}
	}
	return samples{Server: server, Model: model}
}

func latest(values []float64, value float64) []float64 {
	if value <= 0 {
		return values
	}
	return append(values[max(0, len(values)-maxSamples+1):], value)
}

// median takes the lower of two middle values, and is 0 for none.
func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return max(0, slices.Sorted(slices.Values(values))[(len(values)-1)/2])
}

// A Speed is what was measured of a model, with 0 for what was not.
type Speed struct {
	Prefill, Decode float64 // tokens per second
	BytesPerToken   float64
}

func (m samples) speed() Speed {
	return Speed{Prefill: median(m.Prefill), Decode: median(m.Decode), BytesPerToken: median(m.BytesPerToken)}
}

// orAssumed fills the gaps with a modest GPU, and a tokenizer that does badly on numbered lines.
func (s Speed) orAssumed() Speed {
	return Speed{Prefill: cmp.Or(s.Prefill, 750), Decode: cmp.Or(s.Decode, 30), BytesPerToken: cmp.Or(s.BytesPerToken, 2.5)}
}

// tokens estimates the size of a prompt of so many bytes.
func (s Speed) tokens(bytes int) int {
	return templateTokens + int(float64(bytes)/s.orAssumed().BytesPerToken)
}
