//go:build real

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/internal/testbed"
)

// sdkCalls has a call for every tool, in an order in which each can succeed.
var sdkCalls = []struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	want      string
}{
	{"agy_configure_workspace", []byte(`{"env_overrides": {"MODE": "sdk"}}`), "variables: MODE"},
	{"local_file_scout", []byte(`{"file_paths": ["calc.py"], "query": "add_up"}`), "calc.py:L1"},
	{"local_exec_and_triage", []byte(`{"command": "make check"}`), "checked in sdk"},
	{"local_draft_leaf_code", []byte(`{"target_file": "twice.py", "spec": "twice(n) doubles n", "reference_files": []}`), "twice.py"},
	{"agy_delegate_research", []byte(`{"prompt": "Where is the sum?", "tier": "flash-low"}`), "In calc.py:1"},
	{"agy_session_followup", []byte(`{"conversation_id": "latest", "prompt": "And then?"}`), "In calc.py:1"},
	{"agy_delegate_edit", []byte(`{"prompt": "Add the notes", "target_files": ["notes.txt"]}`), "notes.txt"},
	{"agy_status", []byte(`{"refresh_models": true}`), gputest.FakeName},
	{"agy_job_result", []byte(`{"job_id": "latest"}`), "notes.txt"},
	{"agy_spawn_swarm", []byte(`{"tasks": [{"id": "a", "prompt": "Take long", "paths": ["calc.py"]}], "soft_timeout_ms": 100}`), "still running"},
	{"agy_cancel", []byte(`{"job_id": "latest"}`), "cancelled"},
	{"code_contract_check", []byte(`{"file_paths": ["calc.py"], "contract": {"required_symbols": ["add_up"]}}`), "contract"},
	{"code_build", []byte(`{}`), "make"},
	{"code_schema", []byte(`{"file_paths": ["calc.py"]}`), "def add_up(a, b)"},
	{"code_fix", []byte(`{"target_file": "broken.py", "spec": "twice(n) doubles n"}`), "broken.py"},
	{"check_context_health", []byte(`{"conversationId": "latest"}`), "1 turn"},
	{"read_transcript", []byte(`{"conversationId": "latest"}`), "Mend the sum"},
	{"query_transcript", []byte(`{"conversationId": "latest", "query": "sum"}`), "Mend the sum"},
	{"get_installation_status", []byte(`{}`), "spillway"},
	{"sync_installation", []byte(`{"checkOnly": true}`), ""},
}

func TestTheOfficialSDKListsAndCallsEveryTool(t *testing.T) {
	c := withServer(t)
	c.Write("calc.py", "def add_up(a, b):\n    return a + b\n")
	c.Write("broken.py", "def twice(n:\n    return n\n")
	c.Write("Makefile", "all:\n\t@true\ncheck:\n\t@sleep 6; echo checked in $$MODE\n") // long enough for a heartbeat
	c.Write(filepath.Join(c.Home, ".claude", "projects", environ.ProjectSlug(c.Project), "talk.jsonl"),
		`{"type":"user","message":{"role":"user","content":"Mend the sum"}}`+"\n")
	addGit(c)
	c.Setenv("SPILLWAY_MCP_TOOLSETS", "code,jobs,context")
	c.Setenv("SPILLWAY_LOCAL_ENABLED", "true")
	c.Setenv("SPILLWAY_LOCAL_BASE_URL", gputest.StartFake(t, gputest.Script{
		Reply: gputest.Texts("```python\ndef twice(n):\n    return 2 * n\n```"),
	}).URL)
	c.Setenv("AGY_BIN_PATH", agytest.New(t, agytest.Script{Replies: []agytest.Reply{
		{When: "Add the notes", Write: map[string]string{"notes.txt": "notes\n"}, Text: "Done."},
		{When: "Take long", Sleep: 10 * time.Minute},
		{Text: "In calc.py:1"},
	}}).Path)

	got := runSDKClient(c)
	if listed := got.Get("tools").Array(); len(listed) != len(sdkCalls) {
		t.Errorf("%d calls for the tools %s", len(sdkCalls), got.Get("tools"))
	}
	for _, call := range sdkCalls {
		result := got.Get("results." + call.Name)
		has(t, result.Get("content.0.text").Str, call.want, "[AGY GOVERNOR TELEMETRY]")
		if result.Get("isError").Bool() || result.Get("structuredContent").Exists() || len(result.Get("content").Array()) != 1 {
			t.Errorf("%s: %s", call.Name, result.Raw)
		}
	}
	if got.Get("heartbeats.local_exec_and_triage").Int() == 0 || len(got.Get("faults").Array()) > 0 || got.Get("prompt.messages.0.content.text").Str == "" {
		t.Errorf("heartbeats %s, faults %s, prompt %s", got.Get("heartbeats"), got.Get("faults"), got.Get("prompt"))
	}
}

func runSDKClient(c *Claude) gjson.Result {
	modules := filepath.Join(os.Getenv("REAL_TOOLS"), "mcp-sdk", "node_modules")
	if _, err := os.Stat(modules); err != nil {
		c.T.Fatalf("the MCP SDK is missing; run: eval \"$(.ci/tools)\": %v", err)
	}
	script := c.Write(filepath.Join(c.Home, "sdk", "client.mjs"), c.Read(filepath.Join(testbed.Root(), "internal", "e2e", "testdata", "sdk_client.mjs")))
	if err := os.Symlink(modules, filepath.Join(c.Home, "sdk", "node_modules")); err != nil {
		c.T.Fatal(err)
	}
	calls, err := json.Marshal(sdkCalls)
	if err != nil {
		c.T.Fatal(err)
	}
	run := c.Run(string(calls), testbed.Need(c.T, "node"), script, filepath.Join(c.Bin, "spillway-mcp"))
	if run.Status != 0 {
		c.T.Fatalf("the client failed: %s", run.Stderr)
	}
	return gjson.Parse(run.Stdout)
}
