package hooks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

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
	d, err := c.engine.Handle(ctx, c.event)
	d.Notice = c.overlapNotice()
	if lock := governor.LockNote(policy.StateDir(c.loaded.Getenv), c.Now()); lock != "" {
		if d.Context == "" {
			d.Context = excerpt.Header
		}
		d.Context += " " + lock
	}
	return d, errors.Join(errTrap, err, c.prune())
}

// overlapNotice tells the user, when a conversation opens, which tools are left alone.
func (c *call) overlapNotice() string {
	if c.event.Source != "startup" || !c.loaded.Hooks.Enabled {
		return ""
	}
	if err := c.machine.settings().Err; err != nil {
		return "Spillway shortens nothing, because it cannot tell which other hooks run: " + err.Error()
	}
	tools := slices.DeleteFunc([]string{"Bash", "Read"}, func(tool string) bool { return !c.machine.Masked(tool, "") })
	if len(tools) == 0 {
		return ""
	}
	return "Spillway leaves " + strings.Join(tools, " and ") + " alone, because another hook or a plugin's module covers it " +
		"and an excerpt could undo its masking. To go ahead anyway, run `spillway-hook install --allow-overlap`."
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
