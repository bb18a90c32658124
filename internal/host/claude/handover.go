package claude

import (
	"time"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
)

// handOver adds a part of the record after a compaction. All entries run the same program, and each
// takes the next part, so it does not matter how often Spillway is registered.
func (a *adapter) handOver(call host.Call, d *host.Decision) error {
	if !a.engine.Policy().Hooks.Enabled {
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
	return err
}

// upgradeNotice tells the user, once for each project, of a registration from before the record.
func (a *adapter) upgradeNotice() string {
	if settings.AfterCompaction(a.settings().AllHooks()) != 1 {
		return ""
	}
	notes, key := a.notes(), "told of one SessionStart hook in "+a.engine.Policy().Project
	if notes.Get(key) != "" {
		return ""
	}
	notes.Set(key, "yes")
	_ = notes.Save() // otherwise the next conversation tells again
	return "Spillway's registration is from an earlier version, so the record after a compaction has half the room. " +
		"To update it, run `spillway-hook doctor --fix`, or update the plugin."
}
