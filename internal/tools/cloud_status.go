package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud"
	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/txt"
)

// quotaLeft is the footer's figure, or "" to leave it out. It runs for every result.
func quotaLeft(c *call) string {
	if !c.hasAgy() {
		return ""
	}
	usage, err := cloud.ReadUsage(c.policy.StateDir, c.policy.Cloud, c.Now())
	if err != nil {
		return ""
	}
	text := fmt.Sprintf("%d%% (5h), %d%% (week)", usage.FiveHours.PercentLeft(), usage.Week.PercentLeft())
	if slices.ContainsFunc(usage.Locks, func(lock cloud.Lock) bool { return lock.Pool == agy.PoolGemini }) {
		text = "0% for Flash" // the budget says nothing of use while its pool is locked
	}
	for _, lock := range usage.Locks {
		text += fmt.Sprintf(", %s locked until %s", lock.Pool, txt.When(lock.Until, c.Now()))
	}
	return text
}

// cloudStatus is the part of agy_status about agy: its queue, quota timers, models and jobs.
func cloudStatus(ctx context.Context, c *call, refresh bool) string {
	g := c.governor()
	client, err := g.Client()
	if err != nil {
		return "agy: " + err.Error()
	}
	if refresh {
		if err := g.Refresh(ctx); err != nil {
			c.notice("agy's models and usage were not refreshed: %v", err)
		}
	}
	account := g.Account()
	running, waiting := g.Queue()
	spillover := "off (spillway-hook install --cloud allows it)"
	if g.MaySpill() {
		spillover = "on"
	}
	lines := []string{
		fmt.Sprintf("agy: %s; %d running, %d waiting; spillover %s", strings.TrimSpace(client.Path+" "+account.Version), running, waiting, spillover),
		"cloud models: " + c.describeModels(account.Models),
	}
	lines = append(lines, c.quotaLines()...)
	if problem := agy.RepoProblem(c.workspace.Root); problem != "" {
		lines = append(lines, problem)
	}
	if latest, err := g.FindConversation("latest"); err == nil {
		lines = append(lines, fmt.Sprintf("latest conversation: %s (%s, context %d%% full)",
			latest.ID, latest.Model, 100*latest.Context/max(c.policy.Cloud.ContextTokens, 1)))
	}
	const recent = 3
	for i, job := range g.Jobs() {
		if i < recent || !job.Finished() {
			lines = append(lines, fmt.Sprintf("%s: %s, %s, began %s ago", job.ID, job.Tool, job.State, c.Now().Sub(job.Started).Round(time.Second)))
		}
	}
	return strings.Join(lines, "\n")
}

func (c *call) describeModels(slugs []string) string {
	if slugs == nil {
		return "not asked yet; pass refresh_models"
	}
	var parts []string
	served := map[string]bool{}
	for _, tier := range c.policy.Cloud.Chain {
		slug := cloud.Resolve(c.policy.Cloud, tier, slugs)
		if served[slug] = true; slug == "" {
			slug = "none"
		}
		parts = append(parts, tier+" = "+slug)
	}
	var others []string
	for _, slug := range slugs {
		if !served[slug] {
			others = append(others, slug)
		}
	}
	if others == nil {
		return strings.Join(parts, ", ")
	}
	return strings.Join(parts, ", ") + "; also " + txt.Some(others)
}

func (c *call) quotaLines() []string {
	now := c.Now()
	usage, err := cloud.ReadUsage(c.policy.StateDir, c.policy.Cloud, now)
	if err != nil {
		return []string{"cloud budget: " + err.Error()}
	}
	describe := func(name string, b cloud.Budget) string {
		text := fmt.Sprintf("%d of %d units used %s", b.Used, b.Total, name)
		if !b.Frees.IsZero() {
			text += ", the oldest freed at " + txt.When(b.Frees, now)
		}
		return text
	}
	lines := []string{"cloud budget: " + describe("in 5h", usage.FiveHours) + "; " + describe("in the week", usage.Week)}
	var reported []string
	for _, limit := range usage.Limits {
		if limit.Pool != agy.PoolThirdParty || limit.Left < 1 {
			reported = append(reported, fmt.Sprintf("%s %s %.0f%% until %s", limit.Pool, limit.Window, 100*limit.Left, txt.When(limit.Reset, now)))
		}
	}
	if reported != nil {
		lines = append(lines, fmt.Sprintf("quota left, by agy's report %s ago: %s", now.Sub(usage.Reported).Round(time.Second), strings.Join(reported, "; ")))
	}
	for _, lock := range usage.Locks {
		lines = append(lines, fmt.Sprintf("the %s pool is locked until %s", lock.Pool, txt.When(lock.Until, now)))
	}
	return lines
}
