import { context, trace } from '@opentelemetry/api'
import { node } from '@opentelemetry/sdk-node'
import { onTestFinished } from 'vitest'
import { SpanwatchProcessor } from '../../src/sdk/index.ts'

// For its context manager.
new node.NodeTracerProvider().register()

const text = (content) => ({ type: 'text', content })
export const REFUND = ['issue_refund', { order_id: 'A-1042', amount: 59 }]

/**
 * A small agent framework on the real OpenTelemetry SDK, whose tools are gated. Its `layout` is that of the spans:
 * `flat`, `steps` (each in a span of its own), `streamed` (the model's ends after its tools), `tools` or `models` (only
 * those have spans).
 */
export function shop({ layout = 'flat', tools = {}, defaults, gate, content = true, sampler, ...options } = {}) {
  const heard = []
  const faults = []
  const ran = []
  const note = (message) => faults.push(message)
  const logger = { info() {}, warn: note, error: note }
  const processor = new SpanwatchProcessor({ onFinding: (finding) => heard.push(finding), logger, ...options })
  onTestFinished(() => processor.shutdown())
  const tracer = new node.NodeTracerProvider({ spanProcessors: [processor], sampler }).getTracer('test')
  const captured = (values) =>
    content ? Object.fromEntries(Object.entries(values).map(([key, value]) => [key, JSON.stringify(value)])) : {}
  const within = async (name, attributes, work) => {
    const span = tracer.startSpan(name, { attributes })
    try {
      return await context.with(trace.setSpan(context.active(), span), () => work(span))
    } finally {
      span.end()
    }
  }
  const pause = () => new Promise((resolve) => setTimeout(resolve, 3))
  const all = { issue_refund: () => ({ status: 'refunded', id: `re_${1000 + ran.length}` }), ...tools }

  async function runTool([name, args], toolCallId) {
    const work = async (given) => {
      ran.push(name)
      await pause()
      return all[name](given)
    }
    const call = () =>
      processor
        .gate(
          name,
          work,
          gate,
        )({ ...defaults, ...args }, { toolCallId })
        .catch(({ message }) => `Error: ${message}`)
    if (layout === 'models') return call()
    const named = {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': name,
      'gen_ai.tool.call.id': toolCallId,
    }
    return within(`execute_tool ${name}`, named, async (span) => {
      const result = await call()
      span.setAttributes(captured({ 'gen_ai.tool.call.arguments': args, 'gen_ai.tool.call.result': result }))
      return result
    })
  }

  /** A move is `{ user }`, `{ say }`, `{ waitMs }`, a call as `[name, args]`, or a list of calls. Gives their results. */
  function run(moves, attributes = {}) {
    const messages = []
    const results = []
    async function step(calls, say) {
      const ids = calls.map((_, index) => `call_${results.length + index}`)
      const parts = say
        ? [text(say)]
        : calls.map(([name, args], at) => ({ type: 'tool_call', id: ids[at], name, arguments: args }))
      const answer = { role: 'assistant', parts }
      const chat = {
        'gen_ai.operation.name': 'chat',
        'gen_ai.request.model': 'gpt-4o',
        'gen_ai.response.finish_reasons': [say ? 'stop' : 'tool_call'],
        ...captured({ 'gen_ai.input.messages': messages, 'gen_ai.output.messages': [answer] }),
      }
      const span = layout === 'tools' ? undefined : tracer.startSpan('chat', { attributes: chat })
      await pause()
      if (layout !== 'streamed') span?.end()
      const given = await Promise.all(calls.map((call, at) => runTool(call, ids[at])))
      if (layout === 'streamed') span.end()
      results.push(...given)
      const replies = given.map((response, at) => ({ type: 'tool_call_response', id: ids[at], response }))
      messages.push(answer, ...replies.map((part) => ({ role: 'tool', parts: [part] })))
    }
    const agent = { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': 'support', ...attributes }
    return within('invoke_agent support', agent, async () => {
      for (const move of moves) {
        const take = () => step(move.say ? [] : Array.isArray(move[0]) ? move : [move], move.say)
        if (move.user) messages.push({ role: 'user', parts: [text(move.user)] })
        else if (move.waitMs) await new Promise((resolve) => setTimeout(resolve, move.waitMs))
        else await (layout === 'steps' ? within('step', {}, take) : take())
      }
      return results
    })
  }
  return { processor, run, ran, heard, faults, within }
}
