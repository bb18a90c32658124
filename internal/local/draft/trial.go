package draft

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/spillway-hook/spillway/internal/local/runner"
)

// gateTimeout bounds each checker and the test command.
const gateTimeout = 2 * time.Minute

// A trial runs commands that see a draft at the target's path, so that imports, includes and tests
// work as they will once it is written. Under bubblewrap only they see it. Elsewhere it is put in
// place while each command runs, which is a swap.
type trial struct {
	*Job
	code string
}

// run runs a command with the draft at the target's path.
func (t trial) run(ctx context.Context, c runner.Command, stdin []byte) (runner.Result, error) {
	data := t.target.encode(t.code)
	switch {
	case stdin != nil:
		return t.runPlain(ctx, c, stdin, runner.Overlay{})
	case t.target.exists && t.code == t.target.text:
		return t.runAsIs(ctx, c)
	case t.config.Runner.CanOverlay(ctx, t.task.Target):
		return t.runOverlaid(ctx, c, data)
	}
	var result runner.Result
	err := t.swap(ctx, data, func() (err error) {
		result, err = t.runPlain(ctx, c, nil, runner.Overlay{})
		return err
	})
	return result, err
}

// runAsIs runs a command on the workspace as the user has it, which is not during another job's swap.
func (j *Job) runAsIs(ctx context.Context, c runner.Command) (runner.Result, error) {
	if !j.config.Runner.CanOverlay(ctx, j.task.Target) {
		unlock, err := j.lock(ctx)
		if err != nil {
			return runner.Result{}, err
		}
		defer unlock()
	}
	return j.runPlain(ctx, c, nil, runner.Overlay{})
}

func (j *Job) runOverlaid(ctx context.Context, c runner.Command, data []byte) (runner.Result, error) {
	dir, err := os.MkdirTemp("", "spillway-draft-")
	if err != nil {
		return runner.Result{}, err
	}
	defer os.RemoveAll(dir)
	mode := os.FileMode(0o644)
	if info, err := os.Stat(j.task.Target); err == nil {
		mode = info.Mode().Perm()
	}
	from := filepath.Join(dir, "draft")
	if err := os.WriteFile(from, data, mode); err != nil {
		return runner.Result{}, err
	}
	result, err := j.runPlain(ctx, c, nil, runner.Overlay{Path: j.task.Target, From: from})
	if err == nil && !result.Confined {
		err = errors.New("bubblewrap stopped working while the draft was being checked; try again")
	}
	return result, err
}

func (j *Job) runPlain(ctx context.Context, c runner.Command, stdin []byte, overlay runner.Overlay) (runner.Result, error) {
	result, err := j.config.Runner.Run(ctx, c, runner.Options{
		Timeout: gateTimeout, Confine: true, Stdin: stdin, Overlay: overlay,
		// Python would take one draft's bytecode for the next of the same size in the same second.
		Env: []string{"PYTHONDONTWRITEBYTECODE=1"},
	})
	if err == nil {
		err = ctx.Err()
	}
	return result, err
}
