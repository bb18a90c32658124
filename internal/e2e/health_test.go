//go:build real

package e2e

import (
	"testing"

	"github.com/tidwall/gjson"
)

func TestHealthKnowsTheHostsWindow(t *testing.T) {
	t.Parallel()
	c := New(t)
	if c.Version != Pinned {
		t.Skip("2.1.283 does not tell a hook its window, so there is nothing to compare with")
	}
	c.Write(".claude/settings.json", `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"cat > payload.json"}]}]}}`)
	for _, model := range []string{
		"default", "sonnet", "haiku", "claude-haiku-4-5", "claude-sonnet-4-5-20250929", "claude-sonnet-4-5[1m]", "claude-sonnet-4-6",
		"claude-opus-4-6", "claude-opus-4-7", "claude-sonnet-5", "claude-fable-5-1", "some-other-model",
	} {
		session := c.Drive(append(Allow("Bash"), "--model", model), &Script{Steps: []Step{Bash("true")}}).Session
		got, want := gjson.Get(c.Spillway("health", session, "--json").Stdout, "window_tokens"), gjson.Get(c.Read("payload.json"), "context_window.context_window_size")
		if got.Int() != want.Int() {
			t.Errorf("%s: health says %d, and the host %d", model, got.Int(), want.Int())
		}
	}
}
