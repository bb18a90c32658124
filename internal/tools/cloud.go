package tools

import (
	"context"
	"errors"
	"fmt"

	"github.com/spillway-hook/spillway/internal/governor"
)

// cloudState is what the cloud tools keep between calls. Its zero value is ready for use.
type cloudState struct{}

// close ends the runs that outlived their calls. The server calls it once, before it exits.
func (*cloudState) close() {}

func cloudTools() []tool { return nil }

func (c *call) governor() *governor.Governor {
	return governor.New(governor.Config{
		Policy: c.policy.Cloud, StateDir: c.stateDir, Getenv: c.Getenv, Env: c.Environ, Now: c.Now,
		Project: c.workspace.Project, Session: c.session,
	})
}

// quotaLeft is the footer's figure, or "" to leave it out. It runs for every result.
func quotaLeft(c *call) string {
	usage, err := governor.ReadUsage(c.stateDir, c.policy.Cloud, c.Now())
	if err != nil || !c.policy.Cloud.Enabled {
		return ""
	}
	text := fmt.Sprintf("%d%% (5h), %d%% (week)", usage.FiveHours.PercentLeft(), usage.Week.PercentLeft())
	for _, lock := range usage.Locks {
		text += fmt.Sprintf(", %s locked until %s", lock.Pool, governor.When(lock.Until, c.Now()))
	}
	return text
}

// cloudStatus is the part of agy_status about agy: its queue, quota timers, models and jobs.
func cloudStatus(_ context.Context, _ *call, _ bool) string { return "" }

// jobStatus is the whole result of agy_status when it is given a job_id.
func jobStatus(_ context.Context, _ *call, _ string) (string, error) {
	return "", errors.New("there are no jobs")
}

// spillOver asks a cloud tier on behalf of a local tool, with no access to the workspace. It
// redacts the prompt, and on success sets the engine and adds the notice that the cloud was used.
// When the user has not allowed spillover it sends nothing, and its error says how to allow it.
func spillOver(ctx context.Context, c *call, tier, prompt string) (string, error) {
	reply, err := c.governor().Spill(ctx, tier, prompt)
	if reply.Model != "" {
		c.notice("The cloud was used: redacted text went to %s through agy.", reply.Model)
	}
	if err != nil {
		return "", err
	}
	c.setEngine(reply.Model)
	return reply.Text, nil
}
