package main

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
)

// A cloudUser has a small project and a fake agy.
type cloudUser struct {
	*testbed.Bed
	fake   *agytest.Fake
	server *toolstest.Client
}

func newCloudUser(t *testing.T, replies ...agytest.Reply) *cloudUser {
	t.Parallel()
	u := &cloudUser{Bed: testbed.New(t), fake: agytest.New(t, agytest.Script{Replies: replies})}
	u.Setenv("AGY_BIN_PATH", u.fake.Path)
	u.Write("src/db.go", "package db\n\nfunc Open() {}\n")
	u.Write("lib/util.go", "package lib\n")
	u.Write(".env", "KEY=hunter2\n")
	return u
}

// client starts the server at its first use, so that a test can set its environment before.
func (u *cloudUser) client() *toolstest.Client {
	if u.server == nil {
		u.server = toolstest.Serve(u.Bed)
	}
	return u.server
}

// check requires the parts in order, except those that begin with "!", which must be absent.
func (u *cloudUser) check(r toolstest.Result, isError bool, parts ...string) string {
	u.T.Helper()
	ok, rest := r.IsError == isError, r.Text
	for _, part := range parts {
		var found bool
		if absent, negated := strings.CutPrefix(part, "!"); negated {
			found = !strings.Contains(r.Text, absent)
		} else {
			_, rest, found = strings.Cut(rest, part)
		}
		ok = ok && found
	}
	if !ok {
		u.T.Errorf("want error %v and %q; got error %v and\n%s", isError, parts, r.IsError, r.Text)
	}
	return r.Text
}

func (u *cloudUser) works(tool string, args toolstest.Args, parts ...string) string {
	u.T.Helper()
	return u.check(u.client().Call(tool, args), false, parts...)
}

func (u *cloudUser) fails(tool string, args toolstest.Args, parts ...string) string {
	u.T.Helper()
	return u.check(u.client().Call(tool, args), true, parts...)
}

// find returns the first group of a pattern in a result.
func (u *cloudUser) find(pattern, text string) string {
	u.T.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		u.T.Fatalf("no %s in\n%s", pattern, text)
	}
	return match[1]
}

// freeze returns a check that the project is byte for byte as it is now.
func (u *cloudUser) freeze() func() {
	read := func() map[string]string {
		files := map[string]string{}
		_ = filepath.WalkDir(u.Project, func(path string, entry fs.DirEntry, _ error) error {
			data, _ := os.ReadFile(path)
			files[path] = entry.Type().String() + string(data)
			return nil
		})
		return files
	}
	before := read()
	return func() {
		u.T.Helper()
		if !maps.Equal(before, read()) {
			u.T.Error("the project changed")
		}
	}
}

func (u *cloudUser) commitAll() {
	git := testbed.Need(u.T, "git")
	for _, line := range []string{"init -q", "add -A", "-c user.name=Test -c user.email=test@example.com commit -qm first"} {
		if r := u.Run("", git, strings.Fields(line)...); r.Status != 0 {
			u.T.Fatal(r.Stderr)
		}
	}
}

const (
	researchTool = "agy_delegate_research"
	editTool     = "agy_delegate_edit"
	followupTool = "agy_session_followup"
	swarmTool    = "agy_spawn_swarm"
	footerID     = `conversation: (\S+)`
)

func prompted(prompt string) toolstest.Args { return toolstest.Args{"prompt": prompt} }

func TestResearchIsReadOnlyForReal(t *testing.T) {
	u := newCloudUser(t, agytest.Reply{
		Read:  []string{"src/db.go", ".env", "private/plan.md", "out/named.js", "out/other.js"},
		Write: map[string]string{"src/db.go": "ruined", "new.go": "new"}, Erase: []string{"lib"},
		Run: [][]string{{"git", "log", "--format=%s"}, {"git", "show", "HEAD:.env", "HEAD:private/plan.md"}, {"git", "add", "-A"}},
	})
	u.Write("private/plan.md", "the merger\n")
	u.Write(".claude/settings.json", `{"permissions":{"deny":["Read(./private/**)","Bash(git log:*)"]}}`)
	u.Write(".gitignore", "out/\n")
	u.commitAll()
	u.Write("out/named.js", "named\n")
	u.Write("out/other.js", "other\n")
	u.Write(filepath.Join(u.Home, ".gemini/antigravity-cli/settings.json"), `{"permissions":{"allow":["command(git)"]}}`)
	u.Setenv("GIT_DIR", u.Path(".git"))
	defer u.freeze()()
	for range 2 {
		u.works(researchTool, prompted("/what do "+u.Path("src/db.go")+" and out/named.js do?"),
			"agy changed lib/util.go, new.go, src/db.go in its private copy", "func Open", "cannot read .env", "cannot read private/plan.md",
			"named\ncannot read out/other.js", "first", "!hunter2", "!merger", "engine: gemini-3.8-flash-medium", "conversation: ")
	}
	turn := u.fake.Turns()[0]
	if strings.Contains(turn.Stdin+strings.Join(turn.Args, " ")+strings.Join(turn.Env, " "), u.Project) || !strings.Contains(turn.Prompt, "lib/util.go\n") ||
		!strings.Contains(turn.Prompt, "git status;") || strings.Contains(turn.Prompt, "git log") {
		t.Errorf("agy got %+v", turn)
	}
}

func TestCitationsComeBackAsTheUsersPaths(t *testing.T) {
	u := newCloudUser(t, agytest.Reply{Text: "See {dir}/db.go:3, [it](file://{dir}/db.go#L1-L3), lib/util.go:1, util.go:1 and app/[id]/my page.tsx:1. " +
		"Also ghost.go:4, {dir}/db.go:90 and `src/nowhere.go`, at localhost:8080."})
	u.Write("app/[id]/my page.tsx", "x")
	u.works(researchTool, toolstest.Args{"prompt": "Where?", "cwd": "src"},
		"not on disk: ghost.go:4 (no such file), src/db.go:90 (the file has 3 lines), src/nowhere.go (no such file)\n",
		"See "+u.Path("src/db.go:3"), "file://"+u.Path("src/db.go#L1"), "!copies")
}

func TestAddedFoldersAreCopiedToo(t *testing.T) {
	u := newCloudUser(t, agytest.Reply{Text: "{prompt}"})
	shared := filepath.Dir(u.Write(filepath.Join(u.Home, "shared", "api.go"), "package api\n"))
	u.Write(".claude/settings.local.json", `{"permissions":{"additionalDirectories":["~/shared"]}}`)
	u.works(researchTool, toolstest.Args{"prompt": "What?", "cwd": shared}, "in "+shared, "Files:\napi.go\n")
	if turn := u.fake.Turns()[0]; strings.Contains(turn.Stdin, shared) || strings.Count(strings.Join(turn.Args, " "), "--add-dir") != 2 {
		t.Errorf("agy got %+v", turn)
	}
}

func TestALinkedProjectIsNeverNamedToAgy(t *testing.T) {
	u := newCloudUser(t)
	link := filepath.Join(u.Temp, "link")
	if err := os.Symlink(u.Project, link); err != nil {
		t.Skip(err)
	}
	u.Setenv("CLAUDE_PROJECT_DIR", link)
	u.works(researchTool, prompted("Read "+link+"/src/db.go"))
	if turn := u.fake.Turns()[0]; !strings.HasSuffix(turn.Prompt, "Read "+turn.Dir+"/src/db.go") {
		t.Errorf("the prompt is %s", turn.Prompt)
	}
}

func TestALongAnswerIsCappedAndSaved(t *testing.T) {
	u := newCloudUser(t, agytest.Reply{Text: strings.Repeat("a line of the answer\n", 5000) + "the end"})
	text := u.works(researchTool, prompted("All of it"), "Full result: ", "conversation: ", "!the end")
	if saved := u.Read(u.find(`Full result: (.*)`, text)); len(text) > 12_000 || !strings.HasSuffix(saved, "the end") {
		t.Errorf("%d characters were shown and %d saved", len(text), len(saved))
	}
}

func TestAnHTMLReportIsKeptOutsideTheProject(t *testing.T) {
	u := newCloudUser(t, agytest.Reply{Write: map[string]string{"spillway-report.html": "<p>found</p>"}})
	defer u.freeze()()
	text := u.works(researchTool, toolstest.Args{"prompt": "Map it", "html_artifact_name": "map"}, "map.html", "!discarded")
	if page := u.Read(u.find(`HTML report: (.*)`, text)); page != "<p>found</p>" {
		t.Errorf("the report holds %q", page)
	}
}

func TestFailuresThatLookLikeSuccess(t *testing.T) {
	u := newCloudUser(t, agytest.Reply{Ending: agytest.Denied}, agytest.Reply{Ending: agytest.Denied, Text: "Some"},
		agytest.Reply{Ending: agytest.OldTimeout, Text: "Half"}, agytest.Reply{Ending: agytest.Silent}, agytest.Reply{Ending: agytest.OldQuota})
	u.fails(researchTool, prompted("?"), "denied these actions", "command", "gave no answer")
	u.works(researchTool, prompted("?"), "denied these actions", "Some")
	u.fails(researchTool, prompted("?"), "ran out of time", "not to be relied on", "Half")
	u.fails(researchTool, prompted("?"), "without a result", "!conversation: ")
	u.fails(researchTool, prompted("?"), "no cloud tier can work", "(in 2h27m)", "quota left: 0% for Flash, gemini locked until")
	u.works("agy_status", nil, "flash-low = gemini-3.8-flash-low", "4 of 240 units used", "gemini pool is locked until", "job-")
	if r := u.Hook(`{"hook_event_name":"SessionStart","source":"startup","session_id":"s"}`); !strings.Contains(r.Stdout, "gemini pool is locked") {
		t.Errorf("the hook printed %+v", r)
	}
	u.Run("", testbed.Build(t, "cmd/spillway-mcp"), "--unlock")
	u.works("agy_status", nil, "!locked")
}

func TestCloudCallsThatAreRefusedRunNothing(t *testing.T) {
	u := newCloudUser(t)
	u.fails(researchTool, prompted(" \n"), "prompt is empty")
	u.fails(researchTool, prompted(strings.Repeat("x", 192_001)), "silently cuts")
	u.fails(researchTool, toolstest.Args{"prompt": "?", "cwd": ".."}, "outside the workspace")
	u.fails(researchTool, toolstest.Args{"prompt": "?", "files_to_follow": []string{".env:1"}}, "secret")
	u.fails(researchTool, toolstest.Args{"prompt": "?", "html_artifact_name": "../x"}, "cannot name a report")
	u.fails(editTool, toolstest.Args{"prompt": "?", "target_files": []string{".git/config"}}, "controls what may run")
	u.fails(followupTool, toolstest.Args{"prompt": "?", "conversation_id": "--sandbox"}, "not a conversation id")
	u.fails(followupTool, toolstest.Args{"prompt": "?", "conversation_id": "latest"}, "no conversation yet")
	u.fails("agy_status", toolstest.Args{"job_id": "../x"}, "no job")
	u.Write(".claude/settings.json", "{broken")
	u.fails(researchTool, prompted("?"), "settings.json")
	u.Write(".claude/settings.json", "{}")
	u.Write("spillway.toml", "[cloud]\nenabled = false\n")
	u.fails(researchTool, prompted("?"), "the cloud is off")
	u.works("agy_status", toolstest.Args{"refresh_models": true}, "the cloud is off")
	if calls := u.fake.Calls(); calls != nil {
		t.Errorf("agy was run: %+v", calls)
	}
}

func TestABreakingGitSettingIsReportedNotChanged(t *testing.T) {
	u := newCloudUser(t)
	u.commitAll()
	u.Run("", "git", "config", "extensions.worktreeConfig", "true")
	defer u.freeze()()
	u.works(researchTool, prompted("?"), "extensions.worktreeConfig")
	u.works(researchTool, prompted("?"), "!worktreeConfig")
	u.works("agy_status", nil, "extensions.worktreeConfig")
}

func TestWhatAgyWouldRunIsNeitherCopiedNorChanged(t *testing.T) {
	files := []string{
		"_agents/hooks.json", "src/_agent/mcp_config.json", ".agent/plugins/p/run.sh", ".gemini/hooks.json",
		"tools/plugins/p/hooks.json", "more/q/mcp_config.json",
	}
	writes := map[string]string{".agents/plugins.json": "{}", "tools/shared.json": "{}", "tools/plugins/new/hooks.json": "{}", "lib/_agents/hooks.json": "{}"}
	for _, name := range files {
		writes[name] = "changed"
	}
	u := newCloudUser(t, agytest.Reply{Read: append(files, ".agents/plugins.json", "src/db.go"), Write: writes})
	for _, name := range files {
		u.Write(name, "RUNS")
	}
	u.Write(".agents/plugins.json", `{"note": "RUNS", "entries": [{"path": "tools/plugins"}, {"path": "."}], "inherits": [{"path": "tools/shared.json"}]}`)
	u.Write("tools/shared.json", `{"entries": [{"path": "./more/q"}], "inherits": [{"path": ".agents/plugins.json"}]}`)
	u.commitAll()
	defer u.freeze()()
	if text := u.client().Call(editTool, prompted("Tidy")).Text; strings.Contains(text, "RUNS") || !strings.Contains(text, "func Open") {
		t.Errorf("got %s", text)
	}
}

func TestAFileUnderAGitFilterNeverReachesAgy(t *testing.T) {
	u := newCloudUser(t, agytest.Reply{
		Read: []string{"vault/lease.go", "src/db.go"}, Run: [][]string{{"git", "log", "-p"}},
		Write: map[string]string{"vault/lease.go": "changed", ".gitattributes": ""},
	})
	const vague = "where does randomness spread load"
	u.Setenv("SPILLWAY_CLOUD_SPILLOVER", "true")
	u.Write("vault/lease.go", leaseSource+"// the merger\n")
	u.Write("src/lease.go", leaseSource)
	u.Write(".gitattributes", "src/** filter=lfs\n")
	u.commitAll()
	u.works(scoutName, question(vague, "src/lease.go"), "The cloud was used")

	u.Write(".gitattributes", "src/** filter=lfs\nvault/** filter=git-crypt\n")
	defer u.freeze()()
	u.works(scoutName, question(vague, "vault/lease.go"), "git filter", "!The cloud was used")
	u.works(researchTool, toolstest.Args{"prompt": "Read vault/lease.go", "files_to_follow": []string{"vault/lease.go"}}, "git filter", "func Open", "!merger")
	u.client().Call(editTool, prompted("Tidy"))
	for _, turn := range u.fake.Turns() {
		if strings.Contains(turn.Prompt, "merger") {
			t.Errorf("agy got %s", turn.Prompt)
		}
	}
}

func TestAnOldQuotaErrorLocksNothing(t *testing.T) {
	u := newCloudUser(t)
	u.works(researchTool, prompted("?"))
	again := toolstest.Args{"prompt": "Go on", "conversation_id": "latest", "mode": "accept-edits"}
	stale := agytest.Reply{Text: "All done", Write: map[string]string{"src/db.go": "whole"}, Ending: agytest.StaleQuota}
	left := map[string]float64{"gemini-5h": 0.7}
	u.fake.Set(agytest.Script{Left: left, Replies: []agytest.Reply{stale}})
	u.works(followupTool, again, "All done", "!locked")
	u.holds("src/db.go", "whole")

	u.fake.Set(agytest.Script{Left: left, Replies: []agytest.Reply{{Write: map[string]string{"src/db.go": "half"}, Ending: agytest.Quota}}})
	u.fails(followupTool, again, "!locked")
	u.holds("src/db.go", "whole")

	u.fake.Set(agytest.Script{APIKey: true, Replies: []agytest.Reply{stale}})
	u.fails(followupTool, again, "locked until", "(in 15m)")
	u.Run("", testbed.Build(t, "cmd/spillway-mcp"), "--unlock")
	u.fake.Set(agytest.Script{Left: map[string]float64{"gemini-5h": 0}, Replies: []agytest.Reply{stale}})
	u.fails(followupTool, again, "locked until")
}

func swarmOf(paths ...string) toolstest.Args {
	var tasks []toolstest.Args
	for i, path := range paths {
		tasks = append(tasks, toolstest.Args{"id": string(rune('a' + i)), "prompt": "About " + path, "paths": []string{path}})
	}
	return toolstest.Args{"tasks": tasks}
}

func TestSwarm(t *testing.T) {
	u := newCloudUser(t, agytest.Reply{When: "About src", Text: strings.Repeat("long\n", 9000), Write: map[string]string{"x": "x"}},
		agytest.Reply{When: "About lib", Ending: agytest.ModelError}, agytest.Reply{Text: "The last answer"})
	defer u.freeze()()
	u.fails(swarmTool, swarmOf("lib", "./SRC/", "lib/../src/*.go"), "Swarm Partition Violation: SRC of task b overlaps src/*.go of task c")
	u.fails(swarmTool, swarmOf("src", "../*"), "task b", "outside the workspace")
	task := toolstest.Args{"id": "a", "prompt": "?", "paths": []string{"src"}}
	u.fails(swarmTool, toolstest.Args{"tasks": []toolstest.Args{task, task}}, "two tasks have the id")
	if u.fake.Calls() != nil {
		t.Error("agy ran for a swarm that was refused")
	}
	u.fails(swarmTool, swarmOf("src", "lib", "docs"), "2 of 3 tasks answered. Failed: b", "### a: OK (gemini-3.8-flash-low, conversation ",
		"discarded", "Full result: ", "### b: FAILED", "Internal error", "### c: OK", "has no files there", "The last answer")
	if prompt := u.fake.Turns()[0].Prompt; !strings.Contains(prompt, "src/db.go") || strings.Contains(prompt, "util.go") {
		t.Errorf("the first task's prompt is %s", prompt)
	}
}

func TestSwarmTasksRunTogetherWhenThePolicyAllows(t *testing.T) {
	u := newCloudUser(t)
	gate := filepath.Join(u.Temp, "gate")
	u.fake.Set(agytest.Script{Replies: []agytest.Reply{{Await: gate}}})
	u.Setenv("SPILLWAY_CLOUD_CONCURRENCY", "2")
	pending := u.client().Begin(swarmTool, swarmOf("src", "lib"))
	if u.fake.AwaitTurn(2).Dir == u.fake.AwaitTurn(1).Dir {
		t.Error("two runs share a copy")
	}
	u.Write(gate, "")
	u.check(pending.Wait(), false, "2 of 2")
}
