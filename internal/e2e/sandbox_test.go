//go:build real

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

// bothWays runs "make check" in the host's sandbox and in Spillway's.
func bothWays(c *Claude, settings, recipe string) (host, ours Result) {
	c.Write(filepath.Join(c.Home, ".claude", "settings.json"), settings)
	c.Write("Makefile", "check:\n\t@"+recipe+"\n")
	r := c.Play(Allow("Bash", toolPrefix+"local_exec_and_triage"), execOf("make check"), Bash("make check"))
	return r[1], r[0]
}

func TestOurSandboxHidesWhatTheHostsHides(t *testing.T) {
	c := withServer(t)
	closed := strings.Fields("a b c d asked denied masked ~/.azure/x ~/.okta/x ~/.config/gcloud/x ~/.vault-token ~/.terraformrc " +
		"~/.terraform.d/credentials.tfrc.json ~/.claude/file-history/x")
	for _, name := range closed {
		c.Write(strings.Replace(name, "~", c.Home, 1), "CLOSED "+name+"\n")
	}
	c.Write("fixed", "readable\n")
	c.Setenv("DENIED", "CLOSED")
	c.Setenv("MASKED", "CLOSED")
	c.Setenv("PLAIN", "passed")
	c.Write(".claude/settings.json", `{"sandbox":{"filesystem":{
		"deny":["a",{"path":"./b"},{"path":["c","d"]},{"path":"fixed","access":"write"}],"ask":[{"path":"asked","reason":"why"}]}}}`)
	host, ours := bothWays(c, `{"sandbox":{"enabled":true,"enableWeakerNestedSandbox":true,"credentials":{
		"files":[{"path":`+Quote(c.Path("denied"))+`,"mode":"deny"},{"path":`+Quote(c.Path("masked"))+`,"mode":"mask"}],
		"envVars":[{"name":"DENIED","mode":"deny"},{"name":"MASKED","mode":"mask"}]}}}`,
		"exec 2>/dev/null; echo CLOSED to writing >>fixed; cat fixed "+strings.Join(closed, " ")+"; echo $$DENIED $$MASKED $$PLAIN")
	has(t, host.Text, "readable", "passed")
	if c.Version == Pinned { // 2.1.283 hides fewer
		lacks(t, host.Text, "CLOSED")
	}
	has(t, ours.Text, "(sandboxed", "readable", "passed")
	lacks(t, ours.Text, "CLOSED")
}

func TestASandboxLimitThatWeCannotApplyRefuses(t *testing.T) {
	for key, settings := range map[string]string{
		"sandbox.filesystem.conceal": `{"sandbox":{"enabled":true,"enableWeakerNestedSandbox":true,"filesystem":{"conceal":["~/notes"]}}}`,
		"permissions.blockReadsOutsideWorkingDirectories": `{"sandbox":{"enabled":true,"enableWeakerNestedSandbox":true},
			"permissions":{"blockReadsOutsideWorkingDirectories":true}}`,
	} {
		t.Run(key, func(t *testing.T) {
			c := withServer(t)
			c.Write(filepath.Join(c.Home, "notes"), "CLOSED\n")
			_, ours := bothWays(c, settings, "cat ~/notes")
			has(t, ours.Text, "refused: ", key, "settings.json", "Bash")
			lacks(t, ours.Text, "CLOSED")
		})
	}
}
