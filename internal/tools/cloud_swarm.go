package tools

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/spillway-hook/spillway/internal/cloud"
	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

type swarmArgs struct {
	Tasks []swarmTask `json:"tasks" required:"true" min:"1" doc:"The tasks. No two may share a path."`
	runArgs
}

type swarmTask struct {
	ID     string   `json:"id" required:"true" doc:"A short name for it in the result."`
	Prompt string   `json:"prompt" required:"true" doc:"The question."`
	Paths  []string `json:"paths" required:"true" min:"1" doc:"Its files, folders or globs."`
	Tier   string   `json:"tier" default:"flash-low" enum:"flash-low,flash-medium"`
}

func runSwarm(ctx context.Context, c *call, args swarmArgs) (string, error) {
	s := &swarm{call: c, sections: make([]string, len(args.Tasks))}
	var scopes []cloud.Scope
	for _, t := range args.Tasks {
		id := txt.OneLine(t.ID, 80)
		if slices.Contains(s.ids, id) {
			return "", fmt.Errorf("two tasks have the id %q; give each its own", id)
		}
		task, err := c.task(t.Prompt, cmp.Or(t.Tier, "flash-low"), args.Cwd, agy.Plan)
		if err == nil {
			task.Scope, err = cloud.NewScope(task.Dir, t.Paths, c.workspace.Readable)
		}
		if err != nil {
			return "", fmt.Errorf("task %s: %w", id, err)
		}
		s.ids, s.tasks, scopes = append(s.ids, id), append(s.tasks, task), append(scopes, task.Scope)
	}
	if hit, found := cloud.Collide(scopes); found {
		return fmt.Sprintf("Swarm Partition Violation: %s of task %s overlaps %s of task %s, so nothing was run; narrow the paths or merge the tasks",
			c.workspace.Name(hit.FirstEntry), s.ids[hit.First], c.workspace.Name(hit.SecondEntry), s.ids[hit.Second]), errFailed
	}
	return c.asJob(ctx, "agy_spawn_swarm", args.runArgs, s.run)
}

// A swarm is the tasks of one call, and what has come of each so far.
type swarm struct {
	*call
	ids   []string
	tasks []cloud.Task

	results  sync.Mutex
	sections []string // empty for a task that has not finished
	failed   []string
}

// run queues only as many tasks as can run at once, so that other calls get in between them.
func (s *swarm) run(ctx context.Context, job *cloud.Run) (cloud.State, string) {
	var running sync.WaitGroup
	seats := make(chan struct{}, max(s.policy.Cloud.Concurrency, 1))
	for i, task := range s.tasks {
		seats <- struct{}{}
		running.Go(func() {
			defer func() { <-seats }()
			defer s.survive(i)
			task.Started = job.Began
			answer, err := s.governor().Delegate(ctx, task)
			s.results.Lock()
			defer s.results.Unlock()
			s.finish(i, answer, err)
			job.Show(s.text())
		})
	}
	running.Wait()
	if s.failed != nil {
		return cloud.Failed, s.text()
	}
	return cloud.Done, s.text()
}

// survive, deferred, fails the one task for a panic that would end the whole server.
func (s *swarm) survive(i int) {
	fault := recover()
	if fault == nil {
		return
	}
	fmt.Fprintf(s.Log, "spillway-mcp: swarm task %s: %v\n%s", s.ids[i], fault, debug.Stack())
	s.results.Lock()
	defer s.results.Unlock()
	s.sections[i] = fmt.Sprintf("### %s: FAILED\nthe task met a bug in Spillway (%v); use the host's own tools for this", s.ids[i], fault)
	if !slices.Contains(s.failed, s.ids[i]) {
		s.failed = append(s.failed, s.ids[i])
	}
}

func (s *swarm) finish(i int, answer cloud.Answer, err error) {
	heading := fmt.Sprintf("### %s: OK", s.ids[i])
	if err != nil {
		heading, s.failed = fmt.Sprintf("### %s: FAILED", s.ids[i]), append(s.failed, s.ids[i])
	}
	if answer.Conversation != "" {
		heading += fmt.Sprintf(" (%s, conversation %s)", answer.Model, answer.Conversation)
	}
	if answer.Model != "" {
		s.setEngine(answer.Model)
	}
	var body strings.Builder
	for _, note := range answer.Notes {
		body.WriteString(excerpt.Header + " " + txt.OneLine(note, maxNoticeChars) + "\n")
	}
	body.WriteString(s.describeAnswer(s.tasks[i], answer, err))
	// Each task gets an equal share of the result, so that a long answer cannot push out the others.
	const frame, leastShare = 1000, 400
	share := max((s.policy.MCP.MaxResultChars-frame)/len(s.tasks)-len(heading), leastShare)
	s.sections[i] = heading + "\n" + s.bound(plain(body.String()), share)
}

func (s *swarm) text() string {
	finished := slices.DeleteFunc(slices.Clone(s.sections), func(section string) bool { return section == "" })
	summary := fmt.Sprintf("%d of %d tasks answered.", len(finished)-len(s.failed), len(s.tasks))
	if s.failed != nil {
		summary += " Failed: " + txt.Some(s.failed)
	}
	return summary + "\n" + strings.Join(finished, "\n")
}
