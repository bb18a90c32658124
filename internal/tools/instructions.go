package tools

import (
	"context"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/state"
)

// The instructions are all that the model knows of the tools until it loads their schemas. Every
// conversation pays for them, so a tool that cannot run here is left out.
const (
	aboutRules = `local_file_scout: find where something is in the code, in quoted lines.
local_exec_and_triage: run a test, build or lint command (no shell) for its failures.
agy_status, agy_configure_workspace: state and settings.
`
	aboutDrafts = `local_draft_leaf_code: have a small model write one small, fully specified file; you get a receipt. On decision_required, decide and call again.
`
	aboutCloud = `agy_delegate_research: a broad read-only question about the repository, answered by Gemini. agy_spawn_swarm: several, over disjoint paths.
agy_delegate_edit: a multi-file edit by Gemini; review its receipt. agy_session_followup: continue the conversation named in a footer.
These four send code to Google; agy_status has their quota and jobs. The local_ tools stay on this machine unless the user has allowed spillover.
`
	aboutMemory = `ZERO-TRUST MEMORY: check the disk, not an earlier turn, before you rely on a file.`
)

// modelGlance is the most that a model server can delay the start.
const modelGlance = 100 * time.Millisecond

func (c *call) instructions(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, modelGlance)
	defer cancel()
	text := aboutRules
	if c.canDraft(ctx) {
		text += aboutDrafts
	}
	if c.hasAgy() {
		text += aboutCloud
	}
	return text + aboutMemory
}

// hasAgy reports whether agy is installed and allowed. It starts no program.
func (c *call) hasAgy() bool {
	_, err := c.governor().Client()
	return err == nil
}

// cloudMatters reports whether a result should speak of spillover: it is on, or could be.
func (c *call) cloudMatters() bool { return c.governor().MaySpill() || c.hasAgy() }

func (c *call) canDraft(ctx context.Context) bool {
	return c.governor().MaySpill() && c.hasAgy() || c.gpu().Installed(ctx)
}

// hostHeading is what Claude Code 2.1 puts above the instructions.
const hostHeading = "\n# MCP Server Instructions\n\nThe following MCP servers have provided instructions for how to use their tools and resources:\n\n## spillway\n"

// recordFixedCost counts what Claude Code adds to a conversation for this server, which is the
// instructions and each tool's name. A resumed conversation is not counted again.
func (c *call) recordFixedCost(instructions string) {
	if c.session == "" {
		return
	}
	if first, _ := state.Open(environ.TempRoot(c.Getenv), c.session).Claim("server"); !first {
		return
	}
	added := hostHeading + instructions + "\n"
	for name := range c.server.mcp.ListTools() {
		added += fmt.Sprintf("mcp__spillway__%s\n", name)
	}
	c.record(ledger.Saving{Kind: ledger.Note, Family: "server", Shown: utf8.RuneCountInString(added)})
}
