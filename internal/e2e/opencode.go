package e2e

import "github.com/spillway-hook/spillway/internal/testbed"

// OpenCode plays steps in real OpenCode. Steps use its own names, such as bash and read. A call
// about which it would ask ends the run, and so fails the test.
func OpenCode(b *testbed.Bed, flags []string, steps ...Step) GuestRun {
	b.T.Helper()
	return chatGuest("opencode").run(b, steps, func(url string) (args, env []string) {
		config := `{"provider":{"scripted":{"npm":"@ai-sdk/openai-compatible","options":{"baseURL":"` + url + `/v1"},"models":{"model":{}}}},` +
			`"model":"scripted/model","autoupdate":false,"share":"disabled"}`
		return append([]string{"run", "go"}, flags...), []string{
			"OPENCODE_CONFIG_CONTENT=" + config, "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "npm_config_offline=true", "PWD=" + b.Project,
		}
	})
}
