//go:build unix

package draft

import (
	"testing"

	"github.com/spillway-hook/spillway/internal/local/runner"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/workspace"
)

func TestAPanicDuringASwapLeavesTheTarget(t *testing.T) {
	bed := testbed.New(t)
	w, err := workspace.Open(workspace.Source{Getenv: bed.Getenv, Project: bed.Project})
	if err != nil {
		t.Fatal(err)
	}
	config := Config{Runner: runner.Runner{Workspace: w}, StateDir: bed.Temp, Self: testbed.Need(t, "true")}
	job, err := Begin(t.Context(), config, Task{Target: bed.Write("a.rb", "original")})
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if fault := recover(); fault == nil || bed.Read("a.rb") != "original" {
			t.Errorf("after %v the target holds %q", fault, bed.Read("a.rb"))
		}
	}()
	_ = job.swap(t.Context(), []byte("draft"), func() error { panic("a bug") })
}
