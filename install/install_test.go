package install

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/policy"
)

const (
	sharedFile = ".claude/settings.json"
	localFile  = ".claude/settings.local.json"
	userFile   = "../home/.claude/settings.json"
	agyFile    = "../home/.gemini/antigravity-cli/settings.json"
	policyFile = "../home/.config/spillway/spillway.toml"
)

// A user has both programs on PATH. Planning never runs them, so they are empty scripts.
type user struct {
	*testbed.Bed
	bin string
}

func newUser(t testing.TB) user {
	u := user{Bed: testbed.New(t)}
	u.bin = u.Path("../bin")
	u.Write(u.program(hookProgram), "#!/bin/sh\n")
	u.Write(u.program(serverProgram), "#!/bin/sh\n")
	u.Setenv("PATH", u.bin)
	return u
}

func (u user) program(name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(u.bin, name)
}

func (u user) env() Env {
	return Env{Getenv: u.Getenv, Project: u.Project, Self: u.program(hookProgram)}
}

func (u user) run(planner func(Env, Options) (*Plan, error), o Options) *Plan {
	u.T.Helper()
	plan, err := planner(u.env(), o)
	if err == nil {
		err = plan.Apply(io.Discard)
	}
	if err != nil {
		u.T.Fatal(err)
	}
	return plan
}

func (u user) get(file, path string) gjson.Result {
	data, _ := os.ReadFile(u.Path(file))
	return gjson.GetBytes(data, path)
}

func (u user) want(file, path, want string) {
	u.T.Helper()
	if got := u.get(file, path+"|@ugly").Raw; got != want {
		u.T.Errorf("%s: %s = %s, want %s", file, path, got, want)
	}
}

// files maps each file of the home and the project, but for Spillway's own state, to its content.
func (u user) files() map[string]string {
	all := map[string]string{}
	err := filepath.WalkDir(filepath.Dir(u.Home), func(path string, entry fs.DirEntry, err error) error {
		if path == u.bin || path == policy.StateDir(u.Getenv) {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			all[path] = u.Read(path)
		}
		return err
	})
	if err != nil {
		u.T.Fatal(err)
	}
	return all
}

func (u user) wantFiles(want map[string]string) {
	u.T.Helper()
	if got := u.files(); !maps.Equal(got, want) {
		u.T.Errorf("files are\n%v\nwant\n%v", got, want)
	}
}

// covered lists the tools, of those that matter, for which Spillway hears of an event.
func (u user) covered(event string) string {
	tools := []string{"Bash", "Read", "Write", "TodoWrite", "Edit", "mcp__spillway__agy_status", "mcp__mine__agy_status"}
	hooks := settings.Load(u.Getenv, u.Project).Hooks
	return strings.Join(slices.DeleteFunc(tools, func(tool string) bool {
		return !slices.ContainsFunc(hooks, func(h settings.Hook) bool { return h.IsOurs() && h.Event == event && h.Covers(tool) })
	}), " ")
}

func wantNote(t *testing.T, plan *Plan, text string) {
	t.Helper()
	if notes := strings.Join(plan.Notes, "\n"); !strings.Contains(notes, text) {
		t.Errorf("no note says %q:\n%s", text, notes)
	}
}

func TestProjectScope(t *testing.T) {
	u := newUser(t)
	u.run(Install, Options{})
	for event, want := range map[string]string{
		preToolUse: "Bash Read Write mcp__spillway__agy_status", postToolUse: "Bash Read", postFailure: "Bash Read",
	} {
		if got := u.covered(event); got != want {
			t.Errorf("%s covers %q, want %q", event, got, want)
		}
	}
	u.want(sharedFile, "hooks.SessionStart.#", "2")
	u.want(sharedFile, "@keys", `["permissions","hooks"]`)
	u.want(sharedFile, "permissions", `{"allow":["mcp__spillway__agy_status","mcp__spillway__local_file_scout"]}`)
	u.want(".mcp.json", "mcpServers", `{"spillway":{"type":"stdio","command":"spillway-mcp","timeout":600000}}`)
	if files := u.files(); len(files) != 2 || strings.Contains(u.Read(sharedFile), filepath.ToSlash(u.bin)) {
		t.Errorf("wrote more than the shared files, or a path of this machine: %v", files)
	}
}

func TestPrivateScopesLeaveSharedFilesAlone(t *testing.T) {
	u := newUser(t)
	u.Setenv("CLAUDE_CONFIG_DIR", u.Path("../config"))
	u.run(Install, Options{Scope: settings.User})
	u.run(Install, Options{Scope: settings.Local})
	want := []string{u.Path(localFile), u.Path("../config/.claude.json"), u.Path("../config/settings.json")}
	if got := slices.Sorted(maps.Keys(u.files())); !slices.Equal(got, want) {
		t.Errorf("wrote %q, want %q", got, want)
	}
	command := jsonfile.Quote(u.program(serverProgram))
	u.want("../config/.claude.json", "mcpServers.spillway.command", command)
	u.want("../config/.claude.json", "projects."+gjson.Escape(filepath.ToSlash(u.Project))+".mcpServers.spillway.command", command)
	wantNote(t, u.run(Uninstall, Options{Scope: settings.User}), "uninstall --scope local")
	u.want(localFile, "permissions.allow.#", "2")
}

func TestAnExtraJoinsThePresentRegistration(t *testing.T) {
	u := newUser(t)
	u.Write(userFile, maskingHook)
	u.run(Install, Options{Scope: settings.User})
	u.run(Install, Options{AllowOverlap: true})
	u.want(userFile, "hooks.PostToolUse.#.matcher", `["Bash","Bash|PowerShell|Read"]`)
	u.want(sharedFile, "hooks", "")
}

func TestOffPathIsExplained(t *testing.T) {
	u := newUser(t)
	u.Setenv("PATH", "")
	wantNote(t, u.run(Install, Options{}), "not on PATH")
	u.want(".mcp.json", "mcpServers.spillway.command", jsonfile.Quote(u.program(serverProgram)))

	u.Setenv("PATH", u.bin)
	u.run(Install, Options{})
	if strings.Contains(u.Read(sharedFile)+u.Read(".mcp.json"), "/bin/") {
		t.Error("installing again from PATH kept the machine's path")
	}
	u.want(sharedFile, "hooks.PreToolUse.#", "1")
}

func TestForeignHookInOurGroupSurvives(t *testing.T) {
	u := newUser(t)
	u.Write(sharedFile, `{"x":1,"hooks":{"PreToolUse":[{"matcher":"Bash","y":2,"hooks":[`+
		`{"type":"command","command":"/old/spillway-hook"},{"type":"command","command":"guard && spillway-hook"}]}]}}`)
	u.run(Install, Options{})
	u.run(Install, Options{})
	u.want(sharedFile, "hooks.PreToolUse.#.hooks.#", "[1,1]")
	u.run(Uninstall, Options{})
	u.want(sharedFile, "@this", `{"x":1,"hooks":{"PreToolUse":[{"matcher":"Bash","y":2,"hooks":[{"type":"command","command":"guard && spillway-hook"}]}]}}`)
}

func TestModeAndSymlinkSurvive(t *testing.T) {
	u := newUser(t)
	target := u.Write("../dotfiles/mcp.json", "{}\n")
	if err := os.Symlink(target, u.Path(".mcp.json")); err != nil || runtime.GOOS == "windows" {
		t.Skip("no symlinks or modes here")
	}
	if err := os.Chmod(target, 0o640); err != nil {
		t.Fatal(err)
	}
	u.run(Install, Options{})
	u.want(target, "mcpServers.@keys", `["spillway"]`)
	u.run(Uninstall, Options{})
	link, _ := os.Readlink(u.Path(".mcp.json"))
	if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o640 || link != target || u.Read(target) != "{}\n" {
		t.Errorf("link %q, target %v, %v", link, info, err)
	}
}

func TestUnusableFilesStopThePlan(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{sharedFile, `{"a":1,`, "not valid JSON: line 1"},
		{sharedFile, "{\n// ours\n}", "settings.json:2: Claude Code ignores this whole file because of a comment"},
		{sharedFile, `{"a":[1,]}`, "trailing comma"},
		{sharedFile, `{"hooks":[]}`, `"hooks" is not an object`},
		{sharedFile, `{"hooks":{"PreToolUse":{}}}`, `"hooks.PreToolUse" is not an array`},
		{".mcp.json", "<<<<<<< HEAD", ".mcp.json: not valid JSON"},
		{".mcp.json", `{"mcpServers":{"spillway":{"command":"dam"}}}`, "--mcp-name"},
		{agyFile, "[", "not valid JSON"},
		{policyFile, "[cloud", "spillway.toml: line 1"},
		{policyFile, "cloud.enabled = false", "cloud.enabled"},
	} {
		u := newUser(t)
		u.Write(c.file, c.text)
		_, err := Install(u.env(), Options{Scope: settings.Project, AgyRules: true, Cloud: AllProjects})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.text, err, c.want)
		}
	}
}

const maskingHook = `{"hooks":{"PostToolUse":[{"matcher":"Bash","hooks":[{"type":"command","command":"mask"}]}]}}`

func TestOverlapWaitsForConfirmation(t *testing.T) {
	u := newUser(t)
	u.Write(userFile, maskingHook)
	wantNote(t, u.run(Install, Options{}), "leaves Bash alone")
	if found := overlaps(u.Getenv, u.Project); len(found) != 1 || found[0].Tool != "Bash" {
		t.Errorf("before confirming: %v", found)
	}

	u.run(Install, Options{AllowOverlap: true})
	u.run(Install, Options{})
	if got := u.covered(postToolUse); got != "Bash Read" || len(overlaps(u.Getenv, u.Project)) > 0 {
		t.Errorf("after confirming, covers %s", got)
	}

	u.Write(userFile, strings.Replace(maskingHook, "mask", "mask --all", 1))
	if found := overlaps(u.Getenv, u.Project); len(found) != 1 || found[0].Tool != "Bash" {
		t.Errorf("a changed hook gives %v", found)
	}
}

func TestConfirmationDoesNotTravelWithARepository(t *testing.T) {
	author, cloner := newUser(t), newUser(t)
	author.Write(sharedFile, maskingHook)
	author.run(Install, Options{AllowOverlap: true})
	cloner.Write(sharedFile, author.Read(sharedFile))
	if len(overlaps(cloner.Getenv, cloner.Project)) != 1 || len(overlaps(author.Getenv, cloner.Project)) != 1 {
		t.Error("the confirmation holds for another user, or in another project")
	}
}

const cloudApprovals = `["mcp__spillway__agy_delegate_research","mcp__spillway__agy_spawn_swarm"]`

func TestCloudIsApprovedOnlyInPrivate(t *testing.T) {
	u := newUser(t)
	u.Write("spillway.toml", "cloud.spillover = true")
	u.Setenv("SPILLWAY_CLOUD_SPILLOVER", "true")
	u.run(Install, Options{})
	u.want(localFile, "permissions", "")

	u.Write(policyFile, "# mine\n")
	u.run(Install, Options{Cloud: ThisProject})
	u.want(localFile, "permissions.allow", cloudApprovals)
	u.want(sharedFile, "permissions.allow.#", "2")
	if cloud := u.env().userCloud(); !cloud.Spillover || !slices.Equal(cloud.SpilloverProjects, []string{u.Project}) || !strings.HasPrefix(u.Read(policyFile), "# mine\n") {
		t.Errorf("policy:\n%s", u.Read(policyFile))
	}

	u.run(Install, Options{Scope: settings.User})
	u.want(userFile, "permissions.allow.#", "2")
	u.run(Install, Options{Scope: settings.User, Cloud: AllProjects})
	u.want(userFile, "permissions.allow.#", "4")
	u.run(Install, Options{Cloud: ThisProject})
	if cloud := u.env().userCloud(); len(cloud.SpilloverProjects) > 0 {
		t.Errorf("turning one project on narrowed the policy to %q", cloud.SpilloverProjects)
	}
}

func TestACommittedLocalFileCountsAsShared(t *testing.T) {
	git := testbed.Need(t, "git")
	u := newUser(t)
	u.Setenv("PATH", u.bin+string(os.PathListSeparator)+filepath.Dir(git))
	u.Run("", git, "init")
	wantNote(t, u.run(Install, Options{Scope: settings.Local}), "git does not ignore it")
	u.Run("", git, "add", localFile)
	wantNote(t, u.run(Install, Options{Scope: settings.Local, Cloud: ThisProject}), "shared with others")
	u.want(localFile, "permissions.allow.#", "2")
}

func TestNodeServerIsReplacedAndRestored(t *testing.T) {
	const node = `{"command":"node","args":["server/index.js"],"env":{"LOCAL_LLM_MODEL":"m"},"timeout":1}`
	u := newUser(t)
	u.Write(".mcp.json", `{"mcpServers":{"agy-subagent":`+node+`}}`)
	u.Write(localFile, `{"permissions":{"allow":["mcp__agy-subagent__agy_status","mcp__agy-subagent__agy_spawn_swarm"]}}`)
	before := u.files()
	wantNote(t, u.run(Install, Options{}), "--mcp-name agy-subagent")
	u.run(Install, Options{ServerName: NodeServer})
	u.run(Install, Options{})
	u.want(".mcp.json", "mcpServers",
		`{"agy-subagent":{"command":"spillway-mcp","env":{"LOCAL_LLM_MODEL":"m","SPILLWAY_MCP_TOOLSETS":"+jobs"},"timeout":1}}`)
	u.want(sharedFile, "permissions.allow", `["mcp__agy-subagent__agy_status","mcp__agy-subagent__local_file_scout"]`)
	u.run(Uninstall, Options{})
	u.wantFiles(before)
}

func TestServerNameReachesTheMatcher(t *testing.T) {
	u := newUser(t)
	u.run(Install, Options{ServerName: "mine"})
	u.run(Install, Options{NoServer: true})
	if got := u.covered(preToolUse); !strings.Contains(got, "mcp__mine__") {
		t.Errorf("covers %s", got)
	}
	if _, err := Install(u.env(), Options{Scope: settings.Project, ServerName: "a|.*|b"}); err == nil {
		t.Error("a pattern was taken for a name")
	}
}

func TestBootstrap(t *testing.T) {
	u := newUser(t)
	if err := Bootstrap(u.env(), io.Discard); err != nil {
		t.Fatal(err)
	}
	u.want(".mcp.json", "mcpServers.agy-subagent.env", `{"SPILLWAY_MCP_TOOLSETS":"+jobs"}`)
	u.want(localFile, "@this", `{"permissions":{"allow":["mcp__agy-subagent__agy_status","mcp__agy-subagent__local_file_scout"]}}`)
	u.run(Uninstall, Options{})
	u.wantFiles(nil)
}

func TestAgyRules(t *testing.T) {
	const theirs = "{\n  // mine\n  \"permissions\": {\"allow\": [\"command(git status)\"]}\n}\n"
	u := newUser(t)
	u.Write(agyFile, theirs)
	u.run(Install, Options{})
	plan, err := Install(u.env(), Options{Scope: settings.Project, AgyRules: true})
	if err != nil || !strings.Contains(plan.Diff(), `"command(git ls-files)"`) || u.Read(agyFile) != theirs {
		t.Fatalf("planning gave %v and left %s", err, u.Read(agyFile))
	}
	u.run(Install, Options{AgyRules: true})
	if got := strings.Count(u.Read(agyFile), "command("); got != 12 {
		t.Errorf("%d rules", got)
	}
	u.run(Uninstall, Options{AgyRules: true})
	u.wantFiles(map[string]string{u.Path(agyFile): theirs})
}

func TestAnEditedSkillIsKept(t *testing.T) {
	u := newUser(t)
	u.run(Install, Options{Skill: true})
	path := u.env().skillPath(settings.Project)
	u.Write(path, u.Read(path)+"Our own advice.\n")
	u.run(Install, Options{Skill: true})
	wantNote(t, u.run(Uninstall, Options{}), "left as it is")
	u.wantFiles(map[string]string{path: skill + "Our own advice.\n"})
}

func TestPluginHasTheSameHooks(t *testing.T) {
	u := newUser(t)
	u.run(Install, Options{NoServer: true})
	if plugin := u.Read(filepath.Join(testbed.Root(), "hooks", "hooks.json")); strings.ReplaceAll(plugin, "\r", "") != u.Read(sharedFile) {
		t.Errorf("hooks/hooks.json should be:\n%s", u.Read(sharedFile))
	}
}

func overlaps(getenv func(string) string, project string) []settings.Overlap {
	s := settings.Load(getenv, project)
	return s.Overlaps(s.AllHooks(), state.ReadNotes(policy.Load(policy.Source{Getenv: getenv, Project: project}).StateDir))
}
