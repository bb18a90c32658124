package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/proc"
)

// patience is how long any one program may take.
const patience = 20 * time.Second

// keptBytes is how much is kept from each end of what a program prints.
const keptBytes = 512 << 10

// output runs a program and returns what it printed. An error includes its standard error.
func output(ctx context.Context, cmd *exec.Cmd) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	stdout, stderr := proc.Capture{Limit: keptBytes}, proc.Capture{Limit: keptBytes}
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := proc.Run(ctx, cmd)
	return stdout.String(), explain(err, &stderr)
}

func explain(err error, stderr *proc.Capture) error {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("no answer in %s", patience)
	case err != nil && stderr.String() != "":
		return fmt.Errorf("%w: %s", err, stderr.String())
	}
	return err
}

// basicEnv is the part of the environment that a program needs to start.
func (e subject) basicEnv() []string {
	env := []string{}
	for _, name := range []string{"PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "PATHEXT", "LANG"} {
		if value := e.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// A scratch folder stands in for the project and for all of the user's folders, so that a trial
// leaves nothing in the ledger and does not depend on the policy.
type scratch struct {
	dir string
	env []string
}

func (e subject) newScratch() (scratch, error) {
	dir, err := os.MkdirTemp(e.Getenv("TMPDIR"), "spillway-doctor-")
	if state := e.policy.StateDir; err != nil && state != "" {
		if other, errState := os.MkdirTemp(state, "doctor-"); errState == nil {
			dir, err = other, nil
		}
	}
	if err != nil {
		return scratch{}, err
	}
	s := scratch{dir: disk.Resolved(dir), env: append(e.basicEnv(), "SPILLWAY_LOCAL_ENABLED=false", "SPILLWAY_CLOUD_ENABLED=false")}
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_STATE_HOME", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_TMPDIR", "CLAUDE_PROJECT_DIR"} {
		s.env = append(s.env, name+"="+s.dir)
	}
	return s, nil
}

func (s scratch) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

func (s scratch) remove() { _ = os.RemoveAll(s.dir) }

// find returns the path of a program that a registration names, or "" if there is no such program.
func (e subject) find(program string) string {
	if filepath.IsAbs(program) {
		path, _ := exec.LookPath(program)
		return path
	}
	if program != filepath.Base(program) {
		return ""
	}
	return proc.Find(program, e.Getenv("PATH"))
}

// mayRun refuses a program that a cloned repository could have both named and supplied.
func (e subject) mayRun(path string) bool {
	folder := filepath.Dir(disk.Resolved(path))
	return !disk.Within(disk.Resolved(e.Project), folder) || folder == filepath.Dir(disk.Resolved(e.Self)) || path == e.find(filepath.Base(path))
}
