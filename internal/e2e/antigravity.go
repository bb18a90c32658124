package e2e

import (
	"fmt"

	"github.com/spillway-hook/spillway/internal/testbed"
)

// antigravityAgent stands in for the app: the SDK loads no plugin, so it is handed the plugin's
// servers. Its policy is a user who approves every call.
const antigravityAgent = `
import asyncio, json, sys
from google.antigravity import Agent, LocalAgentConfig, models, types
from google.antigravity.hooks import policy

async def main():
    with open(".agents/plugins/spillway/mcp_config.json") as file:
        servers = [types.McpStdioServer(name=name, **entry) for name, entry in json.load(file)["mcpServers"].items()]
    model = models.ModelTarget(name="scripted", endpoint=models.GeminiAPIEndpoint(base_url=sys.argv[1], api_key="not-a-key"))
    async with Agent(LocalAgentConfig(model=model, api_key="not-a-key", mcp_servers=servers, policies=[policy.allow_all()])) as agent:
        print(await (await agent.chat("Find the failure.")).text())

asyncio.run(main())
`

// Antigravity plays steps in the engine of Google's google-antigravity SDK, with the MCP servers of
// the project's plugin. Steps use its own names, such as run_command.
func Antigravity(b *testbed.Bed, steps ...Step) GuestRun {
	b.T.Helper()
	g := guest{
		name: "antigravity", program: "bin/python", path: "/v1beta/models/scripted:streamGenerateContent",
		results: "contents.#.parts.#.functionResponse.response.output|@flatten", events: geminiEvents,
	}
	return g.run(b, steps, func(url string) (args, env []string) {
		return []string{"-c", antigravityAgent, url}, []string{"SHELL=/bin/bash"}
	})
}

func geminiEvents(id string, step Step) []string {
	part := `"text":"done"`
	if step.Tool != "" {
		part = fmt.Sprintf(`"functionCall":{"id":%q,"name":%q,"args":{"toolAction":%[1]q,"toolSummary":"step",%[3]s}`, id, step.Tool, step.Input[1:])
	}
	return []string{`{"candidates":[{"content":{"role":"model","parts":[{` + part + `}]},"finishReason":"STOP"}],` +
		`"usageMetadata":{"promptTokenCount":1400,"candidatesTokenCount":1,"totalTokenCount":1401}}`}
}
