//go:build unix

package main

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
)

const manyFiles = 60

func nth(i int) string { return fmt.Sprintf("many/%03d.txt", i) }

// stopMidway returns a stopped process that has applied a part of an edit.
func (u *cloudUser) stopMidway(id string) (kill func()) {
	program := testbed.Build(u.T, "cmd/spillway-mcp")
	for range 50 {
		cmd := exec.Command(program, "--apply", id)
		cmd.Dir, cmd.Env = u.Project, u.Env
		if err := cmd.Start(); err != nil {
			u.T.Fatal(err)
		}
		kill = func() { _ = cmd.Process.Kill(); _ = cmd.Wait() }
		u.T.Cleanup(kill)
		for limit := time.Now().Add(time.Minute); u.Read(nth(1)) != "new"; runtime.Gosched() {
			if time.Now().After(limit) {
				u.T.Fatal("the edit was not applied")
			}
		}
		_ = cmd.Process.Signal(syscall.SIGSTOP)
		if u.Read(nth(manyFiles-10)) == "old" {
			return kill
		}
		kill()
		u.Run("", program, "--restore", id)
	}
	u.T.Fatal("the edit could not be stopped midway")
	return nil
}

func TestAHalfAppliedEditIsUndoneAndReported(t *testing.T) {
	for name, start := range map[string]func(*cloudUser) string{
		"doctor": func(u *cloudUser) string { return u.Hook("", "doctor").Stdout },
		"server": func(u *cloudUser) string {
			return toolstest.Serve(u.Bed).Call("agy_configure_workspace", toolstest.Args{}).Text
		},
	} {
		t.Run(name, func(t *testing.T) {
			reply := agytest.Reply{Write: map[string]string{}, Ending: agytest.Crash}
			u := newCloudUser(t)
			for i := range manyFiles {
				u.Write(nth(i), "old")
				reply.Write[nth(i)] = "new"
			}
			u.fake.Set(agytest.Script{Replies: []agytest.Reply{reply}})
			u.Write(nth(0), "the user's")
			asWanted := u.freeze()
			u.Write(nth(0), "old")
			id := u.find(`--apply (\S+)`, u.fails(editTool, prompted("Rewrite")))

			kill := u.stopMidway(id)
			if said := start(u); strings.Contains(said, id) || u.Read(nth(1)) != "new" {
				t.Fatalf("the edit of a live process was touched:\n%s", said)
			}
			kill()
			u.Write(nth(0), "the user's")
			u.Write("many/.spillway-1.tmp", "ne")
			u.check(toolstest.Result{Text: start(u)}, false, id, "interrupted", nth(0), "--apply "+id)
			asWanted()
			u.check(toolstest.Result{Text: start(u)}, false, "!"+id)
		})
	}
}
