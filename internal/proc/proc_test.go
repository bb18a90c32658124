package proc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"
)

const roleVariable = "PROC_TEST_ROLE"

// TestMain lets the test binary stand in for the programs of a tree.
func TestMain(m *testing.M) {
	switch role := os.Getenv(roleVariable); role {
	case "":
		os.Exit(m.Run())
	case "fail":
		os.Exit(3)
	case "server":
		cmd := as("parent")
		cmd.Stdout = os.Stdout
		_ = Run(context.Background(), cmd)
	case "stubborn":
		signal.Ignore(syscall.SIGTERM)
		fmt.Println(os.Getpid())
		time.Sleep(time.Minute)
	default:
		child := as("stubborn")
		child.Stdout = os.Stdout
		if role == "detacher" {
			detach(child)
		}
		_ = child.Start()
		if role != "leaver" {
			time.Sleep(time.Minute)
		}
		_, _ = os.Stdin.Read(make([]byte, 1))
	}
}

func as(role string) *exec.Cmd {
	self, _ := os.Executable()
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	return cmd
}

// lastDescendant calls start, and returns the id that the innermost process prints.
func lastDescendant(t *testing.T, cmd *exec.Cmd, start func() error) int {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	cmd.Stdout = w
	if err := errors.Join(start(), w.Close()); err != nil {
		t.Fatal(err)
	}
	var pid int
	if _, err := fmt.Fscanln(bufio.NewReader(r), &pid); err != nil || !Alive(pid) {
		t.Fatalf("descendant %d is not running: %v", pid, err)
	}
	return pid
}

func wantDead(t *testing.T, pid int) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); Alive(pid); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("process %d outlived its tree", pid)
		}
	}
}

func TestCancellingKillsDescendants(t *testing.T) {
	for _, role := range []string{"parent", "detacher"} {
		t.Run(role, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			cmd := as(role)
			var tree *Tree
			pid := lastDescendant(t, cmd, func() (err error) { tree, err = Start(ctx, cmd); return err })
			cancel()
			if err := tree.Wait(); !errors.Is(err, context.Canceled) {
				t.Errorf("Wait = %v, want the context's error", err)
			}
			wantDead(t, pid)
		})
	}
}

func TestWhatAProgramLeavesBehindIsKilled(t *testing.T) {
	cmd := as("leaver")
	stdin, _ := cmd.StdinPipe()
	var tree *Tree
	pid := lastDescendant(t, cmd, func() (err error) { tree, err = Start(t.Context(), cmd); return err })
	stdin.Close()
	if err := tree.Wait(); err != nil {
		t.Errorf("Wait = %v", err)
	}
	wantDead(t, pid)
}

func TestTreeDiesWhenItsServerIsKilled(t *testing.T) {
	server := as("server")
	pid := lastDescendant(t, server, server.Start)
	_ = server.Process.Kill()
	_ = server.Wait()
	wantDead(t, pid)
}

func TestStatus(t *testing.T) {
	if status, ok := Status(Run(t.Context(), as("fail"))); status != 3 || !ok {
		t.Errorf("Status = %d, %v, want 3", status, ok)
	}
	if _, ok := Status(Run(t.Context(), exec.Command("no-such-program"))); ok {
		t.Error("a program that never started has a status")
	}
}

func TestBatchFilesGetNoCharacterThatCmdWouldObey(t *testing.T) {
	if checkBatch(`C:\node\NPM.CMD`, []string{"test", "a&calc"}) == nil {
		t.Error("an operator reaches a batch file")
	}
	if err := errors.Join(checkBatch("npm.cmd", []string{"test", "a b"}), checkBatch("go.exe", []string{"A|B"})); err != nil {
		t.Error(err)
	}
}
