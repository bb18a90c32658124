package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/sjson"

	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
)

func contextBed(t *testing.T) *testbed.Bed {
	bed := testbed.New(t)
	bed.Setenv("SPILLWAY_MCP_TOOLSETS", "context")
	bed.Setenv("CLAUDE_CODE_SESSION_ID", "mine")
	mine := &testbed.Conversation{Cwd: bed.Project, Context: 170_000}
	for i := 1; i <= 200; i++ {
		mine.Prompt(fmt.Sprint("Request ", i, ".")).Bash(fmt.Sprint("make ", i), strings.Repeat("noise\n", 50)+fmt.Sprint("end of ", i))
	}
	bed.File("mine", mine)
	bed.File("later", (&testbed.Conversation{Cwd: bed.Project}).Prompt("Use ghp_"+strings.Repeat("aB3x", 9)+" to push"))
	return bed
}

func TestContextTools(t *testing.T) {
	client := toolstest.Serve(contextBed(t))
	for _, c := range []struct {
		tool        string
		args        toolstest.Args
		want, lacks string
	}{
		{"check_context_health", nil, "Verdict: critical", "healthy"},
		{"check_context_health", toolstest.Args{"conversationId": "later"}, "Verdict: healthy", "critical"},
		{"read_transcript", toolstest.Args{"conversationId": "current"}, "Request 198.", "Request 197."},
		{"read_transcript", toolstest.Args{"conversationId": "mine", "lastTurns": 1, "mode": "full"}, "end of 200", "199"},
		{"read_transcript", toolstest.Args{"conversationId": "mine", "lastTurns": 0}, "Request 200.", "Request 1."},
		{"read_transcript", toolstest.Args{"conversationId": "later"}, "Use [redacted] to push", "aB3x"},
		{"query_transcript", toolstest.Args{"conversationId": "mine", "query": "REQUEST"}, "The last 5 of 200", "Request 195."},
		{"query_transcript", toolstest.Args{"conversationId": "mine", "query": "17", "roles": []string{"tool"}, "endStep": 60}, "- 51 result", "make 17"},
		{"query_transcript", toolstest.Args{"conversationId": "mine", "summaryOnly": true, "includeToolCalls": false}, "- 1 user `Request 1.`", "make"},
		{"query_transcript", toolstest.Args{"conversationId": "mine", "stepIndex": 3}, "noise\nend of 1\n", "make"},
		{"query_transcript", toolstest.Args{"conversationId": "mine", "lastTurns": 1, "field": "tool_calls"}, "make 200", "Request"},
		{"query_transcript", toolstest.Args{"conversationId": "mine", "query": "absent"}, "No step matches", "Request"},
	} {
		if got := client.Call(c.tool, c.args); got.IsError || !strings.Contains(got.Text, c.want) || strings.Contains(got.Text, c.lacks) {
			t.Errorf("%s %v: want %q without %q, got\n%s", c.tool, c.args, c.want, c.lacks, got.Text)
		}
	}
	shield := client.Request("prompts/get", toolstest.Args{"name": "context_shield"}).Get("result.messages.0.content.text").Str
	for _, habit := range []string{"Await background notifications", "Read slices", "Run targeted tests"} {
		if !strings.Contains(shield, habit) {
			t.Errorf("no %q in the prompt %q", habit, shield)
		}
	}
}

func TestContextToolsStayInTheProject(t *testing.T) {
	bed := contextBed(t)
	foreign := bed.File("theirs", (&testbed.Conversation{Cwd: bed.Project + "-other"}).Prompt("Private plans"))
	bed.Write(".claude/settings.json", `{"permissions": {"deny": ["Read(~/.claude/projects/**/later.jsonl)"]}}`)
	client := toolstest.Serve(bed)
	for name, want := range map[string]string{"theirs": "not one of this project's", foreign: "not one of this project's", "later": "denied by Read("} {
		for tool, key := range map[string]string{"check_context_health": "transcriptPath", "read_transcript": "conversationId", "query_transcript": "conversationId"} {
			if got := client.Call(tool, toolstest.Args{key: name}); !got.IsError || !strings.Contains(got.Text, want) {
				t.Errorf("%s of %s: %s", tool, name, got.Text)
			}
		}
	}
}

func TestSyncInstallation(t *testing.T) {
	testbed.Need(t, "sh")
	bed := contextBed(t)
	bed.Setenv("PATH", filepath.Dir(testbed.Build(t, "cmd/spillway-hook"))+string(os.PathListSeparator)+bed.Getenv("PATH"))
	client := toolstest.Serve(bed)
	if r := bed.Hook("", "install", "--no-mcp"); r.Status != 0 {
		t.Fatal(r.Stderr)
	}
	const settings = ".claude/settings.json"
	broken, _ := sjson.Delete(bed.Read(settings), "hooks.PostToolUse")
	bed.Write(settings, broken)
	failing := func() bool { return strings.Contains(client.Call("get_installation_status", nil).Text, "FAIL") }

	if got := client.Call("sync_installation", toolstest.Args{"checkOnly": true}); got.IsError || bed.Read(settings) != broken || !failing() {
		t.Errorf("only checking: %s", got.Text)
	}
	if got := client.Call("sync_installation", nil); got.IsError || !strings.Contains(bed.Read(settings), `"PostToolUse"`) || failing() {
		t.Errorf("repairing: %s", got.Text)
	}
}

func TestContextToolsAreOptIn(t *testing.T) {
	client := toolstest.Serve(testbed.New(t))
	if slices.Contains(client.Tools(), "read_transcript") || strings.Contains(client.Request("prompts/list", nil).Raw, "context_shield") {
		t.Errorf("offered by default: %v", client.Tools())
	}
}
