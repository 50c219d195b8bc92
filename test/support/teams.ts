import { Script } from './script.ts'

export const toolSpan = (name, more = {}) => ({
  'gen_ai.operation.name': 'execute_tool',
  'gen_ai.tool.name': name,
  ...more,
})

/** A model asks for `tool`, and `body` plays inside that tool's span: in an agent's span, unless `agent` is null. */
export function delegate(script, { tool = 'start_agent', args, agent = 'helper', text, result = 'Done.' }, body) {
  script.calls([{ name: tool, args, ran: false }], { text })
  const { id } = script.messages.at(-1).parts.at(-1)
  const values = toolSpan(tool, {
    'gen_ai.tool.call.id': id,
    'gen_ai.tool.call.arguments': JSON.stringify(args),
    'gen_ai.tool.call.result': result,
  })
  const { messages } = script
  script.within(`execute_tool ${tool}`, values, (inner) => (agent ? inner.agent(agent, body) : body(inner.forget())))
  script.messages = [...messages, { role: 'tool', parts: [{ type: 'tool_call_response', id, response: result }] }]
  return script
}

/** Agents take turns in one trace, each given the last one's words. */
export function exchange(lines, { names = ['ada', 'bo'], wrap = (line) => line, script = new Script() } = {}) {
  for (let at = 1; at < lines.length; at++)
    script.agent(names[at % names.length], (s) => s.user(wrap(lines[at - 1])).say(lines[at]))
  return script.end()
}

/** Agents run one after another: `[name, task, answer]` each. */
export function pipeline(stages, options) {
  const script = new Script(options)
  for (const [name, task, answer = 'Done.'] of stages) script.agent(name, (s) => s.user(task).say(answer))
  return script.end()
}
