package gpu

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/ledger"
)

const (
	// An answer is expected to take these tokens, and allowed answerSlack times as many.
	answerBaseTokens, answerSpanTokens = 8, 10
	answerSlack                        = 3
	mostSpans                          = 16

	// The shares of the time and of the context that a request is planned to fill.
	timeShare, contextShare = 0.8, 0.85
	// remeasureAfter is when a model that was too slow for any request gets another chance.
	remeasureAfter = time.Hour
	// overflowRetries is how often a prompt that the server finds too long is halved.
	overflowRetries = 3
)

// HookPicker returns a Picker that uses only a model that is loaded and free, leaves its keep-alive
// setting alone, and returns within local.deadline. It is nil when the local model is switched off.
func (c *Client) HookPicker() excerpt.Picker {
	if !c.config.Policy.Enabled || c.config.Policy.Deadline <= 0 {
		return nil
	}
	return hookPicker{c}
}

type hookPicker struct{ client *Client }

func (p hookPicker) Pick(ctx context.Context, q excerpt.Question) ([]excerpt.Span, error) {
	spans, use := p.client.hurriedPick(ctx, ledger.GPUByHook, q)
	return spans, use.Err
}

// A Use says how a tool's question went.
type Use struct {
	Model   string // the model that answered, or "" if none did
	Partial bool   // some candidates did not fit its context or its time
	Err     error
}

// PickNow is for a tool that already has an answer. It keeps to the terms of [Client.HookPicker],
// but may queue briefly.
func (c *Client) PickNow(ctx context.Context, q excerpt.Question) ([]excerpt.Span, Use) {
	return c.hurriedPick(ctx, ledger.GPUByQuickTool, q)
}

func (c *Client) hurriedPick(ctx context.Context, caller string, q excerpt.Question) ([]excerpt.Span, Use) {
	if !answerable(q) {
		return nil, Use{}
	}
	ctx, cancel := context.WithTimeout(ctx, c.config.Policy.Deadline)
	defer cancel()
	t, err := c.hurriedTurn(ctx, caller)
	if err != nil {
		return nil, Use{Err: err}
	}
	defer t.end()
	deadline, _ := ctx.Deadline()
	return t.use(ctx, q, time.Until(deadline))
}

// PickInTurn is for a tool that has no answer yet. It queues and may load a model, unless such a
// request has just timed out.
func (c *Client) PickInTurn(ctx context.Context, q excerpt.Question) ([]excerpt.Span, Use) {
	if !answerable(q) {
		return nil, Use{}
	}
	w := c.toolPreference()
	w.optional = true
	t, err := c.waitTurn(ctx, ledger.GPUByTool, w)
	if err != nil {
		return nil, Use{Err: err}
	}
	defer t.end()
	// Aiming at a third of the timeout keeps a call brisk and a wrong estimate harmless.
	return t.use(ctx, q, c.config.Policy.RequestTimeout/3)
}

func (t *turn) use(ctx context.Context, q excerpt.Question, allowance time.Duration) ([]excerpt.Span, Use) {
	spans, partial, err := t.pick(ctx, q, allowance)
	if err != nil {
		return nil, Use{Partial: partial, Err: err}
	}
	return spans, Use{Model: t.model.Name, Partial: partial}
}

// pick puts as much of a question as should be answered within the allowance.
func (t *turn) pick(ctx context.Context, q excerpt.Question, allowance time.Duration) (spans []excerpt.Span, partial bool, err error) {
	size := t.summary.plan(t.engine, allowance, q.MaxSpans)
	// Only asking can show that a model is faster than was assumed or last measured.
	mustAsk := !hurried(t.caller) || t.client.config.Now().Sub(t.samples().Time) > remeasureAfter
	if mustAsk {
		size.promptBytes = max(size.promptBytes, minPromptBytes)
	}
	size.promptBytes = min(size.promptBytes, t.client.preset().PickBytes)
	b := newPickPrompt(q, size, maxLineBytes)
	if size.promptBytes < minPromptBytes || !mustAsk && !b.useful() {
		return nil, true, fmt.Errorf("%w: %s would read too little of this within local.deadline", ErrBusy, t.model.Name)
	}
	for retries := overflowRetries; len(b.lines) > 0; retries-- {
		request := b.request()
		request.maxTokens = answerSlack * answerTokens(size.spans)
		_, err = t.ask(ctx, request, func(reply chatReply) (err error) {
			spans, err = b.spans(reply)
			return err
		})
		if !errors.Is(err, ErrTooLarge) || retries == 0 {
			return spans, b.partial, err
		}
		size.promptBytes = request.size() / 2
		b = newPickPrompt(q, size, maxLineBytes)
	}
	return nil, true, errOverflow(t.model)
}

// PickWith puts a question to some other model, in a prompt of at most so many bytes. Lines go
// whole, so that ask can still recognise a secret in one.
func PickWith(q excerpt.Question, promptBytes int, ask func(prompt string) (string, error)) ([]excerpt.Span, error) {
	b := newPickPrompt(q, sizing{promptBytes - 2, q.MaxSpans}, promptBytes)
	request := b.request()
	text, err := ask(request.system + "\n\n" + request.user)
	if err != nil {
		return nil, err
	}
	return b.spans(chatReply{text: text})
}

// A sizing is how much one question may hold and ask for.
type sizing struct{ promptBytes, spans int }

func answerTokens(spans int) int { return answerBaseTokens + answerSpanTokens*spans }

// plan gives the answer up to half of the time, and the prompt the rest.
func plan(measured Speed, contextTokens int, allowance time.Duration, maxSpans int) sizing {
	speed, seconds := measured.orAssumed(), timeShare*allowance.Seconds()
	spans := min(maxSpans, mostSpans)
	for spans > 1 && (float64(answerTokens(spans))/speed.Decode > seconds/2 || answerSlack*answerTokens(spans) > contextTokens/4) {
		spans--
	}
	inTime := (seconds - float64(answerTokens(spans))/speed.Decode) * speed.Prefill
	inContext := contextShare * float64(contextTokens-answerSlack*answerTokens(spans))
	bytes := (min(inTime, inContext) - templateTokens) * speed.BytesPerToken
	return sizing{promptBytes: int(min(max(bytes, 0), 1<<30)), spans: spans}
}
