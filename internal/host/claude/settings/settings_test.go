package settings

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/jsonfile"
)

func TestStrongerScopesWin(t *testing.T) {
	m := newMachine(t)
	for i, file := range []string{userFile, projectFile, localFile, "managed/managed-settings.json", "managed/managed-settings.d/10.json"} {
		on := i%2 == 0
		m.write(file, fmt.Sprintf(`{"sandbox": {"enabled": %v}, "permissions": {"deny": ["Bash(tool%d)"]}}`, on, i))
		s := m.load("project")
		if s.Sandbox != on || s.Err != nil {
			t.Errorf("with %s: sandbox %v, %v", file, s.Sandbox, s.Err)
		}
		if _, denied := s.DeniesCommand([]string{"tool0"}); !denied || len(s.commands) != i+1 {
			t.Errorf("with %s: deny rules do not add up", file)
		}
	}
}

func TestConfigDirMovesTheUsersFile(t *testing.T) {
	m := newMachine(t)
	m.env["CLAUDE_CONFIG_DIR"] = m.path("config")
	m.write(userFile, `{"permissions": {"additionalDirectories": ["unused"]}}`)
	m.write("config/settings.json", `{"permissions": {"additionalDirectories": ["../docs", "~/notes", ""]}}`)
	if got, want := m.load("project").AdditionalDirs, []string{m.path("docs"), m.path("home/notes")}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSandboxPathsCountFromTheirOwnFile(t *testing.T) {
	m := newMachine(t)
	m.write(userFile, `{"sandbox": {"filesystem": {"denyRead": ["~/.aws", "./a"]}}}`)
	m.deny(localFile, "Read(./.env)", "Read(*.key)", "Edit(/gen/**)")
	m.write(projectFile, `{"sandbox": {"filesystem": {"denyRead": ["./b"], "denyWrite": ["c"], "allowWrite": [`+jsonfile.Quote(m.path("d"))+`]}}}`)
	want := SandboxPaths{
		AllowWrite: []string{m.path("d")}, DenyWrite: []string{m.path("project/c"), m.path("project/gen")},
		DenyRead: []string{m.path("home/.aws"), m.path("home/.claude/a"), m.path("project/b"), m.path("project/.env")},
	}
	if got := m.load("project").SandboxPaths; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAWorktreeKeepsTheRulesOfItsCheckout(t *testing.T) {
	m := newMachine(t)
	m.write("project/.git/HEAD", "")
	m.write("tree/.git", "gitdir: "+m.path("project/.git/worktrees/tree")+"\n")
	m.deny(localFile, "Read(/local.txt)")
	m.deny(projectFile, "Read(/shared.txt)")
	if _, denied := m.load("tree").DeniesRead(m.path("tree/local.txt")); !denied {
		t.Error("the main checkout's local rule does not hold")
	}
	m.env["CLAUDE_PROJECT_DIR"] = m.path("project")
	if _, denied := m.load("tree").DeniesRead(m.path("tree/shared.txt")); !denied {
		t.Error("the starting folder's rule does not hold")
	}
}

func TestUnreadableFilesAreReported(t *testing.T) {
	for _, text := range []string{`{"permissions":`, `{"permissions": []}`, `{"permissions": {"deny": "Read"}}`, `{"sandbox": {"enabled": "yes"}}`} {
		m := newMachine(t)
		m.write(localFile, text)
		if err := m.load("project").Err; err == nil || !strings.Contains(err.Error(), "settings.local.json") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestAFileWithCommentsForbidsButDoesNotGrant(t *testing.T) {
	m := newMachine(t)
	m.write(userFile, `{"sandbox": {"enabled": true}}`)
	m.write(projectFile, "{\n// ours\n"+`"sandbox": {"enabled": false}, "permissions": {"deny": ["Read(a)"], "additionalDirectories": ["/"]}}`)
	s := m.load("project")
	if _, denied := s.DeniesRead(m.path("project/a")); !denied || !s.Sandbox || len(s.AdditionalDirs) > 0 || s.Err != nil {
		t.Errorf("denied %v in %+v", denied, s)
	}
	if len(s.Ignored) != 1 || !strings.Contains(s.Ignored[0].Error(), "settings.json:2: Claude Code ignores this whole file because of a comment") {
		t.Errorf("Ignored = %v", s.Ignored)
	}
}

func TestCovers(t *testing.T) {
	for matcher, want := range map[string]bool{
		"": true, "*": true, ".*": true, "Bash": true, "Edit|Bash": true, "Edit, Bash": true, "^Ba.h$": true, "^(?!Edit)": true,
		"Bas": false, "BashOutput": false, "bash": false, "Edit|Write": false, "mcp__.*": false,
	} {
		if got := (Hook{Matcher: matcher}).Covers("Bash"); got != want {
			t.Errorf("%q covers Bash = %v", matcher, got)
		}
	}
}

func TestPluginHooks(t *testing.T) {
	m := newMachine(t)
	hooks := func(command string) string {
		return `{"PostToolUse": [{"hooks": [{"type": "command", "command": "` + command + `"}]}]}`
	}
	m.write(userFile, `{"enabledPlugins": {"a@m": true, "b@m": true, "off@m": true}}`)
	m.write(localFile, `{"enabledPlugins": {"off@m": false}}`)
	m.write("home/.claude/plugins/installed_plugins.json", fmt.Sprintf(`{"plugins": {"a@m": [{"installPath": %s}], "b@m": [{"installPath": %s}], "off@m": [{"installPath": %[1]s}]}}`, jsonfile.Quote(m.path("a")), jsonfile.Quote(m.path("b"))))
	m.write("a/hooks/hooks.json", `{"hooks": `+hooks("usual")+`}`)
	m.write("a/.claude-plugin/plugin.json", `{"hooks": ["./more.json", "./hooks/hooks.json"]}`)
	m.write("a/more.json", `{"hooks": `+hooks("named")+`}`)
	m.write("b/.claude-plugin/plugin.json", `{"hooks": `+hooks("inline")+`}`)
	var got []string
	for _, hook := range m.load("project").PluginHooks() {
		got = append(got, hook.Plugin+" "+hook.Command)
	}
	if want := []string{"a@m usual", "a@m named", "b@m inline"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnOrganisationsCachedRulesCount(t *testing.T) {
	m := newMachine(t)
	m.deny("home/.claude/remote-settings.json", "Read(./payroll/**)")
	if _, denied := m.load("project").DeniesRead(m.path("project/payroll/may.csv")); !denied {
		t.Error("the rule was not read")
	}
}

func TestHooksInFrontMatter(t *testing.T) {
	m := newMachine(t)
	m.write("project/.claude/agents/any.md", strings.ReplaceAll(`---
name: "auditor"
hooks:
  PreToolUse:
  - hooks:
    - type: command
      command: guard
    matcher: "Read|Bash"
  Stop:
  - matcher: never
  PostToolUse:
    # every tool
    - hooks:
        - command: mask
model: small
---
PreToolUse:
- matcher: prose
`, "\n", "\r\n"))
	s := m.load("project")
	var got []string
	for _, hook := range slices.Concat(s.AgentHooks("auditor"), s.AgentHooks("another")) {
		got = append(got, hook.Event+" "+hook.Matcher+" "+hook.Command)
	}
	if want := []string{"PreToolUse Read|Bash guard", "PostToolUse  mask"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
