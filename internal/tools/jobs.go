package tools

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud"
)

// cloudState is what the cloud tools keep between calls. Its zero value is ready for use.
type cloudState struct {
	runs sync.Map // of *cloud.Run, until each is done
	said sync.Map // of notices that are given only once
}

// close ends the runs that outlived their calls. The server calls it once, before it exits.
func (s *cloudState) close() {
	for run := range s.runs.Range {
		run.(*cloud.Run).Cancel()
	}
	for run := range s.runs.Range {
		<-run.(*cloud.Run).Done
	}
}

func (s *cloudState) firstTime(notice string) bool {
	_, said := s.said.LoadOrStore(notice, true)
	return !said
}

// A cloudWork is the body of a job. It returns the whole text of the result.
type cloudWork func(context.Context, *cloud.Run) (cloud.State, string)

// asJob waits for work until the soft timeout, and then leaves it running. Until then, the end of
// the call ends the work.
func (c *call) asJob(ctx context.Context, name string, args runArgs, work cloudWork) (string, error) {
	run, err := c.governor().StartJob(context.WithoutCancel(ctx), name, c.recorded(work))
	if err != nil {
		return "", err
	}
	c.server.cloud.runs.Store(run, true)
	go func() { <-run.Done; c.server.cloud.runs.Delete(run) }()

	soft := c.policy.Cloud.SoftTimeout
	if args.SoftTimeout > 0 {
		soft = time.Duration(args.SoftTimeout) * time.Millisecond
	}
	var late <-chan time.Time
	if c.server.wire != nil { // with --cli the process is about to exit, and would take the job with it
		late = time.After(soft)
	}
	select {
	case <-run.Done:
	case <-late:
	case <-ctx.Done():
		run.Cancel()
		<-run.Done
	}
	return c.describeJob(run.Job())
}

// recorded keeps, with the text of some work, what it told the call on the way.
func (c *call) recorded(work cloudWork) func(context.Context, *cloud.Run) (cloud.State, cloud.JobResult) {
	return func(ctx context.Context, run *cloud.Run) (state cloud.State, result cloud.JobResult) {
		defer func() {
			if fault := recover(); fault != nil {
				fmt.Fprintf(c.Log, "spillway-mcp: %s: %v\n%s", run.Job().ID, fault, debug.Stack())
				state, result.Text = cloud.Failed, fmt.Sprintf("the job met a bug in Spillway (%v); use the host's own tools for this", fault)
			}
		}()
		state, text := work(ctx, run)
		c.mu.Lock()
		defer c.mu.Unlock()
		return state, cloud.JobResult{Text: text, Notices: slices.Clone(c.notices), Model: c.engine, Conversation: c.conversation}
	}
}

func (c *call) describeJob(job cloud.Job) (string, error) {
	if !job.Finished() {
		fetch := fmt.Sprintf(`agy_status {"job_id":%q}`, job.ID)
		if slices.Contains(c.policy.MCP.Toolsets, "jobs") {
			fetch = "agy_job_result " + job.ID
		}
		if job.State == cloud.Queued {
			fetch += " (it is queued behind another run)"
		}
		return fmt.Sprintf("still running, job %s, started %s, elapsed %.0fs; fetch with %s\n%s",
			job.ID, job.Started.UTC().Format(time.RFC3339), c.Now().Sub(job.Started).Seconds(), fetch, job.Result.Text), nil
	}
	for _, notice := range job.Result.Notices {
		c.notice("%s", notice)
	}
	c.setEngine(job.Result.Model)
	c.setConversation(job.Result.Conversation)
	if job.State != cloud.Done {
		return job.Result.Text, errFailed
	}
	return job.Result.Text, nil
}

func jobTools() []tool {
	return []tool{
		define(spec{
			name: "agy_job_result", title: "Fetch a job's result",
			description: "Return the result of a Gemini run that outlasted its call, or its state if it is still going.",
			readOnly:    true, idempotent: true,
		}, runJobResult),
		define(spec{
			name: "agy_cancel", title: "Cancel a job",
			description: "Stop a Gemini run and everything it started. A cancelled edit changes no file.",
			destructive: true,
		}, runCancel),
	}
}

type jobResultArgs struct {
	JobID string `json:"job_id" required:"true" doc:"The job's id, or latest."`
	Wait  int    `json:"wait_ms" min:"0" max:"540000" doc:"How long to wait for it to finish. Default 0."`
}

func runJobResult(ctx context.Context, c *call, args jobResultArgs) (string, error) {
	job, err := c.governor().AwaitJob(ctx, args.JobID, time.Duration(args.Wait)*time.Millisecond)
	if err != nil {
		return "", err
	}
	if job.Finished() {
		c.notice("%s (%s): %s", job.ID, job.Tool, job.State)
	}
	return c.describeJob(job)
}

// jobStatus is the whole result of agy_status when it is given a job_id.
func jobStatus(ctx context.Context, c *call, id string) (string, error) {
	return runJobResult(ctx, c, jobResultArgs{JobID: id})
}

type cancelArgs struct {
	JobID string `json:"job_id" required:"true" doc:"The job's id, or latest, active or current for the newest unfinished one."`
}

func runCancel(ctx context.Context, c *call, args cancelArgs) (string, error) {
	g, id := c.governor(), args.JobID
	if slices.Contains([]string{"latest", "active", "current"}, id) {
		jobs := slices.DeleteFunc(g.Jobs(), cloud.Job.Finished)
		if len(jobs) == 0 {
			return "", errors.New("this project has no unfinished job")
		}
		id = jobs[0].ID
	}
	job, err := g.Job(id)
	if err == nil && !job.Finished() {
		if job, err = g.CancelJob(ctx, job); job.State == cloud.Cancelled {
			return fmt.Sprintf("%s is cancelled.", id), nil
		}
	}
	switch {
	case err != nil:
		return "", err
	case job.Finished():
		return fmt.Sprintf("%s has already finished (%s); agy_job_result has its result.", id, job.State), nil
	}
	return "", fmt.Errorf("%s was told to stop, but its server has not yet done so; check with agy_job_result", id)
}
