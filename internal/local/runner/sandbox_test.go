//go:build unix

package runner

import (
	"errors"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
)

func TestASandboxKeyThatIsNotUnderstoodRefuses(t *testing.T) {
	for key, text := range map[string]string{
		"sandbox.vault":                 `"vault": true`,
		"sandbox.network.seal":          `"network": {"seal": true}`,
		"sandbox.filesystem":            `"filesystem": "closed"`,
		"sandbox.filesystem.denyRead":   `"filesystem": {"denyRead": [{"path": "a"}]}`,
		"sandbox.filesystem.deny":       `"filesystem": {"deny": [{"access": "write"}]}`,
		"sandbox.filesystem.deny.also":  `"filesystem": {"deny": [{"path": "a", "also": "b"}]}`,
		"sandbox.credentials.preset":    `"credentials": {"preset": "strict"}`,
		"sandbox.credentials.envVars":   `"credentials": {"envVars": [{"name": 1}]}`,
		"sandbox.credentials.keychains": `"credentials": {"keychains": []}`,
	} {
		bed := testbed.New(t)
		bed.Write(".venv/bin/pytest", "#!/bin/sh\n")
		bed.Write(".claude/settings.json", `{"sandbox": {"enabled": true, `+text+`}}`)
		r := runnerIn(t, bed)
		c, _ := r.Allow(bed.Project, "pytest")
		if _, err := r.Run(t.Context(), c, Options{}); !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), key+" in "+bed.Path(".claude")) {
			t.Errorf("%s: got %v", key, err)
		}
		r.Workspace.Host.Sandbox = false
		run(t, r, "pytest", Options{Confine: true})
	}
}

func TestHarmlessSandboxKeysRefuseNothing(t *testing.T) {
	needSandbox(t)
	bed := testbed.New(t)
	bed.Write(".venv/bin/pytest", "#!/bin/sh\n")
	bed.Write(".claude/settings.json", `{"sandbox": {"enabled": true, "autoAllowBashIfSandboxed": true, "allowUnsandboxedCommands": false,
		"excludedCommands": ["docker *"], "ignoreViolations": {"*": ["/x"]}, "ripgrep": {"command": "rg"}, "limits": "all",
		"network": {"allowedDomains": ["example.com"], "deny": [{"domain": "example.org", "access": "write"}], "tlsTerminate": {}},
		"filesystem": {"allowRead": ["."], "disabled": false, "deny": []}, "credentials": {"preset": "none", "files": null, "sigv4": {}}}}`)
	if got := run(t, runnerIn(t, bed), "pytest", Options{}); !got.Confined || got.Status != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestAProtectedVariableIsWithheldEvenOutsideBubblewrap(t *testing.T) {
	bed := testbed.New(t)
	bed.Setenv("DEPLOY_KEY", "closed")
	bed.Write(".venv/bin/pytest", "#!/bin/sh\nprintf %s \"$DEPLOY_KEY\"\n")
	bed.Write(".claude/settings.json", `{"sandbox": {"credentials": {"envVars": [{"name": "DEPLOY_KEY", "mode": "deny"}]}}}`)
	r := runnerIn(t, bed)
	r.Policy.AllowUnsandboxed = true
	for on, want := range map[bool]string{false: "closed", true: ""} {
		r.Workspace.Host.Sandbox = on
		if got := run(t, r, "pytest", Options{}); string(got.Output) != want {
			t.Errorf("sandbox %t: got %q", on, got.Output)
		}
	}
}
