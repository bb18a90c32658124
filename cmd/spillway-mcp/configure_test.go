//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
)

const configureName = "agy_configure_workspace"

func TestSettingsLastApplyAndCanBeRemoved(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("go.mod", "")
	lib := filepath.Dir(bed.Write(filepath.Join(bed.Temp, "lib", "lease.go"), leaseSource))
	bed.Write("tools/jest", "#!/bin/sh\necho \"${#DB_URL} characters\"\n")
	bed.Setenv("AGY_BIN_PATH", bed.Path("no-agy"))
	ask, jest := question("Renew", lib+"/lease.go"), toolstest.Args{"command": "jest"}
	first := toolstest.Serve(bed)
	expect(t, first.Call(scoutName, ask), true, "outside the workspace")
	expect(t, first.Call(configureName, toolstest.Args{
		"add_dirs": []string{lib}, "extra_path_entries": []string{"tools"}, "env_overrides": toolstest.Args{"DB_URL": "hunter2"}, "follow_files": false,
	}), false, "may now read and change "+lib, "go (go.mod;", "variables: DB_URL", "!hunter2", "and 1 added")

	second := toolstest.Serve(bed)
	expect(t, second.Call(scoutName, ask), false, lib+"/lease.go:L")
	expect(t, second.Call(execName, jest), false, "7 characters", "Ran tools/jest")
	expect(t, second.Call("agy_status", nil), false, lib, "DB_URL", "!hunter2")
	expect(t, second.Call(configureName, toolstest.Args{"env_overrides": toolstest.Args{"DB_URL": nil}, "remove_dirs": []string{lib}}),
		false, "!DB_URL", "!"+lib, "PATH entries: tools", "follow_files false")
	expect(t, first.Call(scoutName, ask), true)
	expect(t, first.Call(execName, jest), false, "0 characters")
	expect(t, first.Call(configureName, toolstest.Args{"remove_path_entries": []string{bed.Path("tools")}}), false, "!PATH entries")

	expect(t, first.Call(configureName, toolstest.Args{"add_dirs": []string{lib}}), false, lib)
	bed.Project = filepath.Dir(bed.Write(filepath.Join(bed.Temp, "other", "x"), ""))
	expect(t, toolstest.Serve(bed).Call(scoutName, ask), true, "outside the workspace")
}

func TestOneRefusedArgumentChangesNothing(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	open := filepath.Dir(bed.Write("open/x", ""))
	if err := os.Chmod(open, 0o777); err != nil {
		t.Fatal(err)
	}
	bed.Write("a:b/x", "")
	symlink(t, bed.Write("bin/other", "#!/bin/sh\n"), bed.Path("bin/python"))
	client := toolstest.Serve(bed)
	before := filesUnder(bed.Home, bed.Project)
	for want, bad := range map[string]toolstest.Args{
		"too wide":          {"add_dirs": []string{"~"}},
		"outside":           {"cwd": bed.Home},
		"any user":          {"extra_path_entries": []string{"open"}},
		"parts the entries": {"extra_path_entries": []string{"a:b"}},
		"NODE_OPTIONS":      {"env_overrides": toolstest.Args{"NODE_OPTIONS": "hunter2"}},
		"not a Python":      {"python_interpreter": "bin/python"},
		"may run":           {"vscode_settings": toolstest.Args{"task.allowAutomaticTasks": "on"}},
		"claudeCode":        {"vscode_settings": toolstest.Args{"claudeCode.allowDangerouslySkipPermissions": true}},
		"git.path":          {"vscode_settings": toolstest.Args{"git.path": "other"}},
		"some.linter":       {"vscode_settings": toolstest.Args{"some.linter": "./bin/other"}},
	} {
		args := toolstest.Args{"attach_ide": true, "vscode_settings": toolstest.Args{"editor.tabSize": 2}}
		for key, value := range bad {
			args[key] = value
		}
		expect(t, client.Call(configureName, args), true, want, "!hunter2")
	}
	if after := filesUnder(bed.Home, bed.Project); len(after) != len(before) {
		t.Errorf("the files are now %q", after)
	}
}

func TestEditorSettingsKeepTheirComments(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(".vscode/settings.json", "{\n  // ours\n  \"editor.tabSize\": 8, // wide\n  \"files.eol\": \"auto\",\n}\n")
	bed.Write("py/bin/python3", "#!/bin/sh\necho the stored one\n")
	client := toolstest.Serve(bed)
	change := toolstest.Args{"vscode_settings": toolstest.Args{"editor.tabSize": 2, "files.eol": nil}, "python_interpreter": "py/bin/python3"}
	expect(t, client.Call(configureName, change), false, "updated: .vscode/settings.json")
	expect(t, toolstest.Result{Text: bed.Read(".vscode/settings.json")}, false,
		"// ours\n  \"editor.tabSize\": 2, // wide\n", "!files.eol", `"python.defaultInterpreterPath": "py/bin/python3"`)
	expect(t, client.Call(execName, toolstest.Args{"command": "python -m pytest"}), false, "the stored one")

	bed.Write(".vscode/settings.json", "{ broken")
	expect(t, client.Call(configureName, change), true, "settings.json")
	if got := bed.Read(".vscode/settings.json"); got != "{ broken" {
		t.Errorf("a file that does not parse became %s", got)
	}
}

func TestEditorSettingsObeyDenyRulesAndFollowNoLink(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	const rules = `{"permissions": {"deny": ["Edit(./sub/.vscode/**)"]}}`
	bed.Write("sub/x", "")
	symlink(t, filepath.Dir(bed.Write(".claude/settings.json", rules)), bed.Path(".vscode"))
	client := toolstest.Serve(bed)
	for cwd, want := range map[string]string{".": "symbolic link", "sub": "Edit(./sub/.vscode/**)"} {
		expect(t, client.Call(configureName, toolstest.Args{"cwd": cwd, "vscode_settings": toolstest.Args{"a.b": true}}), true, want)
	}
	if got := bed.Read(".claude/settings.json"); got != rules {
		t.Errorf("Claude Code's settings became %s", got)
	}
}

// recorder installs a program that notes its arguments, as the only one on PATH.
func recorder(bed *testbed.Bed, name string) (calls func() string) {
	log := filepath.Join(bed.Home, "calls")
	bed.Setenv("PATH", filepath.Dir(bed.Write(filepath.Join(bed.Home, "bin", name), "#!/bin/sh\necho \"$*\" >>'"+log+"'\n")))
	return func() string {
		text, _ := os.ReadFile(log)
		return strings.ReplaceAll(string(text), bed.Project, "ROOT")
	}
}

func TestCitedLinesOpenOnlyWhenAttached(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("a.go", "package a\n\nfunc firstOne() {}\nfunc secondOne() {}\n")
	calls := recorder(bed, "code")
	client := toolstest.Serve(bed)
	client.Call(scoutName, question("firstOne", "a.go"))
	expect(t, client.Call(configureName, toolstest.Args{"open_ide_window": true}), false, "attach_ide true")
	agytest.Eventually(t, "a window opens", func() bool { return calls() == "ROOT\n" })
	client.Call(scoutName, question("secondOne", "a.go"))
	agytest.Eventually(t, "the line opens", func() bool { return calls() == "ROOT\n--reuse-window -g ROOT/a.go:4\n" })
}

func TestWhatIsNeverLaunchedAsAnEditor(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		prepare func(*testbed.Bed)
		want    string
	}{
		"agy by name": {func(bed *testbed.Bed) { recorder(bed, "agy"); bed.Setenv("SPILLWAY_IDE_COMMAND", "agy") }, "not an installed editor"},
		"agy behind a link": {func(bed *testbed.Bed) {
			recorder(bed, "agy")
			symlink(t, "agy", filepath.Join(bed.Home, "bin", "antigravity"))
		}, "no editor"},
		"one on the stored PATH": {func(bed *testbed.Bed) { recorder(bed, "other"); bed.Write("tools/code", "#!/bin/sh\n") }, "no editor"},
		"one that is denied": {func(bed *testbed.Bed) {
			recorder(bed, "code")
			bed.Write(".claude/settings.json", `{"permissions": {"deny": ["Bash(code:*)"]}}`)
		}, "Bash(code:*)"},
		"any from a sandbox": {func(bed *testbed.Bed) {
			recorder(bed, "code")
			bed.Write(".claude/settings.json", `{"sandbox": {"enabled": true}}`)
		}, "ide.command"},
	} {
		t.Run(name, func(t *testing.T) {
			bed := testbed.New(t)
			bed.Write("tools/x", "")
			c.prepare(bed)
			client := toolstest.Serve(bed)
			expect(t, client.Call(configureName, toolstest.Args{"extra_path_entries": []string{"tools"}}), false)
			expect(t, client.Call(configureName, toolstest.Args{"open_ide_window": true}), false, c.want, "attach_ide false")
		})
	}
}
