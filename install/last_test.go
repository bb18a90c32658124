package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/state/saved"
	"github.com/spillway-hook/spillway/policy"
)

func (u user) saveOutput() (exists func() bool) {
	path, err := saved.Folder{Root: environ.TempRoot(u.Getenv), Project: "p", Session: "s"}.Save(strings.NewReader("token"))
	if err != nil {
		u.T.Fatal(err)
	}
	return func() bool { _, err := os.Stat(path); return err == nil }
}

// in is the same user in another project.
func (u user) in(name string) user {
	bed := *u.Bed
	bed.Project = filepath.Dir(u.Write("../"+name+"/README", ""))
	return user{&bed, u.bin}
}

func TestTheLastUninstallDeletesSavedOutput(t *testing.T) {
	for _, scope := range Scopes() {
		u := newUser(t)
		u.run(Install, Options{Scope: scope})
		// Opened in both, so that each is looked at again as a project that the user has.
		u.Hook(`{"hook_event_name":"SessionStart","session_id":"s"}`)
		u.in("plain").Hook(`{"hook_event_name":"SessionStart","session_id":"s"}`)
		saved, state := u.saveOutput(), policy.StateDir(u.Getenv)
		kept := []string{u.Write(policyFile, "# mine"), u.Write(filepath.Join(state, "ledger", "2026-01-01.jsonl"), "")}

		if got := u.Hook("", "uninstall", "--scope", string(scope), "--dry-run"); !saved() || !strings.Contains(got.Stdout, "would be deleted") {
			t.Errorf("%s, dry run: %+v", scope, got)
		}
		if got := u.Hook("", "uninstall", "--scope", string(scope)); saved() || got.Status != 0 {
			t.Errorf("%s: %+v", scope, got)
		}
		for _, path := range kept {
			u.Read(path)
		}
	}
}

func TestSavedOutputStaysForAnotherRegistration(t *testing.T) {
	for name, register := range map[string]func(u user) (user, settings.Scope){
		"another scope": func(u user) (user, settings.Scope) {
			u.run(Install, Options{Scope: settings.User})
			return u, settings.User
		},
		"a project in the ledger": func(u user) (user, settings.Scope) {
			other := u.in("other")
			other.run(Install, Options{NoServer: true})
			other.Hook(`{"hook_event_name":"SessionStart","session_id":"s","cwd":` + jsonfile.Quote(other.Project) + `}`)
			return other, settings.Project
		},
		"only a server, in a project that Claude Code knows": func(u user) (user, settings.Scope) {
			other := u.in("other")
			other.Write(".mcp.json", `{"mcpServers":{"spillway":{"command":"spillway-mcp"}}}`)
			u.Write("../home/.claude.json", `{"projects":{`+jsonfile.Quote(other.Project)+`:{}}}`)
			return other, settings.Project
		},
	} {
		u := newUser(t)
		u.run(Install, Options{})
		other, scope := register(u)
		saved := u.saveOutput()
		if got := u.Hook("", "uninstall"); !saved() || !strings.Contains(got.Stdout, "Saved output stays") {
			t.Errorf("%s: %+v", name, got)
		}
		if got := other.Hook("", "uninstall", "--scope", string(scope)); saved() {
			t.Errorf("%s, once that is gone too: %+v", name, got)
		}
	}
}
