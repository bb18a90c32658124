package claude

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/state/saved"
	"github.com/spillway-hook/spillway/policy"
)

// Trap runs as the shell exits after a failing command, with the shell's script on standard input.
// If standard output is the file in which the host captures the command's output, Trap saves that
// output and puts a digest in its place. It does nothing unless a hook left a ticket, and prints
// nothing else: whatever it printed would become part of the command's output.
func Trap(ctx context.Context, p hooks.Process, status int) {
	stdout, ok := p.Stdout.(*os.File)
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
	t := trap{stdout: stdout, capture: capture, task: TaskID(path), copies: saved.Folder{
		Root: taskRoot(path), Session: cmp.Or(p.Getenv("CLAUDE_CODE_SESSION_ID"), filepath.Base(filepath.Join(path, "..", ".."))),
	}}
	t.state = state.Open(t.copies.Root, t.copies.Session)
	if fault := hooks.Recovered(func() error { return t.run(ctx, p, status) }); fault != nil {
		_ = hooks.RecordFault(t.copies, p.Now(), "trap", fault) // there is nobody to tell
	}
}

// A trap is the work on one failing command. It is the [hooks.Host] of its engine, and answers
// from the ticket.
type trap struct {
	Transcripts
	stdout, capture *os.File // the same file, for writing and for reading
	task            string
	copies          saved.Folder
	state           state.Session
	ticket          ticket
}

func (t *trap) Profile() host.Profile        { return t.ticket.Profile }
func (t *trap) Masked(host.Call) bool        { return false }
func (t *trap) History() []conversation.Step { return nil }

func (t *trap) inBackground() bool { return t.state.Store.Get(tasks+state.FileName(t.task)) != nil }

func (t *trap) run(ctx context.Context, p hooks.Process, status int) error {
	script, err := io.ReadAll(io.LimitReader(p.Stdin, MaxEventBytes))
	if err != nil {
		return err
	}
	command, ok := evaluated(string(script))
	if ok {
		t.ticket, ok = findTicket(t.state.Store, command, p.Now())
	}
	if !ok || t.inBackground() {
		return nil
	}
	size, err := t.capture.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	t.copies.Project = t.ticket.Project
	engine := hooks.Engine{
		Host: t, Files: hooks.Disk{Copies: t.copies}, State: t.state, Picker: func() excerpt.Picker { return nil },
		Policy: func() policy.Loaded {
			return policy.Loaded{Policy: policy.Policy{Hooks: policy.Hooks{Enabled: true}, Bash: t.ticket.Policy}}
		},
	}
	text, digest, err := engine.Digest(ctx, host.Call{
		Phase: host.After, Kind: host.Run, Agent: t.ticket.Agent,
		Command: host.Command{Line: command, Status: status, Output: io.NewSectionReader(t.capture, 0, size)},
	})
	if text == "" || t.inBackground() {
		return err
	}
	if err := leaveReceipt(t.state.Store, command, digest); err != nil {
		return err
	}
	return t.replace(text, digest.Copy)
}

// replace puts the digest in the capture file.
func (t *trap) replace(digest, copyPath string) error {
	late, err := keepLate(t.capture, copyPath)
	if err == nil {
		err = t.stdout.Truncate(0)
	}
	if err != nil {
		return err
	}
	_, errSeek := t.stdout.Seek(0, io.SeekStart)
	_, err = t.stdout.WriteString(digest + "\n" + late)
	return errors.Join(errSeek, err)
}

// openCapture opens stdout for reading if it is provably the host's capture file. After
// "exec > build.log" it is the user's own.
func openCapture(stdout *os.File) (capture *os.File, path string, ok bool) {
	path, err := pathOf(stdout)
	if err != nil || TaskID(path) == "" {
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

// keepLate adds to the copy what a child that outlives the command wrote while the digest was
// being made. It returns a line that says so, if there was any.
func keepLate(capture *os.File, path string) (string, error) {
	const limit = 64 << 20
	kept, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return "", err
	}
	n, err := io.Copy(kept, io.LimitReader(capture, limit))
	if err = errors.Join(err, kept.Close()); err != nil || n == 0 {
		return "", err
	}
	return fmt.Sprintf("[… %d more bytes from a process that is still running are at the end of the saved output]\n", n), nil
}
