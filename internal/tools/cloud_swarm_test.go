package tools

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud"
	"github.com/spillway-hook/spillway/internal/workspace"
	"github.com/spillway-hook/spillway/policy"
)

func TestAPanicInASwarmFailsOnlyItsTask(t *testing.T) {
	c := &call{
		Config: Config{Log: io.Discard, Now: time.Now, Getenv: func(string) string { panic("a bug") }},
		policy: policy.Loaded{Policy: policy.Default(), StateDir: t.TempDir()}, workspace: &workspace.Workspace{},
	}
	s := &swarm{call: c, ids: []string{"a", "b"}, tasks: make([]cloud.Task, 2), sections: make([]string, 2)}
	run, err := c.governor().StartJob(t.Context(), "swarm", func(ctx context.Context, run *cloud.Run) (cloud.State, cloud.JobResult) {
		state, text := s.run(ctx, run)
		return state, cloud.JobResult{Text: text}
	})
	if err != nil {
		t.Fatal(err)
	}
	<-run.Done
	if job := run.Job(); job.State != cloud.Failed || strings.Count(job.Result.Text, "a bug in Spillway") != 2 {
		t.Errorf("got %+v", job)
	}
}
