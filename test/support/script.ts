import { createHash } from 'node:crypto'
import type { Attributes, AttributeValue, Span } from '../../src/otlp/types.ts'

const hexId = (seed, length) => createHash('sha256').update(seed).digest('hex').slice(0, length)
const asText = (value) => (value === undefined || typeof value === 'string' ? value : JSON.stringify(value))
const textPart = (content) => ({ type: 'text', content })

export const START_MS = Date.UTC(2026, 11, 1)
const SPAN_MS = 1000
const GAP_MS = 10

/** Whole numbers become OTLP integers. */
export function attributes(values): Attributes {
  const convert = (value): AttributeValue =>
    Array.isArray(value) ? value.map(convert) : Number.isInteger(value) ? BigInt(value) : value
  return new Map(Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : [[key, convert(value)]])))
}

export function makeSpan(fields): Span {
  return {
    resource: resourceOf({ 'service.name': 'test-service' }),
    scope: { name: 'test', version: '', attributes: new Map(), droppedAttributesCount: 0, schemaUrl: '' },
    traceId: hexId('trace', 32),
    spanId: hexId('span', 16),
    parentSpanId: '',
    traceState: '',
    flags: 0,
    name: 'span',
    kind: 1,
    startNs: BigInt(START_MS) * 1_000_000n,
    endNs: BigInt(START_MS + SPAN_MS) * 1_000_000n,
    attributes: new Map(),
    droppedAttributesCount: 0,
    events: [],
    droppedEventsCount: 0,
    links: [],
    droppedLinksCount: 0,
    statusCode: 0,
    statusMessage: '',
    ...fields,
  }
}

export function resourceOf(values) {
  return { attributes: attributes(values), droppedAttributesCount: 0, entityRefs: [], schemaUrl: '' }
}

/**
 * Writes the spans of an agent's run in the GenAI conventions, in the order in which they end.
 *
 *   new Script().user('Weather?').call('search', { q: 'Oslo' }, 'No results.').say('I cannot tell.').end()
 *
 * Options: seed (for ids), service, agent, model, provider, system, conversation, startMs, resource (attributes),
 * agentAttributes, usage ([input, output] for each model call), toolSpans: false, content: false,
 * resend: false (send only new messages).
 */
export class Script {
  spans: Span[] = []
  traceId: string
  private options
  private resource
  private messages = []
  private sent = 0
  private ids = 0
  private nowMs: number
  private parent

  constructor(options = {}) {
    this.options = {
      seed: 'run',
      service: 'test-service',
      agent: 'agent',
      model: 'gpt-4o',
      provider: 'openai',
      ...options,
    }
    this.resource = resourceOf({ 'service.name': this.options.service, ...this.options.resource })
    this.nowMs = this.options.startMs ?? START_MS
    this.beginTrace()
  }

  user(text) {
    this.messages.push({ role: 'user', parts: [textPart(text)] })
    return this
  }

  /** Drops the history, as a compaction or the next item of a batch does. */
  forget() {
    this.messages = []
    this.sent = 0
    return this
  }

  wait(ms) {
    this.nowMs += ms
    return this
  }

  /** A model call that answers in words. Options: reasoning, usage, model, error, attributes. */
  say(text, options = {}) {
    return this.chat([], { ...options, text })
  }

  /** A model call that asks for one tool, and that tool's span. Options: those of `say`, text, error, toolAttributes. */
  call(name, args, result, { error, ...options } = {}) {
    return this.calls([{ name, args, result, error }], options)
  }

  /** A model call that asks for tools in parallel: `{ name, args, result, error, ran }` each. */
  calls(calls, options = {}) {
    const ids = calls.map(() => `call_${this.nextId()}`)
    this.chat(
      calls.map(({ name, args }, index) => ({ type: 'tool_call', id: ids[index], name, arguments: args })),
      options,
    )
    const startMs = this.nowMs
    calls.forEach(({ name, args, result, error, ran = true }, index) => {
      if (!ran) return
      this.nowMs = startMs + index
      if (this.options.toolSpans === false) this.wait(SPAN_MS)
      else this.tool(name, args, result, { error, id: ids[index], attributes: options.toolAttributes })
      const response = { type: 'tool_call_response', id: ids[index], response: error ?? result }
      this.messages.push({ role: 'tool', parts: [response] })
    })
    return this
  }

  /** A tool's span alone. Options: error, id, attributes, durationMs. */
  tool(name, args, result, options = {}) {
    const own = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': name, 'gen_ai.tool.call.id': options.id }
    const content = this.content({ 'gen_ai.tool.call.arguments': args, 'gen_ai.tool.call.result': result })
    return this.span(`execute_tool ${name}`, { ...own, ...content, ...options.attributes }, options)
  }

  /** Documents are texts, or `{ id, content, score }`. */
  retrieve(query, documents) {
    const listed = documents.map((doc, index) => (typeof doc === 'string' ? { id: `doc-${index}`, content: doc } : doc))
    const content = this.content({ 'gen_ai.retrieval.query.text': query, 'gen_ai.retrieval.documents': listed })
    return this.span('retrieval docs', { 'gen_ai.operation.name': 'retrieval', ...content })
  }

  /** Any span under the current agent. Options: error, durationMs. */
  span(name, values = {}, { error, durationMs = SPAN_MS } = {}) {
    const startMs = this.nowMs
    this.nowMs += durationMs
    this.push({ spanId: this.nextId(), parentSpanId: this.parent.spanId, name, startMs, values, error })
    return this
  }

  /** Plays `body` inside a span of its own. */
  within(name, values, body) {
    const outer = this.parent
    this.parent = { spanId: this.nextId(), startMs: this.nowMs }
    body(this)
    this.push({ ...this.parent, parentSpanId: outer.spanId, name, values })
    this.parent = outer
    return this
  }

  /** A sub-agent, with messages of its own. */
  agent(name, body, values = {}) {
    const { messages, sent } = this
    this.messages = []
    this.sent = 0
    this.within(`invoke_agent ${name}`, { ...agentAttributes(name), ...values }, body)
    this.messages = messages
    this.sent = sent
    return this
  }

  /** Ends the trace, and begins the conversation's next. */
  nextTrace() {
    this.end()
    this.beginTrace()
    return this
  }

  /** Ends the root span, and gives all spans. For a run that is still going, take `spans` instead. */
  end(): Span[] {
    const { agent, conversation, agentAttributes: more } = this.options
    const values = { ...agentAttributes(agent), 'gen_ai.conversation.id': conversation, ...more }
    this.push({ ...this.parent, parentSpanId: '', name: `invoke_agent ${agent}`, values })
    return this.spans
  }

  private chat(toolCalls, { text, reasoning, usage = this.options.usage, model = this.options.model, ...options }) {
    const parts = [
      ...(reasoning === undefined ? [] : [{ type: 'reasoning', content: reasoning }]),
      ...(text === undefined ? [] : [textPart(text)]),
      ...toolCalls,
    ]
    const finish = toolCalls.length > 0 ? 'tool_call' : 'stop'
    const values = {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': this.options.provider,
      'gen_ai.request.model': model,
      'gen_ai.usage.input_tokens': usage?.[0],
      'gen_ai.usage.output_tokens': usage?.[1],
      ...this.content({
        'gen_ai.system_instructions': this.options.system && [textPart(this.options.system)],
        'gen_ai.input.messages': this.messages.slice(this.options.resend === false ? this.sent : 0),
        'gen_ai.output.messages': options.error ? undefined : [{ role: 'assistant', parts, finish_reason: finish }],
      }),
      ...options.attributes,
    }
    if (!options.error) this.messages.push({ role: 'assistant', parts })
    this.sent = this.messages.length
    return this.span(`chat ${model}`, values, options)
  }

  private content(values) {
    if (this.options.content === false) return {}
    return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, asText(value)]))
  }

  private push({ spanId, parentSpanId, name, startMs, values, error }) {
    this.spans.push(
      makeSpan({
        resource: this.resource,
        traceId: this.traceId,
        spanId,
        parentSpanId,
        name,
        startNs: BigInt(startMs) * 1_000_000n,
        endNs: BigInt(this.nowMs) * 1_000_000n,
        attributes: attributes({ 'error.type': error && 'error', ...values }),
        statusCode: error ? 2 : 0,
        statusMessage: error ?? '',
      }),
    )
    this.nowMs += GAP_MS
  }

  private beginTrace() {
    this.traceId = hexId(`${this.options.seed} trace ${this.ids}`, 32)
    this.parent = { spanId: this.nextId(), startMs: this.nowMs }
  }

  private nextId() {
    return hexId(`${this.options.seed} ${this.ids++}`, 16)
  }
}

function agentAttributes(name) {
  return { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': name }
}
