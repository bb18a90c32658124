package transcript

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

// commandTag is how the host records a slash command. The next record holds its text.
const commandTag = "<command-name>"

// History returns the steps that the agent of the last record still holds, oldest first.
func History(records []Record) []conversation.Step {
	var steps []conversation.Step
	calls := map[string]int{}
	afterCommand := false
	for _, r := range sinceCompaction(records) {
		for _, result := range r.Results {
			if i, ok := calls[result.UseID]; ok {
				steps[i].Done, steps[i].Failed, steps[i].Result = true, result.IsError, result.Text()
			}
		}
		if r.Thinking != "" {
			steps = append(steps, conversation.Step{Kind: conversation.Thought, Text: r.Thinking})
		}
		if r.Text != "" {
			steps = append(steps, r.textStep(afterCommand))
		}
		for _, use := range r.Uses {
			calls[use.ID] = len(steps)
			steps = append(steps, use.step(r.Cwd))
		}
		afterCommand = strings.Contains(r.Text, commandTag)
	}
	return steps
}

// sinceCompaction drops what the model no longer holds, and other agents' records.
func sinceCompaction(records []Record) []Record {
	for i := range slices.Backward(records) {
		if records[i].Boundary || records[i].Summary {
			records = records[i:]
			break
		}
	}
	foreign := func(r Record) bool { return r.Sidechain != records[len(records)-1].Sidechain }
	if slices.ContainsFunc(records, foreign) {
		return slices.DeleteFunc(slices.Clone(records), foreign)
	}
	return records
}

func (r *Record) textStep(afterCommand bool) conversation.Step {
	s := conversation.Step{Kind: conversation.Notice, Text: r.Text}
	switch {
	case r.Role == Assistant:
		s.Kind = conversation.Said
	case r.Summary:
		s.Kind = conversation.Summary
	case r.Meta && afterCommand:
		s.Kind = conversation.Instructions
	case r.IsPrompt():
		s.Kind = conversation.Prompt
		if _, rest, ok := strings.Cut(r.Text, commandTag); ok {
			s.Name, _, _ = strings.Cut(rest, "<")
			_, s.Text, _ = strings.Cut(r.Text, "<command-args>")
			s.Text, _, _ = strings.Cut(s.Text, "</command-args>")
		}
	}
	return s
}

func (u ToolUse) step(dir string) conversation.Step {
	s := conversation.Step{Kind: conversation.Called, ID: u.ID, Dir: dir, Path: u.Input.Get("file_path").Str}
	keys := []string{"pattern", "command", "query"}
	switch u.Name {
	case "Read":
		s.Kind = conversation.Read
		if first, n := int(u.Input.Get("offset").Int()), int(u.Input.Get("limit").Int()); first > 0 && n > 0 {
			s.Lines = excerpt.Span{First: first, Last: first + n - 1}
		}
	case "Edit", "MultiEdit":
		s.Kind, keys = conversation.Edited, []string{"old_string", "new_string"}
	case "Write":
		s.Kind, keys = conversation.Wrote, []string{"content"}
	case "Bash", "PowerShell":
		s.Kind = conversation.Ran
	case "Grep", "Glob":
		s.Kind, s.Path = conversation.Searched, u.Input.Get("path").Str
	case "ExitPlanMode":
		s.Kind, keys = conversation.Planned, []string{"plan"}
	case "Skill":
		s.Kind, s.Name = conversation.UsedSkill, u.Input.Get("skill").Str
	default:
		if txt.HasAnyPrefix(u.Name, "Agent", "Task", "Todo") {
			s.Kind, keys = conversation.Delegated, []string{"prompt", "subject", "description", "content"}
		}
	}
	s.Text = stringsIn(u.Input, keys)
	return s
}

// stringsIn joins the strings that have one of the keys, near the top of a tool's input.
func stringsIn(input JSON, keys []string) string {
	const deepest = 3
	var found []string
	var visit func(key string, value gjson.Result, depth int)
	visit = func(key string, value gjson.Result, depth int) {
		if value.Type == gjson.JSON && depth < deepest {
			for key, inner := range value.ForEach {
				visit(key.Str, inner, depth+1)
			}
		} else if slices.Contains(keys, key) {
			found = append(found, value.Str)
		}
	}
	visit("", gjson.Parse(string(input)), 0)
	return strings.Join(found, "\n")
}
