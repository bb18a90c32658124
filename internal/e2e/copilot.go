package e2e

import (
	"fmt"
	"path/filepath"

	"github.com/spillway-hook/spillway/internal/testbed"
)

// Copilot plays steps in real GitHub Copilot CLI, for a user who trusts the project and allows
// every tool. Steps use Copilot's own names, such as bash and view.
func Copilot(b *testbed.Bed, steps ...Step) GuestRun {
	b.T.Helper()
	return CopilotWith(b, []string{"--allow-all-tools"}, steps...)
}

// CopilotWith is Copilot for a user who allows only what the flags do.
func CopilotWith(b *testbed.Bed, flags []string, steps ...Step) GuestRun {
	b.T.Helper()
	b.Write(filepath.Join(b.Home, ".copilot", "config.json"), `{"trustedFolders":[`+Quote(b.Project)+`]}`)
	return chatGuest("copilot").run(b, steps, func(url string) (args, env []string) {
		return append([]string{"-p", "go"}, flags...),
			[]string{"COPILOT_PROVIDER_BASE_URL=" + url + "/v1", "COPILOT_MODEL=scripted", "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false"}
	})
}

func chatGuest(name string) guest {
	return guest{name: name, path: "/v1/chat/completions", results: `messages.#(role=="tool")#.content`, events: chatEvents}
}

func chatEvents(id string, step Step) []string {
	delta, finish := `"content":"done"`, "stop"
	if step.Tool != "" {
		delta, finish = fmt.Sprintf(`"tool_calls":[{"index":0,"id":%q,"type":"function","function":{"name":%q,"arguments":%s}}]`,
			id, step.Tool, Quote(step.Input)), "tool_calls"
	}
	const chunk = `{"id":"chat_%s","object":"chat.completion.chunk","created":0,"model":"scripted",` +
		`"choices":[{"index":0,"delta":{"role":"assistant",%s},"finish_reason":%q}]}`
	return []string{fmt.Sprintf(chunk, id, delta, finish), "[DONE]"}
}
