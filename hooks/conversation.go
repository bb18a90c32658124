package hooks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/install"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/governor"
	"github.com/spillway-hook/spillway/internal/session"
	"github.com/spillway-hook/spillway/internal/spool"
	"github.com/spillway-hook/spillway/policy"
)

// startConversation does the part of SessionStart that needs a real machine.
func (c *call) startConversation(ctx context.Context) (Decision, error) {
	var errTrap error
	if envFile := c.Getenv("CLAUDE_ENV_FILE"); envFile != "" && trapExists && c.loaded.Hooks.Enabled {
		errTrap = installTrap(envFile)
	}
	first, err := c.engine.Session.Claim(fmt.Sprint("start-", c.event.Source, "-", c.event.AgentID, "-", c.transcriptSize()))
	if !first {
		return Decision{}, errors.Join(errTrap, err)
	}
	notice, errOverlap := c.noteOverlaps()
	d, err := c.engine.Handle(ctx, c.event)
	d.Notice = notice
	if lock := governor.LockNote(policy.StateDir(c.loaded.Getenv), c.Now()); lock != "" {
		if d.Context == "" {
			d.Context = excerpt.Header
		}
		d.Context += " " + lock
	}
	return d, errors.Join(errTrap, errOverlap, err, c.prune())
}

// noteOverlaps leaves alone each tool whose results another hook changes too, as a digest could
// undo its masking. Install checks this, but not for a plugin or a hook added since.
func (c *call) noteOverlaps() (notice string, err error) {
	var tools []string
	for _, o := range install.Overlaps(c.loaded.Getenv, c.engine.Project) {
		if !slices.Contains(tools, o.Tool) {
			tools = append(tools, o.Tool)
		}
	}
	if len(tools) > 0 && c.event.Source == "startup" && c.loaded.Hooks.Enabled {
		notice = "Spillway leaves " + strings.Join(tools, " and ") + " alone, because another PostToolUse hook covers it " +
			"and an excerpt could undo that hook's masking. To go ahead anyway, run `spillway-hook install --allow-overlap`."
	}
	return notice, c.engine.Session.LeaveAlone(tools)
}

// transcriptSize tells one compaction or resumption of a conversation from the next.
func (c *call) transcriptSize() int64 {
	info, err := os.Stat(c.machine.transcript)
	if err != nil || c.event.Source == "startup" {
		return 0
	}
	return info.Size()
}

// prune runs when a conversation starts and after a large copy, so no ordinary call pays for it.
func (c *call) prune() error {
	// A conversation can be resumed after its copies have gone, and its marks still guard Write.
	const grace, stateLife = 10 * time.Minute, 30 * 24 * time.Hour
	saved, now := c.loaded.Saved, c.Now()
	_, err := spool.Prune(c.machine.root, spool.Limits{Age: saved.MaxAge, Bytes: int64(saved.MaxMegabytes) << 20, Grace: grace}, now)
	return errors.Join(err, session.Prune(c.machine.root, now.Add(-stateLife)))
}
