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

const operationOf = (span) => span.attributes.get('gen_ai.operation.name')

/** As a graph framework records a run: each model call and tool in a node's span of its own. */
export const inNodes = (spans) =>
  spans.flatMap((span) => {
    if (operationOf(span) === 'invoke_agent') return [span]
    const spanId = [...span.spanId].reverse().join('')
    const node = { ...span, spanId, name: 'node', attributes: new Map(), endNs: span.endNs + 300_000n, statusCode: 0 }
    return [{ ...span, parentSpanId: spanId }, node]
  })

/** With plain spans in place of the agents', as where only the model's SDK is instrumented. */
export const withoutAgents = (spans) =>
  spans.map((span) => {
    if (operationOf(span) !== 'invoke_agent') return span
    const kept = [...span.attributes].filter(([key]) => key === 'gen_ai.conversation.id')
    return { ...span, name: 'run', attributes: new Map(kept) }
  })

/** In OpenInference's attributes. */
export const asOpenInference = (spans) =>
  spans.map((span) => {
    const get = (key) => span.attributes.get(`gen_ai.${key}`)
    const values = {
      'openinference.span.kind':
        { chat: 'LLM', execute_tool: 'TOOL', invoke_agent: 'AGENT' }[operationOf(span)] ?? 'CHAIN',
      'session.id': get('conversation.id'),
      'agent.name': get('agent.name'),
      'tool.name': get('tool.name'),
      'input.value': get('tool.call.arguments'),
      'output.value': get('tool.call.result'),
      'llm.model_name': get('request.model'),
      'llm.provider': get('provider.name'),
      'llm.token_count.prompt': get('usage.input_tokens'),
      'llm.token_count.completion': get('usage.output_tokens'),
      'llm.token_count.prompt_details.cache_read': get('usage.cache_read.input_tokens'),
      'llm.token_count.prompt_details.cache_write': get('usage.cache_write.input_tokens'),
    }
    const list = (key) => JSON.parse(get(key) ?? '[]')
    for (const [at, tool] of list('tool.definitions').entries())
      values[`llm.tools.${at}.tool.json_schema`] = JSON.stringify(tool)
    const system = get('system_instructions') ? [{ role: 'system', parts: list('system_instructions') }] : []
    const sides = { input: [...system, ...list('input.messages')], output: list('output.messages') }
    for (const [side, messages] of Object.entries(sides))
      for (const [at, { role, parts }] of messages.entries()) {
        const prefix = `llm.${side}_messages.${at}.message`
        values[`${prefix}.role`] = role
        for (const [n, { type, id, name, arguments: given, content, response }] of parts.entries()) {
          const asText = (value) => (typeof value === 'string' ? value : JSON.stringify(value))
          const call = `${prefix}.tool_calls.${n}.tool_call`
          if (type === 'tool_call')
            Object.assign(values, {
              [`${call}.id`]: id,
              [`${call}.function.name`]: name,
              [`${call}.function.arguments`]: asText(given),
            })
          else
            Object.assign(values, {
              [`${prefix}.content`]: content ?? asText(response),
              [`${prefix}.tool_call_id`]: id,
            })
        }
      }
    const name = get('agent.name') ?? get('tool.name') ?? span.name
    return { ...span, name, attributes: new Map(Object.entries(values).filter(([, value]) => value !== undefined)) }
  })
