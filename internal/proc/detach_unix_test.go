//go:build unix

package proc

import (
	"os/exec"
	"syscall"
	"testing"
)

func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func TestTheWatcherKillsTheSessionsThatWereFound(t *testing.T) {
	cmd := as("detacher")
	var g *group
	pid := lastDescendant(t, cmd, func() (err error) { g, err = startGroup(cmd); return err })
	g.findGroups()
	_ = g.lifeline.Close() // as the end of this process would
	_, _ = cmd.Wait(), g.watcher.Wait()
	wantDead(t, pid)
}
