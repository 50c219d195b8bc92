// Runs AI SDK agents side by side, each of which asks for a refund twice, and prints what was paid. The models are scripted.
import { OpenTelemetry } from '@ai-sdk/otel'
import { NodeSDK } from '@opentelemetry/sdk-node'
import { generateText, isStepCount, registerTelemetry, simulateReadableStream, streamText, tool } from 'ai'
import { MockLanguageModelV4 } from 'ai/test'
import { SpanwatchProcessor } from 'spanwatch/sdk'
import { z } from 'zod'

const spanwatch = new SpanwatchProcessor({ onFinding: ({ message }) => console.error(message) })
new NodeSDK({
  spanProcessors: [spanwatch],
  metricReaders: [],
  logRecordProcessors: [],
  autoDetectResources: false,
}).start()
registerTelemetry(new OpenTelemetry())

/** The orders that each model call asks to refund. Order F fails the first time. */
const SCRIPTS = { again: ['A', 'A'], batch: ['AA'], different: ['A', 'B'], retry: ['F', 'F', 'F'] }

function modelFor(script) {
  let step = 0
  const answer = () => {
    const calls = [...(script[step++] ?? [])].map((order, index) => ({
      type: 'tool-call',
      toolCallId: `call_${step}_${index}`,
      toolName: 'issue_refund',
      input: JSON.stringify({ order_id: order, amount: 59 }),
    }))
    const finishReason = { unified: calls.length > 0 ? 'tool-calls' : 'stop' }
    return { calls, finishReason, usage: { inputTokens: { total: 900 }, outputTokens: { total: 50 } } }
  }
  const text = 'I have issued the refund.'
  return new MockLanguageModelV4({
    async doGenerate() {
      const { calls, ...rest } = answer()
      return { content: calls.length > 0 ? calls : [{ type: 'text', text }], warnings: [], ...rest }
    },
    async doStream() {
      const { calls, ...rest } = answer()
      const words = ['text-start', 'text-delta', 'text-end'].map((type) => ({ type, id: 't', delta: text }))
      const chunks = [...(calls.length > 0 ? calls : words), { type: 'finish', ...rest }]
      return { stream: simulateReadableStream({ chunks, chunkDelayInMs: 5 }) }
    },
  })
}

async function run(generate, name) {
  let paid = ''
  let hasFailed = false
  const execute = spanwatch.gate('issue_refund', async ({ order_id }) => {
    await new Promise((resolve) => setTimeout(resolve, 10))
    if (order_id === 'F' && !hasFailed) {
      hasFailed = true
      throw new Error('502 Bad Gateway')
    }
    paid += order_id
    return { status: 'refunded', id: `re_${paid.length}` }
  })
  const inputSchema = z.object({ order_id: z.string(), amount: z.number(), currency: z.string().default('EUR') })
  const model = modelFor(SCRIPTS[name])
  const tools = { issue_refund: tool({ inputSchema, execute }) }
  await (await generate({ model, tools, prompt: 'Please refund my order.', stopWhen: isStepCount(9) })).text
  const sent = JSON.stringify([...model.doGenerateCalls, ...model.doStreamCalls].at(-1).prompt)
  console.log(`${name}: paid ${paid}, refused ${sent.split('Refused by spanwatch').length - 1}`)
}

await Promise.all(
  [generateText, streamText].flatMap((generate) => Object.keys(SCRIPTS).map((name) => run(generate, name))),
)
