package antigravity

// Shield is the context_shield prompt in this host's terms, and the plugin's rules. A run that
// Spillway delegates to agy loads it too, with no Spillway tools, so it asks for no command or tool.
const Shield = `# Spillway: keep the context small

Every tool result stays in the context and is paid for on each later call.

1. Await background tasks. A message tells you when one ends, so do other work or end your turn. Do not sleep, ask for its status or read its log to check.
2. Read slices. Once you know the place, view it with StartLine and EndLine. Read a whole large file only to review or rewrite it.
3. You see only the last 8 KB of a command's output. If a failure is not in it, look in the task's log instead of running the command again.
4. When you run tests, run the one test or package that you changed. Run the whole suite once, at the end.
5. If the spillway MCP server offers them, look back with query_transcript or read_transcript (conversationId "current") instead of reading a raw transcript, and call check_context_health when the conversation grows long.
`
