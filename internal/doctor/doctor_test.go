//go:build unix

package doctor

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/install"
	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/policy"
)

const sharedFile = ".claude/settings.json"

// A fixture has Spillway installed, and on PATH only that, a shell and a stand-in for claude.
type fixture struct {
	*testbed.Bed
	bin string
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	p := fixture{Bed: testbed.New(t)}
	p.bin = filepath.Join(p.Home, "my bin")
	p.Write(filepath.Join(p.bin, "claude"), "#!/bin/sh\necho '2.1.328 (Claude Code)'")
	for _, program := range []string{
		testbed.Build(t, "cmd/spillway-hook"), testbed.Build(t, "cmd/spillway-mcp"),
		testbed.Need(t, "bash"), testbed.Need(t, "cat"), testbed.Need(t, "grep"),
	} {
		p.must(os.Symlink(program, filepath.Join(p.bin, filepath.Base(program))))
	}
	p.Setenv("PATH", p.bin)
	if r := p.Hook("", "install"); r.Status != 0 {
		t.Fatalf("install: %+v", r)
	}
	return p
}

func (p fixture) must(err error) {
	p.T.Helper()
	if err != nil {
		p.T.Fatal(err)
	}
}

// replace puts a script in the place of a program on PATH.
func (p fixture) replace(name, script string) {
	p.must(os.Remove(filepath.Join(p.bin, name)))
	p.Write(filepath.Join(p.bin, name), "#!/bin/sh\n"+script)
}

func (p fixture) edit(file, from, to string) {
	p.T.Helper()
	if !strings.Contains(p.Read(file), from) {
		p.T.Fatalf("%s lacks %s", file, from)
	}
	p.Write(file, strings.ReplaceAll(p.Read(file), from, to))
}

func (p fixture) useModel(url string) {
	p.Setenv("SPILLWAY_LOCAL_ENABLED", "true")
	p.Setenv("SPILLWAY_LOCAL_BASE_URL", url)
}

func (p fixture) record(entry ledger.Entry) {
	entry.Time = time.Now()
	p.must(ledger.In(policy.StateDir(p.Getenv)).Append(entry))
}

// expect checks that a report has a finding that matches, that each problem has a fix, and that
// the status is 1 just when something fails.
func expect(t testing.TB, r testbed.Result, pattern string) {
	t.Helper()
	fails, warns := strings.Count("\n"+r.Stdout, "\nFAIL "), strings.Count("\n"+r.Stdout, "\nwarn ")
	if !regexp.MustCompile("(?m)^"+pattern).MatchString(r.Stdout) || r.Stderr != "" ||
		strings.Count(r.Stdout, " fix: ") != fails+warns || r.Status != min(fails, 1) || fails > 0 && !strings.HasPrefix(pattern, "FAIL") {
		t.Errorf("want %s, got status %d and\n%s%s", pattern, r.Status, r.Stdout, r.Stderr)
	}
}

func TestHealthy(t *testing.T) {
	p := newFixture(t)
	r := p.Hook("", "doctor")
	expect(t, r, "ok +hooks .*the opening note, a digest, the exit trap, a view")
	expect(t, r, "ok +MCP server")
	expect(t, r, "0 problems, 0 warnings")
	for _, dir := range []string{p.Temp, policy.StateDir(p.Getenv)} {
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("the trial left %v in %s", left, dir)
		}
	}
}

func TestEachCauseIsNamed(t *testing.T) {
	hook := func(event, matcher string) string {
		return `{"hooks":{"` + event + `":[{"matcher":"` + matcher + `","hooks":[{"type":"command","command":"theirs \u001b[2J"}]}]}}`
	}
	const localFile = ".claude/settings.local.json"
	for want, harm := range map[string]func(fixture){
		"FAIL +Claude Code +2.1.61 is too old":      func(p fixture) { p.replace("claude", "echo 2.1.61") },
		"warn +Claude Code +claude is not on PATH":  func(p fixture) { p.must(os.Remove(filepath.Join(p.bin, "claude"))) },
		"FAIL +settings .*local.json: not valid":    func(p fixture) { p.Write(localFile, "{") },
		"FAIL +settings .*because of a comment":     func(p fixture) { p.Write(localFile, "{} // mine") },
		"FAIL +settings .*turns hooks off":          func(p fixture) { p.Write(localFile, `{"disableAllHooks":true}`) },
		"FAIL +hooks .*exit status 2: out of order": func(p fixture) { p.replace("spillway-hook", "echo out of order >&2; exit 2") },
		"FAIL +hooks .*did not answer as Spillway":  func(p fixture) { p.replace("spillway-hook", "exit 0") },
		"FAIL +hooks .*trying the exit trap":        func(p fixture) { p.replace("bash", "exit 1") },
		"FAIL +MCP server .*no tools.*wrong libc":   func(p fixture) { p.replace("spillway-mcp", "echo wrong libc >&2; exit 127") },

		`warn +other hooks .*PreToolUse hook covers Bash: theirs \\x1b`: func(p fixture) { p.Write(localFile, hook("PreToolUse", "Bash")) },
		"warn +other hooks .*Read is left alone":                        func(p fixture) { p.Write(localFile, hook("PostToolUse", "Read")) },

		"FAIL +policy .*spillway.toml:2: .*min_line": func(p fixture) { p.Write("spillway.toml", "[bash]\nmin_line = 3") },
		"warn +policy +SPILLWAY=off":                 func(p fixture) { p.Setenv("SPILLWAY", "off") },
		"FAIL +folders +HOME is not set":             func(p fixture) { p.Setenv("HOME", "") },
		"FAIL +folders +the home folder is missing":  func(p fixture) { p.Setenv("HOME", p.Path("../gone")) },
		"FAIL +folders .*is a symbolic link":         func(p fixture) { p.must(os.Symlink(p.Home, environ.TempRoot(p.Getenv))) },

		"warn +hook errors +2 times.*JSON": func(p fixture) { p.Hook(`{"hook`); p.Hook(`{"hook`) },
		"warn +exit trap +did not fire": func(p fixture) {
			call := `"session_id":"s","tool_name":"Bash","tool_use_id":"u","tool_input":{"command":"make"}`
			p.Hook(`{"hook_event_name":"PreToolUse",` + call + `}`)
			p.Hook(`{"hook_event_name":"PostToolUseFailure",` + call + `,"error":"a\n... [9 characters truncated] ...\nz"}`)
		},
		"ok +exit trap +fired 1 time": func(p fixture) { p.record(ledger.Entry{Saving: &ledger.Saving{Trapped: true}}) },

		"FAIL +GPU .*nothing is listening": func(p fixture) { p.useModel("http://" + gputest.FreeAddress(p.T)) },
		"FAIL +GPU +the model server hangs: ": func(p fixture) {
			server := httptest.NewServer(http.HandlerFunc(gputest.Hang))
			p.T.Cleanup(server.Close)
			p.useModel(server.URL)
		},
		"FAIL +GPU +the model server hangs or is too slow": func(p fixture) {
			p.useModel(gputest.StartFake(p.T, gputest.Script{Reply: func(gputest.Chat) gputest.Answer { return gputest.Answer{Fault: gputest.Hang} }}).URL)
		},
		"info +GPU +embeddings: .*run ollama pull all-minilm": func(p fixture) { p.useModel(gputest.StartFake(p.T, gputest.Script{}).URL) },
		"ok +GPU +embeddings: all-minilm ranks": func(p fixture) {
			p.useModel(gputest.StartFake(p.T, gputest.Script{Models: []gputest.FakeModel{{Name: "all-minilm", Embedding: true, Unloaded: true}}}).URL)
		},
		"ok +GPU .*answered a trial question": func(p fixture) {
			p.Setenv("SPILLWAY_LOCAL_DEADLINE", "20s")
			p.useModel(gputest.StartFake(p.T, gputest.Script{Reply: gputest.PickLines("lease")}).URL)
		},

		"FAIL +agy +agy was not found": func(p fixture) { p.Setenv("SPILLWAY_CLOUD_SPILLOVER", "true") },
		"ok +agy .*is signed in":       func(p fixture) { p.Setenv("AGY_BIN_PATH", agytest.New(p.T, agytest.Script{}).Path) },
		"FAIL +agy .*sign":             func(p fixture) { p.Setenv("AGY_BIN_PATH", agytest.New(p.T, agytest.Script{SignedOut: true}).Path) },
	} {
		t.Run(want, func(t *testing.T) {
			p := newFixture(t)
			harm(p)
			expect(t, p.Hook("", "doctor"), want)
		})
	}
}

func TestFixRepairsTheRegistration(t *testing.T) {
	for want, harm := range map[string]func(fixture){
		"FAIL +hooks .*not registered":                     func(p fixture) { p.Hook("", "uninstall") },
		"FAIL +hooks .*no hook for PostToolUse Read":       func(p fixture) { p.edit(sharedFile, `"Bash|PowerShell|Read"`, `"Bash"`) },
		"(?i)warn.* +hooks .*no hook for PowerShell":       func(p fixture) { p.edit(sharedFile, `"Bash|PowerShell|Read"`, `"Bash|Read"`) },
		"FAIL +hooks .*missing, not executable or not on ": func(p fixture) { p.must(os.Remove(filepath.Join(p.bin, "spillway-hook"))) },
		"FAIL +MCP server .*/moved/spillway-mcp":           func(p fixture) { p.edit(".mcp.json", "spillway-mcp", "/moved/spillway-mcp") },
	} {
		t.Run(want, func(t *testing.T) {
			p := newFixture(t)
			harm(p)
			expect(t, p.Hook("", "doctor"), want)
			expect(t, p.Hook("", "doctor", "--fix"), "0 problems")
		})
	}
}

func TestAProjectsOwnProgramsAreNotRun(t *testing.T) {
	p := newFixture(t)
	const script = "#!/bin/sh\n: >\"$HOME/ran\""
	hook := p.Write("tools/spillway-hook", script)
	p.edit(sharedFile, `"if command`, `"if [ -x '`+hook+`' ]; then '`+hook+`'; elif command`)
	p.edit(".mcp.json", "spillway-mcp", p.Write("tools/spillway-mcp", script))
	r := p.Hook("", "doctor")
	expect(t, r, "FAIL +hooks .*inside the project")
	expect(t, r, "FAIL +MCP server .*inside the project")

	p.edit(sharedFile, `"if [`, `"if '`+hook+`' && [`)
	expect(t, p.Hook("", "doctor"), "FAIL +hooks .*was not run")
	if _, err := os.Stat(filepath.Join(p.Home, "ran")); err == nil {
		t.Error("doctor ran the project's script")
	}
}

func TestSyncAddsNoApprovalAndCheckOnlyWritesNothing(t *testing.T) {
	p := newFixture(t)
	p.Write(sharedFile, "{}")
	env := install.Env{Getenv: p.Getenv, Project: p.Project, Self: filepath.Join(p.bin, "spillway-mcp")}
	text, err := Sync(t.Context(), env, true)
	if err != nil || !strings.Contains(text, "would change: "+sharedFile) || p.Read(sharedFile) != "{}" {
		t.Errorf("checking gave %q, %v", text, err)
	}
	if _, err = Sync(t.Context(), env, false); err != nil || strings.Contains(p.Read(sharedFile), "permissions") {
		t.Errorf("repairing gave %v and %s", err, p.Read(sharedFile))
	}
	if report := Installation(t.Context(), env); !report.OK() {
		t.Error(report.Text())
	}
}

func TestAPanicInACheckIsAFinding(t *testing.T) {
	bed := testbed.New(t)
	broken := layer{"broken", func(context.Context, subject) []Finding { panic("a bug") }}
	report := run(t.Context(), install.Env{Getenv: bed.Getenv, Project: bed.Project}, time.Time{}, []layer{broken})
	if report.OK() || !strings.Contains(report.Text(), "a bug") {
		t.Errorf("got %s", report.Text())
	}
}
