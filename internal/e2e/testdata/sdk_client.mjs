// @ts-check
// Lists the tools of the server named by the first argument with the official MCP SDK, makes the
// calls given as JSON on standard input, and prints what came back as JSON.
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

/** @type {{name: string, arguments: Record<string, unknown>}[]} */
const calls = JSON.parse(readFileSync(0, "utf8"));
const client = new Client({ name: "e2e", version: "1" });
/** @type {string[]} */
const faults = [];
client.onerror = (error) => faults.push(error.message);
const env = /** @type {Record<string, string>} */ (process.env);
await client.connect(new StdioClientTransport({ command: process.argv[2], env }));

const { tools } = await client.listTools();
/** @type {Record<string, unknown>} */
const results = {};
/** @type {Record<string, number>} */
const heartbeats = {};
for (const call of calls) {
  heartbeats[call.name] = 0;
  results[call.name] = await client.callTool(call, undefined, { onprogress: () => heartbeats[call.name]++, timeout: 300_000 });
}
const prompt = await client.getPrompt({ name: (await client.listPrompts()).prompts[0].name });
await client.close();
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), results, heartbeats, prompt, faults }));
