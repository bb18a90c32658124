package copilot

import (
	"bytes"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host/guest"
	"github.com/spillway-hook/spillway/internal/state"
)

// history waits a little for the record to reach this event's command, since the host writes
// it in the background, and without that a rerun would count as a saving.
func (a adapter) history() []conversation.Step {
	const patience = 500 * time.Millisecond
	line := a.args.Get("command").Str
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		steps := a.readHistory()
		recorded := slices.DeleteFunc(slices.Clone(steps), func(s conversation.Step) bool { return s.Text != line })
		if len(recorded) >= len(a.runsOf(line)) || time.Since(start) > patience {
			return steps
		}
	}
}

// readHistory reads the end of the host's record of the conversation.
func (a adapter) readHistory() (steps []conversation.Step) {
	const tailBytes = 2 << 20
	tail, _ := disk.Tail(filepath.Join(Folder(a.getenv), "session-state", state.FileName(a.session), "events.jsonl"), tailBytes) // what can be read is enough
	for line := range bytes.Lines(tail) {
		switch kind, data := gjson.GetBytes(line, "type").Str, func(path string) gjson.Result { return gjson.GetBytes(line, "data."+path) }; kind {
		case "user.message":
			steps = append(steps, conversation.Step{Kind: conversation.Prompt, Text: data("content").Str})
		case "assistant.message":
			if text := data("content").Str; text != "" {
				steps = append(steps, conversation.Step{Kind: conversation.Said, Text: text})
			}
		case "tool.execution_start":
			steps = append(steps, guest.Step(data("toolCallId").Str, data("toolName").Str, data("arguments"), a.dir))
		case "tool.execution_complete":
			id := data("toolCallId").Str
			if i := slices.IndexFunc(steps, func(s conversation.Step) bool { return s.ID == id }); i >= 0 {
				steps[i].Done, steps[i].Result = true, data("result.content").Str
				steps[i].Failed = !data("success").Bool() || data("shellExecution.exitCode").Int() != 0
			}
		}
	}
	// The engine knows a command by the id that it got here. The record may not have reached this call yet.
	this, later := a.runID(), map[string]int{}
	for i, s := range slices.Backward(steps) {
		if s.Kind != conversation.Ran {
			continue
		}
		if steps[i].ID = this; !s.Done {
			continue
		}
		later[s.Text]++
		ids := slices.DeleteFunc(a.runsOf(s.Text), func(id string) bool { return id == this })
		if steps[i].ID = ""; len(ids) >= later[s.Text] {
			steps[i].ID = ids[len(ids)-later[s.Text]]
		}
	}
	return steps
}
