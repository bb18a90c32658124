package hooks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/session"
	"github.com/spillway-hook/spillway/internal/shell"
	"github.com/spillway-hook/spillway/internal/spool"
	"github.com/spillway-hook/spillway/internal/triage"
)

// beforeBash leaves the ticket without which the exit trap does nothing.
func (g Engine) beforeBash(e Event) error {
	command := e.command()
	if e.Input.Get("run_in_background").Bool() {
		// The task could end before any event names its file, and find a stale ticket.
		g.Session.WithdrawAll(command)
		return nil
	}
	class := shell.Classify(command)
	if e.off() || spool.Mentioned(command) != "" || shell.Matches(command, g.Policy.Bash.Never) || !g.may("Bash", command) {
		return nil
	}
	// Data gets a ticket too: when it fails, the host would lose its end and save no copy.
	data := class.Kind == shell.Data && !shell.Matches(command, g.Policy.Bash.Always)
	return g.Session.Issue(e.UseID, command, session.Ticket{
		Issued: g.Now, Project: e.projectSlug(), Policy: g.Policy.Bash, Limits: g.World.Limits(),
		OnlyIfCut: data || g.backedOff(e, ledger.Digest),
	})
}

// afterBash digests the output of a command that the host counts as a success.
func (g Engine) afterBash(ctx context.Context, e Event) (Decision, error) {
	// One pass, as each separate look-up would scan the whole output.
	response := e.Response.Map()
	command, stdout := e.command(), response["stdout"].Str
	g.Session.Withdraw(e.UseID, command)
	if task := response["backgroundTaskId"].Str; task != "" {
		return Decision{}, g.Session.AddTask(task, command)
	}
	if strings.HasPrefix(stdout, excerpt.Header) {
		if receipt, ok := g.takeReceipt(command, stdout); ok {
			return g.afterExcusedFailure(ctx, e, receipt)
		}
	}
	out := output{src: strings.NewReader(stdout), size: int64(len(stdout)), shown: chars(stdout)}
	if path := response["persistedOutputPath"].Str; path != "" {
		f, err := g.World.Open(path)
		if err != nil {
			return Decision{}, err
		}
		defer f.Close()
		out = output{f, f.Size(), g.World.Limits().BashShown(f.Size(), false), response["persistedOutputSize"].Int() - f.Size()}
	} else if out.size >= leastOutput {
		out.shown = g.World.Limits().BashShown(int64(out.shown), false)
	}
	if response["isImage"].Bool() || response["interrupted"].Bool() || !g.worthDigesting(e, out) {
		return g.leftAlone(e, out.shown)
	}
	return g.digest(ctx, e, out)
}

// leastOutput is about as long as a digest's header alone.
const leastOutput = 200

// An output is what a successful command printed.
type output struct {
	src   io.ReaderAt
	size  int64
	shown int   // characters that the host would show
	lost  int64 // bytes at the end that the host did not keep
}

// worthDigesting holds the checks that are the hook's own; triage makes the rest.
func (g Engine) worthDigesting(e Event, out output) bool {
	if out.size < leastOutput || g.FixedResults || spool.Mentioned(e.command()) != "" || e.off() || !g.may("Bash", e.command()) {
		return false
	}
	return g.World.Limits().Cuts(out.size, false) || !g.backedOff(e, ledger.Digest)
}

func (g Engine) digest(ctx context.Context, e Event, out output) (Decision, error) {
	command := e.command()
	path, err := g.World.CopyPath(e.projectSlug(), "")
	if err != nil {
		return Decision{}, err
	}
	options := triage.Options{Command: command, SavedAt: path, Policy: g.Policy.Bash, Limits: g.World.Limits()}
	claimed := &claimedPicker{engine: g, event: e, picker: g.World.Picker()}
	if claimed.picker != nil {
		options.Picker = claimed
	}
	result, err := triage.Digest(ctx, out.src, out.size, options)
	if err != nil || result.Text == "" {
		d, errAlone := g.leftAlone(e, out.shown)
		return d, errors.Join(err, errAlone)
	}
	if first, err := claimed.claim(); !first {
		return Decision{}, err
	}
	if err := g.World.SaveCopy(e.projectSlug(), path, io.NewSectionReader(out.src, 0, out.size)); err != nil {
		return Decision{}, err
	}
	text := strings.TrimSuffix(result.Text, "\n")
	if out.lost > 0 {
		text += fmt.Sprintf("\n%s Claude Code dropped the last %s bytes of this output; redirect it to a file to see its end.",
			excerpt.Header, excerpt.Count(out.lost))
	}
	d := Decision{Output: &text, Shown: result.Shown}
	err = g.digested(&d, e, ledger.Saving{Source: out.size, Host: out.shown, Shown: chars(text)})
	return d, err
}

// A claimedPicker asks the model only in the process that acts on the event.
type claimedPicker struct {
	engine       Engine
	event        Event
	picker       excerpt.Picker
	asked, first bool
	err          error
}

func (p *claimedPicker) claim() (bool, error) {
	if !p.asked {
		p.asked = true
		p.first, p.err = p.engine.claim(p.event)
	}
	return p.first, p.err
}

func (p *claimedPicker) Pick(ctx context.Context, q excerpt.Question) ([]excerpt.Span, error) {
	if first, err := p.claim(); !first {
		return nil, err
	}
	return p.picker.Pick(ctx, q)
}
