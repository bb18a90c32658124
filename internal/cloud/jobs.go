package cloud

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/lock"
)

const keptJobs = 50

// The files in a job's folder. Its process holds the lock for as long as it runs.
const (
	jobFile   = "job.json"
	jobLock   = "lock"
	jobCancel = "cancel"
)

// A State is how far a job has come.
type State string

// The states of a job.
const (
	Queued    State = "queued"
	Running   State = "running"
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
	TimedOut  State = "timed_out"
)

// A Job is one call of a cloud tool. Any process can read or cancel it, but it ends with the
// process that started it.
type Job struct {
	ID      string    `json:"id"`
	Tool    string    `json:"tool"`
	Project string    `json:"project"`
	State   State     `json:"state"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	Result  JobResult `json:"result"` // so far, until it has finished
}

// A JobResult is what the tool shows for a job.
type JobResult struct {
	Text         string   `json:"text"`
	Notices      []string `json:"notices,omitempty"`
	Model        string   `json:"model,omitempty"`
	Conversation string   `json:"conversation,omitempty"`
}

// Finished reports whether the job has ended, in whatever way.
func (j Job) Finished() bool { return j.State != Queued && j.State != Running }

// A Run is a job of this process. Its methods are safe for concurrent use.
type Run struct {
	Cancel context.CancelFunc
	Done   chan struct{} // closed when the job has finished

	dir string
	mu  sync.Mutex
	job Job
}

// StartJob runs work in the background until it ends, ctx does, or some process cancels it.
func (g *Governor) StartJob(ctx context.Context, tool string, work func(context.Context, *Run) (State, JobResult)) (*Run, error) {
	now := g.config.Now()
	job := Job{ID: newID("job", now), Tool: tool, Project: g.config.Project, State: Queued, Started: now}
	prune(g.path("jobs"), keptJobs)
	dir, err := g.folder("jobs", job.ID)
	if err != nil {
		return nil, err
	}
	release, err := lock.Take(ctx, filepath.Join(dir, jobLock))
	if err != nil {
		return nil, err
	}
	if err := disk.Store(filepath.Join(dir, jobFile), job); err != nil {
		release()
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	run := &Run{Cancel: cancel, Done: make(chan struct{}), dir: dir, job: job}
	go run.obeyCancel()
	go func() {
		defer close(run.Done)
		defer cancel()
		defer release()
		state, result := work(ctx, run)
		if state != Done && ctx.Err() != nil {
			state = Cancelled
		}
		run.update(func(j *Job) { j.State, j.Result, j.Ended = state, result, g.config.Now() })
	}()
	return run, nil
}

func (r *Run) obeyCancel() {
	for ticks := time.Tick(4 * pollInterval); ; {
		select {
		case <-r.Done:
			return
		case <-ticks:
			if _, err := os.Lstat(filepath.Join(r.dir, jobCancel)); err == nil {
				r.Cancel()
			}
		}
	}
}

func (r *Run) update(change func(*Job)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.job)
	_ = disk.Store(filepath.Join(r.dir, jobFile), r.job) // a caller that is still waiting gets it from Job
}

// Began records that the job has left the queue.
func (r *Run) Began() { r.update(func(j *Job) { j.State = Running }) }

// Show records a part of the result, to be seen before the job ends or if its process dies.
func (r *Run) Show(text string) { r.update(func(j *Job) { j.Result.Text = text }) }

// Job returns the job as it is now.
func (r *Run) Job() Job {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.job
}

// Job takes an id, or "latest" for this project's most recent job.
func (g *Governor) Job(id string) (Job, error) {
	if id == "latest" {
		if jobs := g.Jobs(); len(jobs) > 0 {
			return jobs[0], nil
		}
		return Job{}, errors.New("this project has no jobs")
	}
	if agy.IsName(id) {
		// In this order, a job that finishes in between is not taken for dead.
		alive := lock.Held(g.path("jobs", id, jobLock))
		if job, err := disk.Load[Job](g.path("jobs", id, jobFile)); err == nil {
			if !alive && !job.Finished() {
				job.State, job.Result.Text = Failed, "the server that ran this job ended first; ask again\n"+job.Result.Text
			}
			return job, nil
		}
	}
	return Job{}, fmt.Errorf("there is no job %q; agy_status lists the recent ones", id)
}

// Jobs lists this project's jobs, newest first.
func (g *Governor) Jobs() []Job {
	entries, _ := os.ReadDir(g.path("jobs")) // missing before the first call
	var jobs []Job
	for _, entry := range slices.Backward(entries) {
		if job, err := g.Job(entry.Name()); err == nil && job.Project == g.config.Project {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// AwaitJob is Job after waiting up to limit for it to finish.
func (g *Governor) AwaitJob(ctx context.Context, id string, limit time.Duration) (Job, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	job, err := g.Job(id)
	for err == nil && !job.Finished() && ctx.Err() == nil {
		time.Sleep(pollInterval)
		job, err = g.Job(job.ID)
	}
	return job, err
}

// CancelJob asks a job's process to end it, and waits a while for that.
func (g *Governor) CancelJob(ctx context.Context, job Job) (Job, error) {
	if err := os.WriteFile(g.path("jobs", job.ID, jobCancel), nil, 0o600); err != nil {
		return job, err
	}
	return g.AwaitJob(ctx, job.ID, 30*time.Second)
}
