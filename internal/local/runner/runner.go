// Package runner runs a test, build or lint command as an argument list, with no shell.
//
// The allow-list keeps a command line from being something other than it looks. It does not make
// the project's own code safe: a test can do whatever its user can, unless it runs confined.
package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/internal/workspace"
	"github.com/spillway-hook/spillway/policy"
)

// The kinds of error that callers tell apart.
var (
	ErrRefused  = errors.New("refused")
	ErrNotFound = errors.New("not installed")
)

// The statuses of a command that did not end by itself, as timeout(1) and a shell give them.
const (
	StatusTimedOut  = 124
	StatusCancelled = 130
)

// A Runner runs commands for one call.
type Runner struct {
	Workspace *workspace.Workspace
	Policy    policy.MCP
	Environ   []string // the server's own environment
}

// A Command has passed every check and is ready to run.
type Command struct {
	Line    string // for people and for triage
	Dir     string
	Program string // in full
	Args    []string
	// Configured is set when the program was found through a setting that a tool stored.
	Configured bool
	// Data is set for git, whose output is no log: any line of it may be the answer.
	Data bool
}

// Options adjust one run.
type Options struct {
	Timeout time.Duration // 0 means none
	// Confine asks for bubblewrap where it works. With the host's sandbox on, it is not optional.
	Confine  bool
	Writable []string // further folders that a confined command may change
	Overlay  Overlay  // a file that only a confined command sees
	Stdin    []byte
	Env      []string // further variables, as NAME=value
}

// A Result is how a command ended and what it printed.
type Result struct {
	Status              int
	TimedOut, Cancelled bool
	Confined            bool
	// Output is both streams in the order written. Of a huge one only the two ends are kept.
	Output  []byte
	Dropped int64 // bytes missing from the middle of Output
	Elapsed time.Duration
}

// Allow turns a line from a model into a command that runs in dir, a result of the workspace's
// Dir. Its error wraps ErrRefused or ErrNotFound.
func (r Runner) Allow(dir, line string) (Command, error) {
	c, err := r.allow(dir, line)
	return c, refusal(err)
}

func refusal(err error) error {
	if err == nil || errors.Is(err, ErrNotFound) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrRefused, err)
}

func (r Runner) allow(dir, line string) (Command, error) {
	words, err := split(line)
	if err != nil {
		return Command{}, err
	}
	argv, err := r.expand(dir, words)
	if err != nil {
		return Command{}, err
	}
	if err := r.checkRules(argv); err != nil {
		return Command{}, err
	}
	argv[0] = r.plainName(dir, argv[0])
	approved, err := r.approve(dir, argv)
	if err != nil {
		return Command{}, err
	}
	if err := r.checkPaths(dir, argv[approved:]); err != nil {
		return Command{}, err
	}
	c, err := r.find(dir, harden(argv))
	c.Line, c.Data = strings.TrimSpace(line), argv[0] == "git"
	return c, err
}

// Trusted prepares a command that Spillway itself composed. The allow-list does not apply, but
// the host's deny rules do. Its error wraps ErrRefused or ErrNotFound.
func (r Runner) Trusted(dir string, argv ...string) (Command, error) {
	c, err := r.find(dir, argv)
	c.Line = strings.Join(argv, " ")
	return c, refusal(err)
}

// checkRules applies the host's Bash rules to a command and to the one that it launches.
func (r Runner) checkRules(argv []string) error {
	for len(argv) > 0 {
		if err := r.Workspace.CheckCommand(argv); err != nil {
			return fmt.Errorf("%s is %w", filepath.Base(argv[0]), err)
		}
		l, ok := launcherOf(argv)
		if !ok {
			break
		}
		argv = argv[len(strings.Fields(l.words)):]
	}
	return nil
}

// Run runs c to its end, or until ctx or the timeout ends it and all that it started. It returns
// an error only if c could not start.
func (r Runner) Run(ctx context.Context, c Command, o Options) (Result, error) {
	cmd := exec.Command(c.Program, c.Args...)
	cmd.Env = append(r.Environment(c.Dir), o.Env...)
	box, err := r.sandbox(ctx, c, o)
	if err != nil {
		return Result{}, err
	}
	if box != nil {
		defer box.close()
		cmd = box.wrap(cmd, c.Dir)
	}
	output := &proc.Capture{Limit: endBytes}
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, output, output
	if o.Stdin != nil {
		cmd.Stdin = bytes.NewReader(o.Stdin)
	}
	limited := ctx
	if o.Timeout > 0 {
		var stop context.CancelFunc
		limited, stop = context.WithTimeout(ctx, o.Timeout)
		defer stop()
	}
	start := time.Now()
	err = proc.Run(limited, cmd)
	result := Result{Confined: box != nil, Elapsed: time.Since(start)}
	switch status, ended := proc.Status(err); {
	case ended:
		result.Status = status
	case ctx.Err() != nil:
		result.Status, result.Cancelled = StatusCancelled, true
	case limited.Err() != nil:
		result.Status, result.TimedOut = StatusTimedOut, true
	default:
		return Result{}, fmt.Errorf("%s could not start: %w", filepath.Base(c.Program), err)
	}
	result.Output, result.Dropped = marked(output)
	if c.Data {
		result.Output = r.withholdPatches(c.Dir, result.Output)
	}
	return result, nil
}
