package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
)

var theNine = []string{
	"agy_configure_workspace", "agy_delegate_edit", "agy_delegate_research", "agy_session_followup", "agy_spawn_swarm",
	"agy_status", "local_draft_leaf_code", "local_exec_and_triage", "local_file_scout",
}

// expect checks whether a result is an error, and that it holds each text, or lacks it after a "!".
func expect(t *testing.T, got toolstest.Result, isError bool, texts ...string) {
	t.Helper()
	if got.IsError != isError {
		t.Errorf("isError = %t:\n%s", got.IsError, got.Text)
	}
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(got.Text, text) == absent {
			t.Errorf("holds %q = %t:\n%s", text, absent, got.Text)
		}
	}
}

func filesUnder(dirs ...string) (files []string) {
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			if path != dir {
				files = append(files, path)
			}
			return nil
		})
	}
	return files
}

func TestExactlyNineToolsAreOfferedByDefault(t *testing.T) {
	t.Parallel()
	if got := toolstest.Serve(testbed.New(t)).Tools(); !slices.Equal(slices.Sorted(slices.Values(got)), theNine) {
		t.Errorf("got %q", got)
	}
}

func TestStartingWritesNothing(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Setenv("AGY_AUTO_BOOTSTRAP_ON_START", "1")
	client := toolstest.Serve(bed)
	client.Tools()
	client.Close()
	if files := filesUnder(bed.Home, bed.Project, bed.Temp); len(files) > 0 {
		t.Errorf("wrote %q", files)
	}
}

func TestAnnotationsAreCompleteAndOnlyReadersAreReadOnly(t *testing.T) {
	t.Parallel()
	readers := []string{"local_file_scout", "agy_status", "agy_delegate_research", "agy_spawn_swarm"}
	for _, tool := range toolstest.Serve(testbed.New(t)).Request("tools/list", nil).Get("result.tools").Array() {
		name, hints := tool.Get("name").Str, tool.Get("annotations")
		readOnly := hints.Get("readOnlyHint").Bool()
		if len(hints.Map()) != 5 || readOnly != slices.Contains(readers, name) || readOnly && hints.Get("destructiveHint").Bool() {
			t.Errorf("%s: %s", name, hints.Raw)
		}
	}
}

func TestArgumentsAreValidated(t *testing.T) {
	t.Parallel()
	client := toolstest.Serve(testbed.New(t))
	for _, c := range []struct {
		tool, want string
		args       toolstest.Args
	}{
		{"local_file_scout", "query", toolstest.Args{"file_paths": []string{"a"}}},
		{"local_file_scout", "query", toolstest.Args{"file_paths": []string{"a"}, "query": ""}},
		{"local_file_scout", "file_paths", toolstest.Args{"file_paths": "a", "query": "x"}},
		{"local_exec_and_triage", "timeout_ms", toolstest.Args{"command": "make", "timeout_ms": 499}},
		{"local_exec_and_triage", "timeout_ms", toolstest.Args{"command": "make", "timeout_ms": 999.7}},
		{"local_exec_and_triage", "cwd", toolstest.Args{"command": "make", "cwd": "."}},
		{"agy_configure_workspace", "env_overrides", toolstest.Args{"env_overrides": toolstest.Args{"A": 1}}},
		{"no_such_tool", "no_such_tool", nil},
	} {
		expect(t, client.Call(c.tool, c.args), true, c.want)
	}
	expect(t, client.Call("local_file_scout", nil), true, "query")
}

func TestTheFooterIsOneLine(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Setenv("AGY_BIN_PATH", agytest.New(t, agytest.Script{}).Path)
	text := toolstest.Serve(bed).Call("agy_configure_workspace", nil).Text
	footer := text[strings.LastIndexByte(text, '\n')+1:]
	expect(t, toolstest.Result{Text: footer}, false, "[AGY GOVERNOR TELEMETRY] engine: rules | quota left: 100%", "workspace: "+bed.Project, "ZERO-TRUST MEMORY")
}

func TestBadInputIsSurvived(t *testing.T) {
	t.Parallel()
	cmd := testbed.New(t).Command(testbed.Build(t, "cmd/spillway-mcp"))
	stdin, _ := cmd.StdinPipe()
	pipe, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stdout := bufio.NewReader(pipe)

	for _, exchange := range [][2]string{
		{"not json", "-32700"},
		{strings.Repeat("x", 17<<20), "-32700"},
		{`{"jsonrpc":"2.0","id":2,"method":"resources/list"}`, `"resources":[]`},
		{`{"jsonrpc":"2.0","id":3,"method":"prompts/list"}`, `"prompts":[]`},
	} {
		fmt.Fprintln(stdin, exchange[0])
		if line, _ := stdout.ReadBytes('\n'); !gjson.ValidBytes(line) || !bytes.Contains(line, []byte(exchange[1])) {
			t.Errorf("%.40s: got %s", exchange[0], line)
		}
	}
	stdin.Close()
	if err := cmd.Wait(); err != nil {
		t.Errorf("at the end of its input: %v", err)
	}
}

func TestStatusReportsProblems(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("spillway.toml", "[mcp]\nallow_any_command = true\n")
	bed.Setenv("AGY_BIN_PATH", bed.Path("no-agy"))
	client := toolstest.Serve(bed)
	expect(t, client.Call("agy_status", nil), false, "allow_any_command", "local.enabled is false")
	expect(t, client.Call("local_exec_and_triage", toolstest.Args{"command": "touch x"}), true, "refused:")
}

func TestAWorkspaceRootThatIsMissingIsNamed(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Setenv("AGY_WORKSPACE_ROOT", "sub")
	client := toolstest.Serve(bed)
	expect(t, client.Call("agy_configure_workspace", nil), true, bed.Path("sub"), "does not exist")
	if err := os.Mkdir(bed.Path("sub"), 0o755); err != nil {
		t.Fatal(err)
	}
	expect(t, client.Call("agy_configure_workspace", nil), false, "workspace: "+bed.Path("sub"))
}

const leaseSource = `package lease

// Renew extends a lease and keeps its owner.
func Renew(owner string) string {
	return owner
}

// Drop forgets the owner of a lease.
func Drop(owner string) {
	_ = owner
}

func jitter(n int) int {
	return n * 7 % 5
}
`

const scoutName = "local_file_scout"

func question(query string, paths ...string) toolstest.Args {
	return toolstest.Args{"file_paths": paths, "query": query}
}
