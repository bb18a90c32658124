//go:build real

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
)

const pluginServer = "plugin_spillway_spillway"

func plugin(c *Claude, args ...string) string {
	c.T.Helper()
	c.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
	c.Setenv("DISABLE_AUTOUPDATER", "1")
	r := c.Run("", c.Program(), append([]string{"plugin"}, args...)...)
	if r.Status != 0 {
		c.T.Fatalf("claude plugin %v: %+v", args, r)
	}
	return r.Stdout
}

// addPlugin installs the plugin as a user would, from the checkout as a marketplace.
func addPlugin(c *Claude) {
	plugin(c, "marketplace", "add", testbed.Root())
	plugin(c, "install", "spillway@spillway")
}

func TestThePluginIsValid(t *testing.T) {
	t.Parallel()
	c := New(t)
	for _, manifest := range []string{"marketplace.json", "plugin.json"} {
		has(t, plugin(c, "validate", filepath.Join(testbed.Root(), ".claude-plugin", manifest)), "Validation passed")
	}
	if _, err := os.Stat(filepath.Join(testbed.Root(), ".mcp.json")); err == nil {
		t.Error("a .mcp.json at the root would be loaded as part of the plugin")
	}
}

func TestThePluginAlone(t *testing.T) {
	c := newcomer(t)
	addPlugin(c)
	doesItsJobOnce(c, pluginServer, Allow("mcp__"+pluginServer+"__agy_status")...)
	has(t, c.Spillway("doctor").Stdout, "ran the lines in the plugin spillway@spillway", "0 problems")

	s := &Script{}
	c.Drive(nil, s)
	has(t, s.Opening, "spillway:spillway-delegate")
}

func TestThePluginBesideAnInstallActsOnce(t *testing.T) {
	c := newcomer(t)
	addPlugin(c)
	c.Install()
	doesItsJobOnce(c, "spillway")
}

func TestThePluginWithoutThePrograms(t *testing.T) {
	c := newcomer(t)
	addPlugin(c)
	hintsOnce(c)
}

func TestAnotherPluginsHookIsAnOverlap(t *testing.T) {
	c := newcomer(t)
	c.Write("../market/.claude-plugin/marketplace.json", `{"name":"market","owner":{"name":"Test"},"plugins":[{"name":"mask","source":"./mask"}]}`)
	c.Write("../market/mask/.claude-plugin/plugin.json", `{"name":"mask"}`)
	c.Write("../market/mask/hooks/hooks.json", `{"hooks":{"PostToolUse":[{"matcher":"Read","hooks":[{"type":"command","command":"cat >/dev/null"}]}]}}`)
	plugin(c, "marketplace", "add", c.Path("../market"))
	plugin(c, "install", "mask@market")
	addPlugin(c)

	s := &Script{Steps: []Step{Read(c.Path("big.go")), Bash("make test")}}
	has(t, c.Drive(everything, s).Stream, "--allow-overlap")
	lacks(t, s.Results[0].All(), "[spillway]")
	isDigest(t, s.Results[1])

	c.Install("--allow-overlap")
	has(t, c.Play(everything, Read(c.Path("big.go")))[0].All(), "[spillway] View")
	if _, err := os.Stat(c.Path(".claude")); err == nil {
		t.Error("confirming for the plugin wrote settings into the project")
	}
}
