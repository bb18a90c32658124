//go:build unix

package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// graceTime is how long a tree may take to clean up after SIGTERM.
	graceTime = 500 * time.Millisecond
	// searchEvery is how often a tree is searched for the groups that it has started.
	searchEvery = 500 * time.Millisecond
)

// watch reads lists of groups, and at the end of its input kills those of the last. Only this
// process holds the pipe, so the input ends however this process does.
const watch = `while read -r line; do groups=$line; done; for id in $groups; do kill -s KILL -- "-$id"; done`

// A group is a tree's process groups and the shell that watches over them.
type group struct {
	id       int       // the program's own
	known    []int     // id first
	watcher  *exec.Cmd // nil on a system with no /bin/sh
	lifeline io.WriteCloser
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
	// Input waits until the watcher knows the group. If this process is killed before that, a
	// program such as agy has been given nothing to do.
	watched := make(gate)
	defer close(watched)
	if _, isFile := cmd.Stdin.(*os.File); cmd.Stdin != nil && !isFile {
		cmd.Stdin = io.MultiReader(watched, cmd.Stdin)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		g.close()
		return nil, err
	}
	g.id = cmd.Process.Pid
	g.remember([]int{g.id})
	return g, nil
}

// A gate is an empty input that ends when it is closed.
type gate chan struct{}

func (g gate) Read([]byte) (int, error) {
	<-g
	return 0, io.EOF
}

func (g *group) remember(groups []int) {
	if slices.Equal(groups, g.known) {
		return
	}
	g.known = groups
	// Without a watcher the write fails, and the tree still ends with its call.
	_, _ = fmt.Fprintln(g.lifeline, strings.Trim(fmt.Sprint(groups), "[]"))
}

// searchTimes gives the times at which to call findGroups.
func searchTimes() <-chan time.Time { return time.Tick(searchEvery) }

// findGroups learns of new groups while their parents still link them to the tree, and forgets those
// that have emptied, as their ids may be used again.
func (g *group) findGroups() {
	table := processes()
	g.remember(slices.DeleteFunc(groupsBelow(slices.Clone(g.known), table), func(id int) bool {
		return id != g.id && !slices.ContainsFunc(table, func(p process) bool { return p.group == id })
	}))
}

// kill asks every group in the tree to end, and forces them once the program has exited or its
// time is up.
func (g *group) kill(exited <-chan struct{}) {
	g.findGroups()
	signalGroups(g.known, syscall.SIGTERM)
	select {
	case <-exited:
	case <-time.After(graceTime):
	}
	g.findGroups()
	signalGroups(g.known, syscall.SIGKILL)
}

// close kills what is left in the program's own group, and releases the watcher. Another group
// that outlives a program's normal end is a daemon, such as Gradle's, and is meant to.
func (g *group) close() {
	signalGroups([]int{g.id}, syscall.SIGKILL)
	g.remember(nil)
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
			if members[p.id] || p.group <= 1 || !inTree[p.group] && !members[p.parent] {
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
