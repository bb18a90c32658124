package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/session"
	"github.com/spillway-hook/spillway/internal/shell"
)

// Trap runs as the shell exits after a failing command, with the shell's script on standard input.
// If standard output is the file in which the host captures the command's output, Trap saves that
// output and puts a digest in its place. It does nothing unless a hook left a ticket, and prints
// nothing else: whatever it printed would become part of the command's output.
func Trap(ctx context.Context, h Host, status int) {
	stdout, ok := h.Stdout.(*os.File)
	if !ok || status == 0 {
		return
	}
	capture, path, ok := openCapture(stdout)
	if !ok {
		return
	}
	defer capture.Close()
	// The sandbox changes TMPDIR, so only the capture file's own path gives the root. Its session
	// folder goes stale after /clear.
	m := &machine{root: taskRoot(path), session: cmp.Or(h.Getenv("CLAUDE_CODE_SESSION_ID"), filepath.Base(filepath.Join(path, "..", "..")))}
	g := Engine{Session: session.Open(m.root, m.session), World: m, Now: h.Now()}
	if fault := g.rewrite(ctx, h.Stdin, status, stdout, capture, taskOf(path)); fault != nil {
		// The ledger may be out of reach, and the command may have changed HOME.
		_ = recordFault(ledger.Ledger{}, m.root, ledger.Entry{Time: g.Now, Session: m.session}, "trap", fault)
	}
}

// openCapture opens stdout for reading if it is provably the host's capture file. After
// "exec > build.log" it is the user's own.
func openCapture(stdout *os.File) (capture *os.File, path string, ok bool) {
	path, err := pathOf(stdout)
	if err != nil || taskOf(path) == "" {
		return nil, "", false
	}
	written, err := stdout.Stat()
	if err != nil || !written.Mode().IsRegular() {
		return nil, "", false
	}
	if capture, err = os.Open(path); err != nil {
		return nil, "", false
	}
	if read, err := capture.Stat(); err != nil || !os.SameFile(read, written) {
		_ = capture.Close()
		return nil, "", false
	}
	return capture, path, true
}

func (g Engine) rewrite(ctx context.Context, stdin io.Reader, status int, stdout, capture *os.File, task string) (fault error) {
	defer recoverAs(&fault)
	script, err := io.ReadAll(io.LimitReader(stdin, MaxEventBytes))
	if err != nil {
		return err
	}
	command, ok := shell.Evaluated(string(script))
	if _, background := g.Session.Task(task); !ok || background {
		return nil
	}
	size, err := capture.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	digest, path, err := g.Trapped(ctx, command, status, capture, size)
	if _, background := g.Session.Task(task); digest == "" || background {
		return err
	}
	late, err := keepLate(capture, path)
	if err == nil {
		err = stdout.Truncate(0)
	}
	if err != nil {
		return err
	}
	_, errSeek := stdout.Seek(0, io.SeekStart)
	_, err = stdout.WriteString(digest + late)
	return errors.Join(errSeek, err)
}

// keepLate adds to the copy what a child that outlives the command wrote while the digest was
// being made. It returns a line that says so, if there was any.
func keepLate(capture *os.File, path string) (string, error) {
	const limit = 64 << 20
	saved, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return "", err
	}
	n, err := io.Copy(saved, io.LimitReader(capture, limit))
	if err = errors.Join(err, saved.Close()); err != nil || n == 0 {
		return "", err
	}
	return fmt.Sprintf("[… %d more bytes from a process that is still running are at the end of the saved output]\n", n), nil
}

// recoverAs turns a panic, which would exit with the status that blocks a tool call, into a fault.
func recoverAs(fault *error) {
	if cause := recover(); cause != nil {
		*fault = fmt.Errorf("internal error: %v", cause)
	}
}
