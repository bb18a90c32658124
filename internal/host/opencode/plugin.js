// Spillway's plugin for OpenCode. "spillway-hook install --host opencode" writes it anew, so edits are lost.
// It only carries events to spillway-hook and answers back. Whatever goes wrong, the call goes on as it was.
import { execFile } from "node:child_process"
import { existsSync } from "node:fs"

/** @type {{hook: string, server: string}} */
const programs = {"hook":"spillway-hook","server":""}

/** @typedef {{replace?: string, deny?: string, note?: string, notice?: string}} Reply */

const server = "spillway"
const recentMessages = 40
const resultChars = 8000
const patience = { start: 10_000, before: 10_000, after: 30_000 }

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Spillway = async ({ client, directory, worktree }) => {
  /** @type {unknown[]} */
  let plugins = []
  /** @type {Map<string, Promise<Reply>>} */
  const openings = new Map()

  /**
   * @param {keyof typeof patience} event
   * @param {string} sessionID
   * @param {() => Promise<object>} gather
   * @returns {Promise<Reply>}
   */
  const ask = async (event, sessionID, gather) => {
    try {
      const payload = JSON.stringify({ sessionID, directory, worktree, plugins, ...(await gather()) })
      const program = programs.hook !== "spillway-hook" && existsSync(programs.hook) ? programs.hook : "spillway-hook"
      /** @type {string} */
      const printed = await new Promise((resolve, reject) => {
        const child = execFile(program, ["--host", "opencode", event], { timeout: patience[event], killSignal: "SIGKILL" },
          (error, stdout) => (error ? reject(error) : resolve(stdout)))
        child.stdin?.on("error", () => {}).end(payload)
      })
      /** @type {Reply} */
      const reply = JSON.parse(printed)
      if (reply.notice) client.tui.showToast({ body: { message: reply.notice, variant: "warning" } }).catch(() => {})
      return reply
    } catch {
      return {}
    }
  }

  /** @param {string} id */
  const messagesOf = async (id) => (await client.session.messages({ path: { id }, query: { limit: recentMessages } })).data ?? []

  /** @param {string} id */
  const historyOf = async (id) =>
    (await messagesOf(id)).flatMap(({ info, parts }) =>
      parts.flatMap(/** @returns {object[]} */ (part) => {
        if (part.type === "text" && !part.synthetic) return [{ role: info.role, text: part.text }]
        if (part.type !== "tool") return []
        const { status, input } = part.state
        const done = part.state.status === "completed" ? part.state : undefined
        return [{ tool: part.tool, callID: part.callID, status, input, exit: done?.metadata.exit, output: done?.output.slice(-resultChars) }]
      }))

  /**
   * The rules that hold for the agent now at work, as the host has merged them.
   * @param {string} id
   */
  const rulesOf = async (id) => {
    const last = (await messagesOf(id)).at(-1)?.info
    const name = last?.role === "user" ? last.agent : last?.mode
    const agent = (await client.app.agents()).data?.find((agent) => agent.name === name)
    return { agent: agent?.permission, session: (await client.session.get({ path: { id } })).data }
  }

  return {
    config: async (config) => {
      plugins = config.plugin ?? []
      if (!programs.server) return
      config.mcp ??= {}
      config.mcp[server] ??= { type: "local", command: [programs.server], environment: { SPILLWAY_HOST: "opencode" }, timeout: 600_000 }
    },

    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!sessionID) return
      if (!openings.has(sessionID)) openings.set(sessionID, ask("start", sessionID, async () => ({})))
      const note = (await openings.get(sessionID))?.note
      if (note) output.system.push(output.system.length ? `${output.system.pop()}\n\n${note}` : note)
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (tool.startsWith(`${server}_`)) {
        await ask("before", sessionID, async () => ({ tool: "mcp", rules: await rulesOf(sessionID) }))
      } else if (tool === "bash" || tool === "write") {
        const { deny } = await ask("before", sessionID, async () => ({ tool, callID, args }))
        if (deny && tool === "write") throw new Error(deny)
      }
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      if (tool.startsWith(`${server}_`)) {
        await ask("after", sessionID, async () => ({ tool: "mcp" }))
      } else if (tool === "bash" || tool === "read") {
        const { replace } = await ask("after", sessionID, async () => ({ tool, callID, args, result, history: await historyOf(sessionID) }))
        if (typeof replace === "string") result.output = replace
      }
    },
  }
}
