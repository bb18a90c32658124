package gpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"time"

	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/lock"
)

const (
	// templateTokens allows for what a chat template adds to the messages.
	templateTokens = 24
	// Fewer tokens than these measure the overhead of a request, not the model.
	minSampleTokens, minDecodeTokens = 64, 4

	// readsPerWrite is how many tokens a GPU usually reads in the time that it writes one.
	readsPerWrite = 25

	openingBytes = 200
	maxOpenings  = 16
	// glanceTimeout bounds the question whether another program is using the model.
	glanceTimeout = 500 * time.Millisecond
	// patience is how long a tool gives another program's request before it joins in.
	patience = 10 * time.Second
)

var errDisabled = fmt.Errorf("%w: local.enabled is false", ErrUnavailable)

func errOverflow(m Model) error {
	if m.guessed {
		return fmt.Errorf("%w: it does not fit the context of %s", ErrTooLarge, m.Name)
	}
	return fmt.Errorf("%w: %s has a context of %d tokens", ErrTooLarge, m.Name, m.Context)
}

// hurried reports whether a caller keeps to local.deadline and leaves the model's keep-alive alone.
func hurried(caller string) bool {
	return caller == ledger.GPUByHook || caller == ledger.GPUByQuickTool
}

// A turn is sole use of a loaded model. It must be ended.
type turn struct {
	engine
	client  *Client
	caller  string // a ledger.GPUBy constant
	end     lock.Release
	summary summary
}

// hurriedTurn looks for the model only once it holds the lock, so that no tool can evict the model
// in between.
func (c *Client) hurriedTurn(ctx context.Context, caller string) (*turn, error) {
	if !c.config.Policy.Enabled {
		return nil, errDisabled
	}
	release, err := c.hurriedLock(ctx, caller)
	if err != nil {
		return nil, err
	}
	t := &turn{client: c, caller: caller, end: release}
	if err := t.findLoaded(ctx); err != nil {
		t.end()
		return nil, err
	}
	return t, nil
}

// hurriedLock takes the GPU. A hook takes it at once or not at all. A tool, since
// calls often come several together, queues for half of the deadline, except in a cool-down.
func (c *Client) hurriedLock(ctx context.Context, caller string) (lock.Release, error) {
	if caller == ledger.GPUByQuickTool {
		if s, _ := c.readSummary(); s.coolDown(c.config.Now()) == 0 {
			ctx, cancel := context.WithTimeout(ctx, c.config.Policy.Deadline/2)
			defer cancel()
			if release, err := c.take(ctx, true); !errors.Is(err, ErrTimeout) {
				return release, err
			}
		}
	}
	return c.take(ctx, false)
}

func (t *turn) findLoaded(ctx context.Context) error {
	c, started := t.client, time.Now()
	var summarised, found bool
	t.summary, summarised = c.readSummary()
	if err := t.cooling(); err != nil {
		return err
	}
	s := c.discover(ctx, c.preferred())
	t.engine, found = s.best(c.preferred())
	// Looking would cost every later hook as much, and leave no time to ask.
	slow := time.Since(started) > c.config.Policy.Deadline/2 || !found && s.saw(ErrTimeout)
	if !found && !slow {
		return s.unavailable()
	}
	// The ledger is read only when there is a server, and then once.
	if !summarised {
		t.summary = c.summarise()
		_ = c.writeSummary(t.summary)
	}
	if slow {
		t.record(ledger.GPU{Outcome: ledger.GPUMissed, Millis: time.Since(started).Milliseconds()})
		return ErrTimeout
	}
	if err := t.cooling(); err != nil {
		return err
	}
	if t.occupied(ctx) {
		return fmt.Errorf("%w: another program is using it, or it is about to be unloaded", ErrBusy)
	}
	return nil
}

func (t *turn) cooling() error {
	if left := t.summary.coolDown(t.client.config.Now()); left > 0 {
		return fmt.Errorf("%w: cooling down for %s", ErrBusy, left.Round(time.Second))
	}
	return nil
}

func (t *turn) occupied(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, glanceTimeout)
	defer cancel()
	return t.backend.occupied(ctx, t.model)
}

// waitTurn queues, and then loads a model if it must and may.
func (c *Client) waitTurn(ctx context.Context, caller string, w preference) (*turn, error) {
	if !c.config.Policy.Enabled {
		return nil, errDisabled
	}
	release, err := c.take(ctx, true)
	if err != nil {
		return nil, err
	}
	t := &turn{client: c, caller: caller, end: release, summary: c.summarise()}
	if left := timeLeft(t.summary.StalledUntil, c.config.Now()); w.optional && left > 0 {
		t.end()
		return nil, fmt.Errorf("%w: its last request timed out, so it is left alone for %s; spillway-hook warm tries it now", ErrBusy, left.Round(time.Second))
	}
	if t.engine, err = c.provide(ctx, w); errors.Is(err, ErrTimeout) {
		t.record(ledger.GPU{Outcome: ledger.GPUMissed})
	}
	// Ollama queues requests itself; llama-server would run them together.
	for until := time.Now().Add(patience); err == nil && t.backend.describe().Kind == LlamaServer; {
		if !t.occupied(ctx) || time.Now().After(until) {
			break
		}
		err = pause(ctx, 5*pollInterval)
	}
	if err != nil {
		t.end()
		return nil, err
	}
	return t, nil
}

func (t *turn) samples() samples {
	return t.summary.samplesOf(t.backend.describe().URL, t.model.Name)
}

// mostContext is the model's context, or the preset's where only the server can judge.
func (t *turn) mostContext() int {
	if t.model.guessed {
		return t.client.preset().Context
	}
	return t.model.Context
}

// ask gets one answer and records it. judge, if not nil, may find the answer to be nonsense.
func (t *turn) ask(ctx context.Context, request chatRequest, judge func(chatReply) error) (chatReply, error) {
	if policy := t.client.config.Policy; !hurried(t.caller) {
		request.keepAlive = &policy.KeepAlive
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, policy.RequestTimeout)
		defer cancel()
	}
	reply, took, err := t.chat(ctx, request)
	if err == nil && judge != nil {
		err = judge(reply)
	}
	entry := ledger.GPU{
		Server: t.backend.describe().URL, Model: t.model.Name, Outcome: outcome(err), Millis: took.Milliseconds(),
		PromptBytes: request.size(), PromptTokens: reply.promptTokens, AnswerTokens: reply.answerTokens,
	}
	if reply.text+reply.thought != "" {
		entry.Prefill, entry.Decode = t.rates(request, reply, took)
	}
	if errors.Is(err, ErrTimeout) {
		entry.PromptTokens = t.samples().speed().tokens(request.size())
		if !hurried(t.caller) {
			err = fmt.Errorf("%w; raise local.request_timeout or use a smaller model", err)
		}
	}
	t.record(entry)
	return reply, err
}

// rates charges the prompt with all the time that writing did not take, since a deadline also has
// to cover what the server leaves out of its own figures. Where it gives none, the time is shared
// out in the usual proportion.
func (t *turn) rates(request chatRequest, reply chatReply, took time.Duration) (prefill, decode float64) {
	prefilled := cmp.Or(reply.prefilled, t.samples().speed().tokens(request.size()))
	if t.repeats(request) && reply.hidesCache {
		prefilled = 0
	}
	written := cmp.Or(reply.answerTokens, len(reply.thought+reply.text)/3)
	writing := reply.decodeTime
	if writing == 0 && written > 0 {
		writing = time.Duration(float64(took) * float64(written) / (float64(written) + float64(prefilled)/readsPerWrite))
	}
	if prefilled >= minSampleTokens {
		prefill = rate(prefilled, max(reply.prefillTime, took-writing))
	}
	if written >= minDecodeTokens {
		decode = rate(written, writing)
	}
	return prefill, decode
}

// repeats notes how the request begins, and reports whether a recent one began the same way.
func (t *turn) repeats(request chatRequest) bool {
	opening := crc32.ChecksumIEEE([]byte(request.user[:min(len(request.user), openingBytes)]))
	known := t.summary.Openings
	if slices.Contains(known, opening) {
		return true
	}
	t.summary.Openings = slices.Concat(known[max(0, len(known)-maxOpenings+1):], []uint32{opening})
	return false
}

// record never fails a request: a lost entry costs only a measurement.
func (t *turn) record(request ledger.GPU) {
	config := t.client.config
	now := config.Now()
	request.Caller = t.caller
	_ = ledger.In(config.StateDir).Append(ledger.Entry{Time: now, Project: config.Project, Session: config.Session, GPU: &request})
	t.summary.add(now, request)
	_ = t.client.writeSummary(t.summary)
}

func rate(tokens int, took time.Duration) float64 {
	if took <= 0 {
		return 0
	}
	return math.Round(10*float64(tokens)/took.Seconds()) / 10
}

func outcome(err error) string {
	switch {
	case err == nil:
		return ledger.GPUAnswered
	case errors.Is(err, ErrTimeout):
		return ledger.GPUMissed
	case errors.Is(err, ErrNonsense):
		return ledger.GPUNonsense
	case errors.Is(err, ErrTooLarge):
		return ledger.GPUTooLarge
	case errors.Is(err, context.Canceled):
		return ledger.GPUCancelled
	default:
		return ledger.GPUFailed
	}
}
