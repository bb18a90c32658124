package e2e

import (
	"fmt"

	"github.com/spillway-hook/spillway/internal/testbed"
)

// Codex runs real OpenAI Codex CLI with these arguments, and plays the steps if it asks for a model.
// Steps use Codex's own names, such as exec_command.
func Codex(b *testbed.Bed, arguments []string, steps ...Step) GuestRun {
	b.T.Helper()
	g := guest{name: "codex", path: "/v1/responses", results: `input.#(type=="function_call_output")#.output`, events: responseEvents}
	return g.run(b, steps, func(url string) (args, env []string) {
		provider := `model_providers.scripted={name="scripted",base_url="` + url + `/v1",wire_api="responses"}`
		// Later models call their tools from JavaScript.
		return append([]string{"-c", provider, "-c", "model_provider=scripted", "-c", "model=gpt-5.5"}, arguments...), nil
	})
}

func responseEvents(id string, step Step) []string {
	item := `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"done"}]}`
	if step.Tool != "" {
		item = fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":%q,"arguments":%s}`, id, step.Tool, Quote(step.Input))
	}
	return []string{`{"type":"response.output_item.done","item":` + item + `}`, `{"type":"response.completed","response":{"id":"resp_` + id + `"}}`}
}
