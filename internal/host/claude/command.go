package claude

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/shell"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/state/saved"
)

var (
	errTrapMissed = fmt.Errorf("%w: Claude Code cut a long failing command; the exit trap starts with a new conversation "+
		"or /clear, and exec, a timeout or the command's own EXIT trap skips it", ledger.TrapMissed)
	errTrapDied = errors.New("the exit trap was stopped before it wrote its digest; the output was saved")
)

// afterCommand adds to a call how its command ended, and hands it to the engine.
func (a *adapter) afterCommand(ctx context.Context, call host.Call) (host.Decision, error) {
	c, store := &call.Command, a.engine.State.Store
	hadTicket := store.Remove(tickets + commandKey(c.Line) + state.FileName(call.ID))
	if a.event.name == postToolUseFailure {
		return a.afterFailure(ctx, call, hadTicket)
	}
	response := a.event.response.Map() // one pass, as each look-up would scan the whole output
	stdout := response["stdout"].Str
	if strings.HasPrefix(stdout, excerpt.Header) {
		c.Digest = a.takeReceipt(c.Line, saved.Mentioned(stdout)) // of a status that the host excuses
	}
	var err error
	switch task, path := response["backgroundTaskId"].Str, response["persistedOutputPath"].Str; {
	case task != "":
		c.Running, err = true, store.Put(tasks+state.FileName(task), []byte(c.Line))
	case response["isImage"].Bool() || response["interrupted"].Bool():
		c.Chars = utf8.RuneCountInString(stdout)
	case path != "":
		var f hooks.File
		if f, err = a.engine.Files.Open(path); err == nil {
			defer f.Close()
			c.Output, c.Lost = f.SectionReader, response["persistedOutputSize"].Int()-f.Size()
		}
	default:
		c.Output = io.NewSectionReader(strings.NewReader(stdout), 0, int64(len(stdout)))
	}
	d, errHandle := a.engine.Handle(ctx, call)
	return d, errors.Join(err, errHandle)
}

// afterFailure handles the event that can add to a failing command's output, but not replace it.
func (a *adapter) afterFailure(ctx context.Context, call host.Call, hadTicket bool) (host.Decision, error) {
	c := &call.Command
	c.Status, c.Chars = 1, utf8.RuneCountInString(a.event.failure)
	_, output, _ := strings.Cut(a.event.failure, "\n") // after "Exit code N"
	var fault error
	var note string
	switch receipt := a.takeReceipt(c.Line, saved.Mentioned(output)); {
	case receipt != nil && strings.Contains(output, filepath.Base(receipt.Copy)):
		c.Digest = receipt
	case receipt != nil && strings.TrimSpace(output) == "":
		note, fault = excerpt.Header+" The whole output of this command is in "+receipt.Copy, errTrapDied
	case hadTicket && trapExists && !a.event.interrupted && strings.Contains(a.event.failure, " characters truncated] ..."):
		if !shell.Classify(c.Line).Off && !shell.Matches(c.Line, a.engine.Policy().Bash.Never) {
			fault = errTrapMissed
		}
	}
	d, err := a.engine.Handle(ctx, call)
	if note != "" {
		d.AddNote(note)
	}
	return d, errors.Join(fault, err)
}
