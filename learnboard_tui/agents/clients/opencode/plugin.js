// Written by `learnboard init`, which replaces it when run again. `learnboard uninstall` removes it.
// It passes OpenCode's events to learnboard's hook. Any error here would block the tool, so only a denial throws.
import { spawn } from "node:child_process"

// The hook's commands, tried in turn, and the MCP server's.
const HOOKS = []
const SERVER = []

const TIMEOUT_MS = 10000
const SHOWN_MS = 100
const WATCHED = ["bash", "edit", "write", "apply_patch"]

// Resolves to the reply, or to null if this installation is gone.
function run([program, ...args], payload) {
  return new Promise((resolve) => {
    const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"], windowsHide: true })
    const timer = setTimeout(() => (child.kill("SIGKILL"), resolve({})), TIMEOUT_MS)
    const finish = (reply) => (clearTimeout(timer), resolve(reply))
    const chunks = []
    child.on("error", () => finish(null))
    child.on("close", (code) => finish(code === 0 ? parsed(Buffer.concat(chunks).toString()) : null))
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(payload))
  }).catch(() => null)
}

function parsed(text) {
  try {
    return JSON.parse(text) ?? {}
  } catch {
    return {}
  }
}

const safely = (handler) => async (input, output) => {
  try {
    return await handler(input, output)
  } catch {}
}

export const Learnboard = async ({ directory }) => {
  const created = new Map() // A session made since OpenCode started: its parent, if it is a subagent.
  const briefings = new Map()
  const notes = new Map() // What was said before a call, which only its result can carry.
  const pending = new Set()
  const requests = new Map() // Those that wait for the user, by their id.
  let signalled = Promise.resolve()

  const mainOf = (id) => (created.get(id) ? mainOf(created.get(id)) : id)

  async function ask(event, id, fields = {}) {
    const session = mainOf(id)
    const payload = { hook_event_name: event, session_id: session, cwd: directory, ...fields }
    if (session !== id) payload.agent_id = id
    for (const command of HOOKS) {
      const reply = await run(command, payload)
      if (reply) return reply
    }
    return {}
  }

  // OpenCode does not wait for a handler of `event`, so `dispose` does.
  async function tell(...message) {
    const told = ask(...message)
    pending.add(told)
    await told.finally(() => pending.delete(told))
  }

  // In order, since an answer that overtook its request would leave the session asking.
  const signal = (...message) => (signalled = signalled.then(() => tell(...message)))

  // The user is shown a session's oldest request. One that is answered at once was never shown.
  async function signalRequests(session) {
    const request = [...requests.values()].find(({ sessionID }) => mainOf(sessionID) === session)
    if (!request) return signal("session.answered", session)
    await new Promise((resolve) => setTimeout(resolve, SHOWN_MS))
    if (!requests.has(request.id)) return
    const { permission, patterns, metadata, questions } = request
    const tool_input = { questions, command: metadata?.command, path: patterns?.join(", ") }
    await signal("session.ask", session, { tool_name: permission, tool_input })
  }

  // It is asked for before every request. Keeping it the same also keeps the provider's prompt cache.
  function briefing(id, source = created.has(id) ? "startup" : "resume") {
    if (!briefings.has(id)) briefings.set(id, ask(created.get(id) ? "subagent.start" : "session.start", id, { source }))
    return briefings.get(id)
  }

  const call = (tool, id, args) => ({ tool_name: tool, tool_use_id: id, tool_input: args })

  const before = safely(async ({ tool, sessionID, callID }, { args }) => {
    if (!WATCHED.includes(tool)) return
    const { deny, context } = await ask("tool.before", sessionID, call(tool, callID, args))
    if (context) notes.set(sessionID + callID, context)
    return deny
  })

  return {
    config: safely((config) => {
      config.mcp = { ...config.mcp, learnboard: { type: "local", command: SERVER, ...config.mcp?.learnboard } }
    }),

    event: safely(async ({ event: { type, properties } }) => {
      const { sessionID, info, part } = properties
      if (type === "session.created") {
        created.set(info.id, info.parentID)
      } else if (type === "session.compacted") {
        briefings.delete(sessionID)
        await briefing(sessionID, "compact")
      } else if (type === "session.idle" && !created.get(sessionID)) {
        for (const [id, request] of requests) if (mainOf(request.sessionID) === sessionID) requests.delete(id)
        await signal("session.idle", sessionID)
      } else if (/^(permission|question)\.(asked|replied|rejected)$/.test(type)) {
        if (type.endsWith(".asked")) requests.set(properties.id, properties)
        else requests.delete(properties.requestID)
        await signalRequests(mainOf(sessionID))
      } else if (type === "message.part.updated" && part.state?.status === "error") {
        notes.delete(part.sessionID + part.callID)
        const failure = { ...call(part.tool, part.callID, part.state.input), error: part.state.error }
        if (part.tool === "read") await tell("tool.error", part.sessionID, failure)
      }
    }),

    "experimental.chat.system.transform": safely(async ({ sessionID }, { system }) => {
      const { context } = sessionID ? await briefing(sessionID) : {}
      // Some providers take only one system message.
      if (context) system.push([system.pop(), context].filter(Boolean).join("\n\n"))
    }),

    "chat.message": safely(async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      if (!typed.length || created.get(sessionID)) return
      await briefing(sessionID) // First, so that recall repeats nothing from it.
      const prompt = typed.map((part) => part.text).join("\n")
      const { context: text } = await ask("chat.message", sessionID, { prompt })
      const id = `${parts.at(-1).id}${parts.length}` // Parts are kept in the order of their ids.
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    }),

    "tool.execute.before": async (input, output) => {
      const denial = await before(input, output)
      if (denial) throw new Error(denial)
    },

    "tool.execute.after": safely(async ({ tool, sessionID, callID, args }, result) => {
      if (!WATCHED.includes(tool) && !tool.startsWith("learnboard_")) return
      const tool_response = { output: result.output, exit: result.metadata?.exit, outputPath: result.metadata?.outputPath }
      const { context } = await ask("tool.after", sessionID, { ...call(tool, callID, args), tool_response })
      const told = [notes.get(sessionID + callID), context].filter(Boolean).join("\n\n")
      notes.delete(sessionID + callID)
      if (told && WATCHED.includes(tool)) result.output += `\n\n${told}`
    }),

    dispose: safely(async () => {
      await Promise.all([signalled, ...pending])
      await Promise.all([...briefings.keys()].filter((id) => !created.get(id)).map((id) => ask("session.end", id)))
    }),
  }
}
