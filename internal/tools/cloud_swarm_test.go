package tools

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/governor"
	"github.com/spillway-hook/spillway/internal/workspace"
	"github.com/spillway-hook/spillway/policy"
)

func TestAPanicInASwarmFailsOnlyItsTask(t *testing.T) {
	c := &call{
		Config: Config{Log: io.Discard, Now: time.Now, Getenv: func(string) string { panic("a bug") }},
		policy: policy.Default(), workspace: &workspace.Workspace{}, stateDir: t.TempDir(),
	}
	s := &swarm{call: c, ids: []string{"a", "b"}, tasks: make([]governor.Task, 2), sections: make([]string, 2)}
	run, err := c.governor().StartJob(t.Context(), "swarm", func(ctx context.Context, run *governor.Run) (governor.State, governor.JobResult) {
		state, text := s.run(ctx, run)
		return state, governor.JobResult{Text: text}
	})
	if err != nil {
		t.Fatal(err)
	}
	<-run.Done
	if job := run.Job(); job.State != governor.Failed || strings.Count(job.Result.Text, "a bug in Spillway") != 2 {
		t.Errorf("got %+v", job)
	}
}
