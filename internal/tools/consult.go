package tools

import (
	"cmp"
	"context"
	"errors"

	"github.com/spillway-hook/spillway/internal/cloud"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/local/gpu"
)

// consult makes a selection by the rules, and again if a model has lines to add. When the rules'
// result is enough, the local model gets only local.deadline. Otherwise it is waited for, and a
// cloud tier may take the work that it cannot.
func consult[T any](ctx context.Context, c *call, tier string, choose func(excerpt.Picker) (result T, enough bool)) T {
	var asked recordingPicker
	result, enough := choose(&asked)
	if len(asked.question.Candidates) == 0 || ctx.Err() != nil {
		return result
	}
	pick := c.gpu().PickInTurn
	if enough {
		pick = c.gpu().PickNow
	}
	picks, use := pick(ctx, asked.question)
	if c.setEngine(use.Model); len(picks) > 0 {
		result, enough = choose(&recordingPicker{picks: picks})
	}
	switch {
	case ctx.Err() != nil, use.Err == nil && !use.Partial:
		return result
	case enough, !c.cloudMatters():
		if use.Err != nil && !errors.Is(use.Err, gpu.ErrUnavailable) {
			c.notice("The rules chose alone: %v", use.Err)
		}
		return result
	}
	picks, err := pickInCloud(ctx, c, tier, asked.question)
	if err == nil {
		result, _ = choose(&recordingPicker{picks: picks})
		return result
	}
	c.notice("The rules found no clear answer, and the local model could not take the work: %v", cmp.Or(use.Err, gpu.ErrTooLarge))
	c.notice("No cloud model helped: %v", err)
	return result
}

// A recordingPicker takes a model's place: it notes the question, and gives the picks that it was made with.
type recordingPicker struct {
	question excerpt.Question
	picks    []excerpt.Span
}

// Pick implements excerpt.Picker.
func (s *recordingPicker) Pick(_ context.Context, q excerpt.Question) ([]excerpt.Span, error) {
	s.question = q
	return s.picks, nil
}

// pickInCloud lets a cloud tier choose lines. Like the local model, it never supplies text.
func pickInCloud(ctx context.Context, c *call, tier string, q excerpt.Question) ([]excerpt.Span, error) {
	return gpu.PickWith(q, cloud.MaxSpill, func(prompt string) (string, error) { return spillOver(ctx, c, tier, prompt) })
}
