package gpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/spillway-hook/spillway/internal/ledger"
)

// Warm loads the named model, or for "" the one that a tool would use, and measures its speed. It
// ends any cool-down. A model that is already loaded keeps its context size.
func (c *Client) Warm(ctx context.Context, model string) (Status, error) {
	t, err := c.waitTurn(ctx, ledger.GPUByWarm, preference{
		preferred: cmp.Or(model, c.preferred()), insist: model != "",
		fallback: c.config.Policy.LoadModel, mayLoad: true, anySole: true,
	})
	if err != nil {
		return Status{}, err
	}
	defer t.end()
	for bytes := min(2000, t.model.Context); ; bytes /= 2 {
		_, err = t.ask(ctx, trial(bytes), nil)
		if !errors.Is(err, ErrTooLarge) || bytes < minPromptBytes {
			break
		}
	}
	if err != nil {
		return Status{}, fmt.Errorf("measuring %s: %w", t.model.Name, err)
	}
	// The request has moved the expiry.
	models, _ := t.backend.loaded(ctx)
	if e, ok := (discovery{active: []activeServer{{t.backend, models}}}).find(t.model.Name); ok {
		t.engine = e
	}
	var status Status
	c.describe(&status, t.engine, t.summary)
	return status, nil
}

// trial is a prompt like a hook's. Its numbers are random, so that none of it is cached.
func trial(bytes int) chatRequest {
	var log strings.Builder
	for n := 1; log.Len() < bytes; n++ {
		fmt.Fprintf(&log, "%d: worker %d finished compiling internal/storage/segment_%d.go without warnings\n", n, rand.IntN(100), rand.IntN(1000))
	}
	return chatRequest{system: "You describe logs.", user: log.String() + "\nDescribe this log at length.", maxTokens: 32}
}
