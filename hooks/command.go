package hooks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/triage"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/state/saved"
	"github.com/spillway-hook/spillway/internal/txt"
)

// afterCommand shortens a finished command's output, and counts what that saved.
func (h *handler) afterCommand(ctx context.Context) error {
	if d := h.Command.Digest; d != nil {
		return h.afterEarlierDigest(ctx, *d)
	}
	text, d, err := h.digest(ctx)
	if text == "" {
		return errors.Join(err, h.countFetch())
	}
	h.Replace = &text
	return h.countDigest(d, false)
}

// Digest shortens and saves a command's output without counting it, for a caller that cannot reach
// the ledger. It hands the result back later as [host.Command.Digest]. No text means no change.
func (e *Engine) Digest(ctx context.Context, call host.Call) (string, host.Digest, error) {
	return e.newHandler(call).digest(ctx)
}

// Wants reports whether a command's output may be replaced, going by all but the output itself.
func (e *Engine) Wants(call host.Call) bool {
	c := call.Command
	return !c.Off && saved.Mentioned(c.Line) == "" && e.May(call)
}

func (h *handler) digest(ctx context.Context) (string, host.Digest, error) {
	c := h.Command
	if c.Output == nil || !c.Cut && triage.TooShort(c.Output, h.Policy().Bash) || !h.Wants(h.Call) {
		return "", host.Digest{}, nil
	}
	o := h.triageOptions(c.Status)
	if o.NotWorthIt(c.Output.Size()) || h.agent().Tallies[ledger.Digest].Off && !c.Cut && !o.Host.Cut(c.Status).Cuts(c.Output.Size()) {
		return "", host.Digest{}, nil
	}
	if first, err := h.claim(); !first {
		return "", host.Digest{}, err
	}
	return Shorten(h.Files, c.Output, c.Status, func(path string) (triage.Result, error) {
		o.SavedAt, o.Picker = path, h.Picker()
		result, err := Excerpt(ctx, c.Output, o, h.Policy(), h.Host.History)
		if result.Text != "" && c.Lost > 0 {
			result.Text += fmt.Sprintf("%s %s dropped the last %s bytes of this output; redirect it to a file to see its end.",
				excerpt.Header, o.Host.Name, txt.Count(c.Lost))
		}
		return result, err
	})
}

func (h *handler) triageOptions(status int) triage.Options {
	return triage.Options{Command: h.Command.Line, Status: status, Cut: h.Command.Cut, Policy: h.Policy().Bash, Host: h.Host.Profile()}
}

// Shorten is the one way in which output becomes a digest. choose makes it, given the path at which
// the whole will be. There is no text if choose made none, or if the whole could not be saved.
func Shorten(files Files, output *io.SectionReader, status int, choose func(path string) (triage.Result, error)) (string, host.Digest, error) {
	path, err := files.NewCopy()
	if err != nil {
		return "", host.Digest{}, err
	}
	result, err := choose(path)
	if err == nil && result.Text != "" {
		err = files.SaveCopy(path, whole(output))
	}
	if err != nil {
		return "", host.Digest{}, err
	}
	text := strings.TrimSuffix(result.Text, "\n")
	if text != "" {
		files.AddShown(path, saved.Shown{Text: text})
	}
	return text, host.Digest{
		Copy: path, Family: result.Family, Status: status, Size: output.Size(), Chars: chars(text), Shown: result.Shown, Rescued: result.Rescued,
	}, nil
}

// afterEarlierDigest counts a digest that the shell has made, and adds what the local model picks.
// The shell could do neither, as it may be in a sandbox.
func (h *handler) afterEarlierDigest(ctx context.Context, d host.Digest) error {
	if !h.Host.Masked(h.Call) {
		f, err := h.Files.OpenCopy(d.Copy)
		if err != nil {
			return err
		}
		defer f.Close()
		if h.Command.Status == 0 && h.restore(ctx, f) {
			return nil
		}
		o := h.triageOptions(d.Status)
		o.SavedAt, o.Picker, o.Policy.MaxChars = d.Copy, h.Picker(), min(o.Policy.MaxChars, o.Host.NoteChars)
		h.Note, _ = triage.More(ctx, f, f.Size(), d.Shown, o) // the digest stands without them
		if d.Chars += chars(h.Note); h.Note != "" {
			h.Files.AddShown(d.Copy, saved.Shown{Text: h.Note})
		}
	}
	return h.countDigest(d, true)
}

// restore handles a status that the host excuses, as Claude Code does 1 from grep, diff or test. The
// shell saw a failure, but the host shows more of a success. What a success keeps whole is put back.
func (h *handler) restore(ctx context.Context, f File) bool {
	o := h.triageOptions(0)
	if o.Host.Success.Cuts(f.Size()) {
		return false
	}
	if result, err := triage.Digest(ctx, f, f.Size(), o); err != nil || result.Text != "" {
		return false
	}
	output := string(f.start(f.Size()))
	h.Replace = &output
	return true
}
