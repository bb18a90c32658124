package claude

import (
	"strings"
	"time"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
)

const oneEntryNotice = "Spillway has one SessionStart hook, so its record of this conversation has half the room. " +
	"To add the second, run `spillway-hook doctor --fix`, or update the plugin."

// handOver adds a part of the record after a compaction. All entries run the same program, and each
// takes the next part, so it does not matter how often Spillway is registered.
func (a *adapter) handOver(call host.Call, d *host.Decision) error {
	p := a.engine.Policy().Hooks
	if !p.Enabled {
		return nil
	}
	if a.process.Getenv("CLAUDE_CODE_SESSION_ID") == a.event.session {
		time.Sleep(150 * time.Millisecond) // a running host writes its transcript in the background
	}
	if call.Agent == "" && transcript.SubagentMayHaveCompacted(a.event.transcript, a.process.Now()) {
		return nil
	}
	entries := settings.AfterCompaction(a.settings().AllHooks())
	number, err := a.engine.HandOver(hooks.Compaction{
		Agent: call.Agent, Steps: transcript.Whole(a.transcript()),
		Notes: min(max(entries, 1), settings.RecordEntries), Budget: a.settings().Budget(a.event.model),
	}, d)
	if number > 0 && d.Note != "" {
		time.Sleep(200 * time.Millisecond) // the host joins notes in the order in which their hooks end
	}
	if entries == 1 && p.Handover {
		if first, _ := a.engine.State.Claim("one-entry"); first {
			d.Notice = strings.TrimSpace(d.Notice + "\n" + oneEntryNotice)
		}
	}
	return err
}
