//go:build unix

package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// graceTime is how long a tree may take to clean up after SIGTERM.
const graceTime = 500 * time.Millisecond

// watch reads a group's id, then kills the group at the end of its input. Only this process holds
// the pipe, so the input ends however this process does.
const watch = `read group && { read _; kill -s KILL -- "-$group"; }`

// A group is a process group and the shell that watches over it.
type group struct {
	id       int
	watcher  *exec.Cmd // nil on a system with no /bin/sh
	lifeline io.Closer
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	watcher := exec.Command("/bin/sh", "-c", watch)
	watcher.Dir, watcher.Env = "/", []string{}
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := watcher.StdinPipe()
	if err != nil {
		return nil, err
	}
	g := &group{lifeline: lifeline}
	if watcher.Start() == nil {
		g.watcher = watcher
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		g.close()
		return nil, err
	}
	g.id = cmd.Process.Pid
	_, _ = fmt.Fprintln(lifeline, g.id) // without a watcher the tree still ends with its call
	return g, nil
}

// kill asks every group in the tree to end, and forces them once the program has exited or its
// time is up.
func (g *group) kill(exited <-chan struct{}) {
	groups := groupsBelow([]int{g.id}, processes())
	signalGroups(groups, syscall.SIGTERM)
	select {
	case <-exited:
	case <-time.After(graceTime):
	}
	signalGroups(groupsBelow(groups, processes()), syscall.SIGKILL)
}

// close kills what is left in the group and releases the watcher.
func (g *group) close() {
	signalGroups([]int{g.id}, syscall.SIGKILL)
	_ = g.lifeline.Close()
	if g.watcher != nil {
		_ = g.watcher.Wait()
	}
}

func signalGroups(ids []int, signal syscall.Signal) {
	for _, id := range ids {
		if id > 1 { // 0 and 1 would name this group and every process
			_ = syscall.Kill(-id, signal)
		}
	}
}

// A process is one row of the system's process table.
type process struct {
	id, parent, group int
}

// groupsBelow returns the given groups and those of all their members' descendants.
func groupsBelow(groups []int, table []process) []int {
	inTree, members := map[int]bool{}, map[int]bool{}
	for _, id := range groups {
		inTree[id] = true
	}
	for grew := true; grew; {
		grew = false
		for _, p := range table {
			if members[p.id] || !inTree[p.group] && !members[p.parent] {
				continue
			}
			members[p.id], grew = true, true
			if !inTree[p.group] {
				inTree[p.group] = true
				groups = append(groups, p.group)
			}
		}
	}
	return groups
}

func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// Alive reports whether a process with this id is running.
func Alive(pid int) bool {
	if pid <= 0 {
		return false
	}
	err := syscall.Kill(pid, 0)
	return (err == nil || errors.Is(err, syscall.EPERM)) && !zombie(pid)
}
