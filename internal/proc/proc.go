// Package proc runs a program together with everything it starts, so that the whole tree ends
// with the call that wanted it and with this process, even when this process is killed.
//
// On Windows the tree is a job object, which nothing can leave. On Unix it is a session with no
// terminal, watched by a shell that kills it when this process disappears. A process that starts
// a session or group of its own is killed with the tree too, unless its parent left at once, as a
// daemon's does. Only the program's own group is cleared away after a normal end.
package proc

import (
	"context"
	"errors"
	"os/exec"
	"time"
)

// drainTime is how long Wait keeps reading output after the program has ended, in case something
// it started still holds the pipes.
const drainTime = 2 * time.Second

// A Tree is a running program and its descendants.
type Tree struct {
	pid  int
	stop context.CancelFunc
	done chan struct{}
	err  error
}

// Run is Start followed by Wait.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	tree, err := Start(ctx, cmd)
	if err != nil {
		return err
	}
	return tree.Wait()
}

// Start starts cmd, which must come from [exec.Command], and kills its tree when ctx ends. Call
// the tree's Wait, not cmd's.
func Start(ctx context.Context, cmd *exec.Cmd) (*Tree, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := CheckArgs(cmd); err != nil {
		return nil, err
	}
	cmd.WaitDelay = drainTime
	members, err := startGroup(cmd)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	tree := &Tree{pid: cmd.Process.Pid, stop: stop, done: make(chan struct{})}
	go func() {
		defer close(tree.done)
		defer stop()
		defer members.close()
		tree.err = supervise(ctx, cmd, members)
	}()
	return tree, nil
}

func supervise(ctx context.Context, cmd *exec.Cmd, members *group) error {
	var err error
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		err = cmd.Wait()
	}()
	for due := searchTimes(); ; {
		select {
		case <-due:
			members.findGroups()
		case <-ctx.Done():
			members.kill(exited)
			<-exited
			return ctx.Err()
		case <-exited:
			if errors.Is(err, exec.ErrWaitDelay) {
				return nil
			}
			return err
		}
	}
}

// Pid is the id of the program that Start started.
func (t *Tree) Pid() int { return t.pid }

// Kill ends the tree as the end of its context would. It does not wait.
func (t *Tree) Kill() { t.stop() }

// Done is closed once Wait would return.
func (t *Tree) Done() <-chan struct{} { return t.done }

// Wait blocks until the program has ended, its output is copied and whatever it left running is
// killed. It returns the context's error if the tree was killed, and otherwise what
// [exec.Cmd.Wait] returns. It may be called more than once.
func (t *Tree) Wait() error {
	<-t.done
	return t.err
}

// Status turns an error from Run or Wait into the exit status that a shell would report: 128 plus
// the number of a fatal signal. It returns false if the program did not end by itself.
func Status(err error) (int, bool) {
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		return exitStatus(exit.ProcessState), true
	}
	return 0, err == nil
}
