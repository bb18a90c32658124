//go:build real

package e2e

import (
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/testbed"
)

func withPowerShell(t *testing.T) *Claude {
	c := installed(t)
	testbed.Need(t, "pwsh")
	c.Setenv("CLAUDE_CODE_USE_POWERSHELL_TOOL", "1")
	c.Setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
	c.Setenv("POWERSHELL_UPDATECHECK", "Off")
	return c
}

func powerShell(command string) Step { return Call("PowerShell", `{"command":`+Quote(command)+`}`) }

func TestPowerShell(t *testing.T) {
	c := withPowerShell(t)
	c.Write("long.go", bigSource()+strings.Repeat("\n// Padding takes the file past what the host shows.\n", 400))
	r := c.Play(Allow("PowerShell", "Read"),
		powerShell("make check"),
		Then(func(r []Result) Step { return Read(copyIn(r[0]), `"limit":2`) }),
		powerShell("make check | Select-Object -Last 300"),
		powerShell("Get-Content long.go"),
		powerShell("$env:SPILLWAY = 'off'; make check"),
		powerShell("make test"),
		powerShell("make test 2>&1; exit 0"))
	has(t, r[0].Text, "[spillway]", "of 6,000 lines")
	has(t, r[1].Text, "=== RUN")
	lacks(t, r[2].All(), "[spillway]")
	has(t, r[3].Text, "View of long.go")
	lacks(t, r[4].All(), "[spillway]")
	// No hook can replace a failure, and PowerShell runs no exit trap.
	if has(t, r[5].Text, "characters truncated"); !r[5].IsError || strings.Contains(r[5].All(), "[spillway]") {
		t.Errorf("a failing command was changed:\n%s", clip(r[5].All()))
	}
	isDigest(t, r[6])
	if s := savings(c, ledger.Digest); len(s) != 3 {
		t.Errorf("the ledger has %+v", s)
	}
	noFaults(c)
}

func TestAMaskingHookOnPowerShellLeavesBashHooked(t *testing.T) {
	c := withPowerShell(t)
	c.Write(localSettings, hookSettings("PostToolUse", "PowerShell", "cat >/dev/null"))
	r := c.Play(Allow("PowerShell", "Bash"), powerShell("make check"), Bash("make check"))
	has(t, r[0].Text, "=== RUN")
	lacks(t, r[0].All(), "[spillway]")
	has(t, r[1].Text, "[spillway]")
}
