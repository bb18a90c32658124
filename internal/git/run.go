package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Flags puts before args what keeps git from writing to a repository, fetching into it, or
// starting a monitor or a hook for it.
func Flags(args ...string) []string {
	return append([]string{
		"--no-optional-locks", "--no-replace-objects", "-c", "core.fsmonitor=", "-c", "protocol.allow=never", "-c", "core.hooksPath=" + os.DevNull,
	}, args...)
}

// A Runner starts one git program.
type Runner struct {
	Path    string
	Env     []string // nil for this process's
	Ceiling string   // a folder above which no repository is looked for; may be empty
}

// Command prepares git, with [Flags], for the repository that it finds from dir.
func (r Runner) Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, r.Path, Flags(args...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, r.Env, time.Second
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "GIT_") && !strings.HasPrefix(pair, "GIT_CONFIG_") && !strings.HasPrefix(pair, "GIT_EXEC_PATH=")
	})
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_CEILING_DIRECTORIES="+r.Ceiling)
	return cmd
}

// Output runs a Command and returns what it printed. Its error has git's first complaint.
func (r Runner) Output(ctx context.Context, dir, input string, args ...string) (string, error) {
	cmd := r.Command(ctx, dir, args...)
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		reason, _, _ := strings.Cut(string(exit.Stderr), "\n")
		err = fmt.Errorf("git %s: %s (%w)", args[0], reason, err)
	}
	return string(out), err
}
