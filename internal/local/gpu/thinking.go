package gpu

import (
	"cmp"
	"context"
	"strings"
	"time"
)

// thinkingTokens is the room for a model that thinks although it was asked not to.
const thinkingTokens = 2048

// An answer is a model's message. Each server has its own name for the thoughts.
type answer struct {
	Content          string `json:"content"`
	Thinking         string `json:"thinking"`
	Reasoning        string `json:"reasoning"`
	ReasoningContent string `json:"reasoning_content"`
}

// split also finds the thoughts that a server left at the start of the text.
func (a answer) split() (text, thought string) {
	if rest, found := strings.CutPrefix(strings.TrimSpace(a.Content), "<think>"); found {
		thought, text, _ = strings.Cut(rest, "</think>")
		return strings.TrimLeft(text, "\r\n"), strings.TrimSpace(thought)
	}
	return a.Content, strings.TrimSpace(cmp.Or(a.Thinking, a.Reasoning, a.ReasoningContent))
}

// A thinker is the last model that was seen to think.
type thinker struct {
	Model  string `json:"model"`
	Tokens int    `json:"tokens"` // that it spent before its last pick
}

func (s summary) thinks(m Model) bool { return m.alwaysThinks || s.Thinker.Model == m.Name }

// chat leaves a model that thinks room to answer as well. One that first shows it by running out
// of tokens is asked again. took is the time of the last request.
func (t *turn) chat(ctx context.Context, request chatRequest) (reply chatReply, took time.Duration, err error) {
	known := t.summary.thinks(t.model)
	if known {
		left := t.mostContext() - t.samples().speed().tokens(request.size()) - request.maxTokens
		request.maxTokens += max(0, min(thinkingTokens, left))
	}
	started := time.Now()
	reply, err = t.backend.chat(ctx, t.model, request)
	took = time.Since(started)
	seen := &t.summary.Thinker
	if reply.thought != "" && seen.Model != t.model.Name {
		*seen = thinker{Model: t.model.Name}
	}
	if err == nil && request.schema != nil && seen.Model == t.model.Name {
		seen.Tokens = len(reply.thought) / 4
	}
	if reply.cut && reply.thought != "" && !known {
		return t.chat(ctx, request)
	}
	return reply, took, err
}

// plan sets aside the time and the context that the model will think in.
func (s summary) plan(e engine, allowance time.Duration, maxSpans int) sizing {
	speed, contextTokens := s.samplesOf(e.backend.describe().URL, e.model.Name).speed(), e.model.Context
	if s.thinks(e.model) {
		contextTokens -= min(thinkingTokens, contextTokens/4)
	}
	if s.Thinker.Model == e.model.Name {
		allowance -= time.Duration(float64(s.Thinker.Tokens) / speed.orAssumed().Decode * float64(time.Second))
	}
	return plan(speed, contextTokens, allowance, maxSpans)
}
