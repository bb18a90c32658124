package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
)

func antigravityBed(t *testing.T) *testbed.Bed {
	bed := testbed.New(t)
	bed.Setenv("SPILLWAY_MCP_TOOLSETS", "+context")
	bed.Setenv("SPILLWAY_HOST", "antigravity")
	return bed
}

func TestAntigravityTranscripts(t *testing.T) {
	bed := antigravityBed(t)
	brain := filepath.Join(bed.Home, ".gemini", "antigravity", "brain")
	write := func(id, name, text string) string {
		return bed.Write(filepath.Join(brain, id, ".system_generated", "logs", name), text)
	}
	prompt := func(text string) string {
		return `{"step_index":0,"type":"USER_INPUT","content":"<USER_REQUEST>\n` + text + `\n</USER_REQUEST>\n<ADDITIONAL_METADATA>"}` + "\n"
	}
	// The host writes some results before their calls. The last line is torn.
	write("mine", "transcript_full.jsonl", prompt("Carry on from earlier1 and denied1")+
		`{"step_index":2,"source":"MODEL","type":"GENERIC","content":"Created child1"}
{"step_index":1,"source":"MODEL","type":"PLANNER_RESPONSE","thinking":"Maybe foreign1 knows","tool_calls":[{"name":"invoke_subagent","args":{}}]}
{"step_index":4,"source":"SYSTEM","type":"SYSTEM_MESSAGE","content":"`+strings.Repeat("世", 3000)+`"}
{"step_index":5,"source":"MODEL","type":"PLANNER_RESPONSE","content":"to`)
	child := write("child1", "transcript.jsonl", `{"step_index":0,"type":"PLANNER_RESPONSE","tool_calls":[{"name":"run_command","args":{"CommandLine":"\"make\""}}]}`)
	write("earlier1", "transcript_full.jsonl", prompt("Use ghp_"+strings.Repeat("aB3x", 9)+" to push"))
	write("denied1", "transcript_full.jsonl", prompt("Private"))
	foreign := write("foreign1", "transcript_full.jsonl", prompt("Private"))
	bed.Write(filepath.Join(bed.Home, ".gemini/antigravity-cli/settings.json"), `{"permissions":{"deny":["read_file(~/.gemini/antigravity/brain/denied1)"]}}`)

	client := toolstest.Serve(bed)
	for _, c := range []struct {
		args toolstest.Args
		want string
	}{
		{toolstest.Args{"conversationId": "mine", "endStep": 3}, "denied1\n- 2 invoke_subagent `{}`\n- 3 result `Created child1`"},
		{toolstest.Args{"conversationId": "current", "stepIndex": 2, "field": "thinking"}, "> Maybe foreign1 knows\n["},
		{toolstest.Args{"conversationId": "current", "stepIndex": 5}, "Full result: "},
		{toolstest.Args{"conversationId": "current", "stepIndex": 6}, "No step matches"},
		{toolstest.Args{"conversationId": child}, "- 1 run_command `make`"},
		{toolstest.Args{"conversationId": "earlier1"}, "Use [redacted] to push"},
		{toolstest.Args{"conversationId": "denied1"}, "left to Antigravity's own tools"},
		{toolstest.Args{"conversationId": "foreign1"}, "not this conversation"},
		{toolstest.Args{"conversationId": foreign}, "not this conversation"},
	} {
		got := client.BeginWithMeta("query_transcript", c.args, toolstest.Args{"antigravity.google/artifacts_dir": filepath.Join(brain, "mine")}).Wait()
		if !strings.Contains(got.Text, c.want) || len(got.Text) >= 4096 {
			t.Errorf("%v: want %q in under 4 KB, got %d bytes:\n%s", c.args, c.want, len(got.Text), got.Text)
		}
	}
}

func TestAntigravityRulesBindTheTools(t *testing.T) {
	bed := antigravityBed(t)
	bed.Write(filepath.Join(bed.Home, ".gemini/antigravity-cli/settings.json"), `{"permissions":{"ask":["command(git log)"],"deny":["read_file(private)"]}}`)
	bed.Write("private/a.txt", "needle\n")
	bed.Write("b.txt", "needle\n")
	scout := func(path string) string {
		return toolstest.Serve(bed).Call("local_file_scout", toolstest.Args{"file_paths": []string{path}, "query": "needle"}).Text
	}
	if denied, allowed := scout("private/a.txt"), scout("b.txt"); !strings.Contains(denied, "read_file(private)") || !strings.Contains(allowed, "b.txt:L1") {
		t.Errorf("reading:\n%s\n%s", denied, allowed)
	}
	if got := toolstest.Serve(bed).Call("local_exec_and_triage", toolstest.Args{"command": "git log -1"}); !strings.Contains(got.Text, "command(git log)") {
		t.Errorf("running: %s", got.Text)
	}
	bed.Project = bed.Home
	if got := scout(bed.Write("notes.txt", "needle\n")); !strings.Contains(got, "not started in a project") {
		t.Errorf("started in the home folder: %s", got)
	}
}

// agy hands its environment to the servers and hooks of the user's plugins.
func TestNothingIsOfferedToOurOwnAgy(t *testing.T) {
	bed := antigravityBed(t)
	bed.Env = agy.Client{Env: bed.Env}.In(bed.Project, bed.Home).Env
	if tools := toolstest.Serve(bed).Tools(); len(tools) > 0 || bed.Getenv("SPILLWAY") != "off" {
		t.Errorf("offered %v, with SPILLWAY=%s", tools, bed.Getenv("SPILLWAY"))
	}
	if r := bed.Run("", testbed.Build(t, "cmd/spillway-mcp"), "--cli", "agy_status"); r.Status == 0 {
		t.Errorf("from the shell: %+v", r)
	}
}
