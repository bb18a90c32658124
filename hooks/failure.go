package hooks

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/session"
	"github.com/spillway-hook/spillway/internal/spool"
	"github.com/spillway-hook/spillway/internal/triage"
)

var (
	errNoTrap = errors.New("the exit trap did not digest a long failing command, so Claude Code cut it; " +
		"the trap starts with a new conversation or /clear, and exec, a timeout or the command's own EXIT trap skips it")
	errTrapDied = errors.New("the exit trap was stopped before it wrote its digest; the output was saved")
)

// Trapped is the exit trap's decision about a failing command's output: a digest and the path of
// the copy that it has saved, or nothing. The host cannot replace such output, so the caller must.
func (g Engine) Trapped(ctx context.Context, command string, status int, src io.ReaderAt, size int64) (digest, path string, err error) {
	ticket, ok := g.Session.Ticket(command, g.Now)
	if !ok || ticket.OnlyIfCut && !ticket.Limits.Cuts(size, true) {
		return "", "", nil
	}
	if path, err = g.World.CopyPath(ticket.Project, ""); err != nil {
		return "", "", err
	}
	result, err := triage.Digest(ctx, src, size, triage.Options{Command: command, Status: status, SavedAt: path, Policy: ticket.Policy, Limits: ticket.Limits})
	if err != nil || result.Text == "" {
		return "", "", err
	}
	if err = g.World.SaveCopy(ticket.Project, path, io.NewSectionReader(src, 0, size)); err != nil {
		return "", "", err
	}
	err = g.Session.LeaveReceipt(command, session.Receipt{
		Copy: filepath.Base(path), Status: status, Size: size, Chars: chars(strings.TrimSpace(result.Text)),
		Shown: result.Shown, Rescued: result.Rescued,
	})
	if err != nil {
		return "", "", err
	}
	return result.Text, path, nil
}

// takeReceipt finds what the trap left for the digest in text or, when text holds none, for any.
func (g Engine) takeReceipt(command, text string) (session.Receipt, bool) {
	receipt, ok := g.Session.TakeReceipt(command, spool.Mentioned(text))
	return receipt, ok && spool.IsCopy(filepath.Join("spillway", receipt.Copy))
}

// afterFailedBash accounts for the trap's digest, and adds what the model on the GPU picks. The
// trap cannot do either, as it may be in a sandbox.
func (g Engine) afterFailedBash(ctx context.Context, e Event) (Decision, error) {
	command := e.command()
	hadTicket := g.Session.Withdraw(e.UseID, command)
	receipt, ok := g.takeReceipt(command, e.Error)
	_, output, _ := strings.Cut(e.Error, "\n") // after "Exit code N"
	emptied := strings.TrimSpace(output) == ""
	// A receipt for output that is still there is from a trap that was stopped early, or an earlier call.
	if !ok || !emptied && !strings.Contains(output, receipt.Copy) {
		if hadTicket && trapExists && !e.Interrupted && strings.Contains(e.Error, " characters truncated] ...") {
			d, err := g.leftAlone(e, chars(e.Error))
			return d, errors.Join(errNoTrap, err)
		}
		return g.leftAlone(e, chars(e.Error))
	}
	path, err := g.World.CopyPath(e.projectSlug(), receipt.Copy)
	if err != nil {
		return Decision{}, err
	}
	if emptied {
		return Decision{Context: excerpt.Header + " The whole output of this command is in " + path}, errTrapDied
	}
	d := Decision{Shown: receipt.Shown}
	d.Context, err = g.furtherPicks(ctx, command, path, receipt)
	errLedger := g.digested(&d, e, ledger.Saving{
		Source: receipt.Size, Host: g.World.Limits().BashShown(receipt.Size, true), Shown: receipt.Chars + chars(d.Context),
		Trapped: true, Rescued: receipt.Rescued,
	})
	return d, errors.Join(err, errLedger)
}

func (g Engine) furtherPicks(ctx context.Context, command, path string, receipt session.Receipt) (string, error) {
	picker := g.World.Picker()
	if picker == nil || !g.may("Bash", command) {
		return "", nil
	}
	f, err := g.World.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	options := triage.Options{Command: command, Status: receipt.Status, SavedAt: path, Policy: g.Policy.Bash, Limits: g.World.Limits(), Picker: picker}
	options.Policy.MaxChars = min(options.Policy.MaxChars, host.ContextChars)
	return triage.More(ctx, f, f.Size(), receipt.Shown, options)
}

// afterExcusedFailure handles status 1 from grep, diff or test: the trap saw a failure, but the
// host shows a success, and so would have shown more. What a success would keep whole is put back.
func (g Engine) afterExcusedFailure(ctx context.Context, e Event, receipt session.Receipt) (Decision, error) {
	path, err := g.World.CopyPath(e.projectSlug(), receipt.Copy)
	if err != nil {
		return Decision{}, err
	}
	f, err := g.World.Open(path)
	if err != nil {
		return Decision{}, err
	}
	defer f.Close()
	if !g.World.Limits().Cuts(f.Size(), false) {
		result, err := triage.Digest(ctx, f, f.Size(), triage.Options{Command: e.command(), SavedAt: path, Policy: g.Policy.Bash, Limits: g.World.Limits()})
		if err == nil && result.Text == "" {
			whole := string(readAt(f, 0, f.Size()))
			return Decision{Output: &whole}, nil
		}
	}
	d := Decision{Shown: receipt.Shown}
	err = g.digested(&d, e, ledger.Saving{Source: receipt.Size, Host: g.World.Limits().BashShown(receipt.Size, false), Shown: receipt.Chars, Trapped: true})
	return d, err
}
