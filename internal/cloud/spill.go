package cloud

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/cloud/mirror"
	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/workspace"
)

// MaxSpill is the most bytes of prompt that Spill takes. It leaves room for redaction to add some.
const MaxSpill = agy.MaxPrompt - 10_000

// A local tool has an answer of its own to fall back on, so it waits and runs for less long.
const (
	spillWait    = 90 * time.Second
	spillTimeout = 5 * time.Minute
)

const spillPreamble = "Answer from the text below alone. Use no tools, read and write no files, and make no plan: " +
	"reply with the answer itself.\n\n"

// ErrNoConsent means that the user has not allowed spillover. Its text is for any result that
// could have spilled over.
var ErrNoConsent = errors.New("cloud spillover is off for this project; the user can let Gemini Flash take over such work " +
	"with `spillway-hook install --cloud`, or with cloud.spillover = true in their own spillway.toml")

// MaySpill reports whether the user has allowed spillover for this project.
func (g *Governor) MaySpill() bool { return g.config.Policy.MaySpill(g.config.Project) }

// CheckFilters says why no text from a workspace may spill over, or returns nil. One file under a
// git filter is enough, since a draft's test or a command's output can quote any file.
func (g *Governor) CheckFilters(ctx context.Context, w *workspace.Workspace) error {
	for _, source := range w.Folders() {
		path, err := mirror.New(mirror.Config{
			Source: source, Git: proc.Find("git", g.config.Getenv("PATH")), Env: g.config.Env, Hidden: func(string) bool { return false },
		}).FirstFiltered(ctx)
		switch {
		case path != "":
			return fmt.Errorf("nothing spills over from this workspace, because %s is under a git filter and may be encrypted; use the host's own tools", w.Name(path))
		case err != nil:
			return fmt.Errorf("nothing spills over until git can list %s: %w", source, err)
		}
	}
	return nil
}

// Spill sends a local tool's work to the cloud, if the user has allowed that; otherwise it returns
// ErrNoConsent and runs nothing. The prompt is redacted first, and agy works in an empty folder.
// Without an error, the reply's Text is a whole answer. Its Model is set if anything was sent.
func (g *Governor) Spill(ctx context.Context, tier, prompt string) (Reply, error) {
	if !g.MaySpill() {
		return Reply{}, ErrNoConsent
	}
	prompt = spillPreamble + secrets.Redact(prompt)
	client, err := g.Client()
	if err = errors.Join(err, agy.CheckPrompt(prompt)); err != nil {
		return Reply{}, err
	}
	slot, err := g.waitAtMost(ctx, spillWait)
	if err != nil {
		return Reply{}, err
	}
	defer slot.Release()

	reply, err := g.dispatch(ctx, call{client: client, purpose: "spillover", tier: tier, try: func(slug string) (agy.Result, error) {
		dir, err := os.MkdirTemp("", "spillway-agy-")
		if err != nil {
			return agy.Result{}, err
		}
		defer os.RemoveAll(dir)
		return client.In(dir, filepath.Dir(dir)).Run(ctx, agy.Turn{
			Prompt: prompt, Model: slug, Mode: agy.Plan, Dir: dir, Folders: []string{dir},
			Timeout: min(spillTimeout, g.config.Policy.RunTimeout),
		}), nil
	}})
	if err == nil && reply.Outcome != agy.Success {
		err = fmt.Errorf("%s: %s", reply.Model, reply.Message)
	}
	return reply, err
}
