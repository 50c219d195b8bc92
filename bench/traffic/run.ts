import type { AttributeValue, Resource, Scope, Span } from '../../src/otlp/types.ts'
import { digest } from '../../src/support/hash.ts'
import { Writer } from './writer.ts'

export interface RunShape {
  /** Each is a model call and a tool call. A last model call answers, and then the root span ends. */
  readonly turns: number
  readonly resultBytes: number
  /** How many of the latest turns each model call sends again. By default all. */
  readonly window?: number
  /** Stops before the answer and the root span. */
  readonly isOpen?: boolean
  /** Makes the same call, with the same result, in every turn. */
  readonly loops?: boolean
}

const MODEL = 'gpt-4.1'
const INSTRUCTIONS = 'You are a support assistant. Use the tools to answer questions about orders.'
const PROSE_TOOLS = ['read_page', 'read_ticket']
const TOOLS = [...PROSE_TOOLS, 'list_orders', 'get_account']
const BYTES_PER_TOKEN = 4
const SPAN_NS = 400_000_000

const resource: Resource = {
  attributes: new Map([
    ['service.name', 'support-bot'],
    ['telemetry.sdk.language', 'python'],
    ['telemetry.sdk.name', 'opentelemetry'],
  ]),
  droppedAttributesCount: 0,
  entityRefs: [],
  schemaUrl: '',
}
const scope: Scope = { name: 'bench', version: '1', attributes: new Map(), droppedAttributesCount: 0, schemaUrl: '' }
const EMPTY = { droppedAttributesCount: 0, events: [], droppedEventsCount: 0, links: [], droppedLinksCount: 0 }
const PLAIN = { resource, scope, traceState: '', flags: 256, kind: 3, statusCode: 0, statusMessage: '', ...EMPTY }

const message = (role: string, ...parts: object[]) => JSON.stringify({ role, parts })
const text = (content: string) => ({ type: 'text', content })

function toolUse(writer: Writer, resultBytes: number) {
  const name = writer.pick(TOOLS)
  const result = PROSE_TOOLS.includes(name) ? writer.prose(resultBytes) : writer.records(resultBytes)
  return { name, given: { query: writer.words(3), id: writer.below(1e6) }, result }
}

/** One agent's spans, in the GenAI conventions and in the order in which they end. */
export function* agentRun(seed: string, shape: RunShape): Generator<Span, void> {
  const writer = new Writer(seed)
  const traceId = digest(seed)
  const rootId = digest(traceId).slice(0, 16)
  const beganNs = BigInt(Date.now()) * 1_000_000n
  let clock = beganNs

  function span(operation: string, subject: string, attributes: Record<string, AttributeValue>): Span {
    const startNs = clock + BigInt(1 + writer.below(1e6))
    clock = startNs + BigInt(SPAN_NS + writer.below(SPAN_NS))
    return {
      ...PLAIN,
      traceId,
      spanId: digest(traceId + clock).slice(0, 16),
      parentSpanId: rootId,
      name: `${operation} ${subject}`,
      startNs,
      endNs: clock,
      attributes: new Map(Object.entries({ 'gen_ai.operation.name': operation, ...attributes })),
    }
  }

  const opening = [message('system', text(INSTRUCTIONS)), message('user', text(writer.sentence()))]
  const turns: string[] = []
  function chat(output: string): Span {
    const input = `[${[...opening, ...turns.slice(-(shape.window ?? turns.length))].join(',')}]`
    return span('chat', MODEL, {
      'gen_ai.provider.name': 'openai',
      'gen_ai.request.model': MODEL,
      'gen_ai.usage.input_tokens': BigInt(Math.ceil(input.length / BYTES_PER_TOKEN)),
      'gen_ai.usage.output_tokens': BigInt(Math.ceil(output.length / BYTES_PER_TOKEN)),
      'gen_ai.input.messages': input,
      'gen_ai.output.messages': `[${output}]`,
    })
  }

  let use = toolUse(writer, shape.resultBytes)
  for (let turn = 0; turn < shape.turns; turn++) {
    if (!shape.loops) use = toolUse(writer, shape.resultBytes)
    const id = `call_${turn}`
    const call = { type: 'tool_call', id, name: use.name, arguments: use.given }
    const request = message('assistant', text(writer.sentence()), call)
    yield chat(request)
    yield span('execute_tool', use.name, {
      'gen_ai.tool.name': use.name,
      'gen_ai.tool.call.id': id,
      'gen_ai.tool.call.arguments': JSON.stringify(use.given),
      'gen_ai.tool.call.result': use.result,
    })
    turns.push(`${request},${message('tool', { type: 'tool_call_response', id, response: use.result })}`)
  }
  if (shape.isOpen) return
  const quoted = use.result.match(/[A-Z][\w ]+\./g)?.slice(0, 3) ?? []
  yield chat(message('assistant', text([...quoted, writer.sentence()].join(' '))))
  const root = span('invoke_agent', 'support', { 'gen_ai.agent.name': 'support' })
  yield { ...root, spanId: rootId, parentSpanId: '', startNs: beganNs }
}
