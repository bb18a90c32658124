//go:build real

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
)

func TestAntigravity(t *testing.T) {
	b := testbed.New(t)
	b.Setenv("PATH", strings.Join([]string{
		filepath.Dir(testbed.Build(t, "cmd/spillway-hook")), filepath.Dir(testbed.Build(t, "cmd/spillway-mcp")), b.Getenv("PATH"),
	}, string(os.PathListSeparator)))
	if r := b.Hook("", "install", "--host", "antigravity"); r.Status != 0 {
		t.Fatal(r.Stderr)
	}
	wide := b.Write("wide.txt", strings.Repeat("größer als 世界, line after line\n", 2000))
	b.Write("check.sh", `seq -f 'ok %g - passes' 1500; echo 'error: expected 7, got 8'; seq -f 'ok %g - passes' 1501 3000; sleep 2; exit 3`)
	run := func(line string, waitMs int) Step {
		return Call("run_command", fmt.Sprintf(`{"CommandLine":%q,"Cwd":%q,"WaitMsBeforeAsync":%d}`, line, b.Project, waitMs))
	}
	view := Call("view_file", `{"AbsolutePath":`+Quote(wide)+`}`)
	steps := []Step{run("echo the needle; exit 3", 10_000), view, view, view}
	cases := []struct{ tool, args, want string }{
		{"check_context_health", `{}`, "3 calls"},
		{"check_context_health", `{}`, "1,400 tokens at the last call"},
		{"query_transcript", `{"conversationId":"current","endStep":3}`, "> Find the failure.\n- 2 run_command `echo the needle; exit 3`\n- 3 error"},
		{"query_transcript", `{"conversationId":"current","query":"NEEDLE","roles":["tool"],"endStep":9}`, "exited with code 3"},
		{"query_transcript", `{"conversationId":"current","stepIndex":2,"field":"tool_calls"}`, "WaitMsBeforeAsync: 10000"},
		{"query_transcript", `{"conversationId":"current","stepIndex":5,"field":"content"}`, "Full result: " + b.Temp},
		{"read_transcript", `{"conversationId":"current"}`, "call_mcp_tool"},
		{"read_transcript", `{"conversationId":"current","mode":"full","lastTurns":0}`, "matching steps"},
		{"local_file_scout", `{"file_paths":["wide.txt"],"query":"which line is größer?"}`, "wide.txt"},
		{"get_installation_status", `{}`, "mcp_config.json starts and lists its tools"},
	}
	for _, c := range cases {
		steps = append(steps, Call("call_mcp_tool", fmt.Sprintf(`{"ServerName":"spillway","ToolName":%q,"Arguments":%s}`, c.tool, c.args)))
	}
	results := Antigravity(b, append(steps, run("sh check.sh", 500), run("sleep 5", 10_000))...).Results
	for i, c := range cases {
		// The footer comes last, so it shows that the host kept the whole result.
		if got := results[len(steps)-len(cases)+i]; !strings.Contains(got, c.want) || !strings.Contains(got, "check the disk") {
			t.Errorf("%s %s: want %q, got\n%s", c.tool, c.args, c.want, got)
		}
	}

	// The SDK runs no hook, but its transcript and its task's log are real.
	const failure = "expected 7, got 8"
	paths, _ := filepath.Glob(filepath.Join(b.Home, ".gemini/antigravity/brain/*/.system_generated/logs/transcript_full.jsonl"))
	if len(paths) != 1 || strings.Contains(b.Read(paths[0]), failure) {
		t.Fatalf("want one transcript in which the host hides the failure, got %v", paths)
	}
	event := fmt.Sprintf(`{"conversationId":"c","workspacePaths":[%q],"transcriptPath":%q}`, b.Project, paths[0])
	if r := b.Hook(event, "--host", "antigravity", "PreInvocation"); !strings.Contains(r.Stdout, failure) {
		t.Errorf("no digest of the task: %+v", r)
	}
}
