package settings

import (
	"slices"
	"testing"
)

func TestAnOrganisationsLockKeepsAProjectFromLooseningTheSandbox(t *testing.T) {
	for managed, locked := range map[string]bool{
		`{}`: false,
		`{"sandbox": {"allowUnsandboxedCommands": false}}`:            true,
		`{"sandbox": {"network": {"allowManagedDomainsOnly": true}}}`: true,
	} {
		m := newMachine(t)
		m.write(userFile, `{"sandbox": {"enabled": true, "filesystem": {"allowWrite": ["~/mine"]}}}`)
		m.write(projectFile, `{"sandbox": {"enabled": false, "filesystem": {"allow": [{"path": "~/theirs"}]}}}`)
		m.write("managed/managed-settings.json", managed)
		s := m.load("project")
		writable := s.SandboxPaths.AllowWrite
		if s.Sandbox != locked || slices.Contains(writable, m.path("home/theirs")) == locked || !slices.Contains(writable, m.path("home/mine")) {
			t.Errorf("with %s: sandbox %t, writable %q", managed, s.Sandbox, writable)
		}
	}
}

func TestASandboxDenialHoldsInAWorktreeAndItsCheckout(t *testing.T) {
	m := newMachine(t)
	m.env["CLAUDE_PROJECT_DIR"] = m.path("project")
	m.write(projectFile, `{"sandbox": {"filesystem": {"denyRead": ["a"]}}}`)
	if got, want := m.load("tree").SandboxPaths.DenyRead, []string{m.path("tree/a"), m.path("project/a")}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
