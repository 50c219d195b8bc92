// Runs LangGraph agents side by side, each of which asks for a refund twice, and prints what was paid. The models are scripted.
import { LangChainInstrumentation } from '@arizeai/openinference-instrumentation-langchain'
import * as callbacks from '@langchain/core/callbacks/manager'
import { BaseChatModel } from '@langchain/core/language_models/chat_models'
import { AIMessage } from '@langchain/core/messages'
import { trace } from '@opentelemetry/api'
import { NodeSDK } from '@opentelemetry/sdk-node'
import { createAgent, tool } from 'langchain'
import { SpanwatchProcessor } from 'spanwatch/sdk'
import { z } from 'zod'

const spanwatch = new SpanwatchProcessor({ onFinding: ({ message }) => console.error(message) })
new NodeSDK({
  spanProcessors: [spanwatch],
  metricReaders: [],
  logRecordProcessors: [],
  autoDetectResources: false,
}).start()
new LangChainInstrumentation().manuallyInstrument(callbacks)

/** The orders that each model call asks to refund. Order F fails the first time. */
const SCRIPTS = { again: ['A', 'A'], batch: ['AA'], different: ['A', 'B'], retry: ['F', 'F', 'F'] }

class ScriptedModel extends BaseChatModel {
  constructor(script, prefix) {
    super({})
    Object.assign(this, { script, prefix })
  }

  _llmType() {
    return 'scripted'
  }

  bindTools() {
    return this
  }

  async _generate(messages) {
    const step = messages.filter(({ type }) => type === 'ai').length
    const calls = [...(this.script[step] ?? [])].map((order, index) => ({
      id: `${this.prefix}_${step}_${index}`,
      name: 'issue_refund',
      args: { order_id: order, amount: 59 },
    }))
    const message = new AIMessage({ content: calls.length > 0 ? '' : 'I have issued the refund.', tool_calls: calls })
    return { generations: [{ text: message.text, message }] }
  }
}

async function run(name, idPrefix) {
  let paid = ''
  let hasFailed = false
  const refund = spanwatch.gate('issue_refund', async ({ order_id }) => {
    await new Promise((resolve) => setTimeout(resolve, 10))
    if (order_id === 'F' && !hasFailed) {
      hasFailed = true
      throw new Error('502 Bad Gateway')
    }
    paid += order_id
    return { status: 'refunded', id: `re_${paid.length}` }
  })
  const schema = z.object({ order_id: z.string(), amount: z.number(), currency: z.string().default('EUR') })
  const tools = [tool(refund, { name: 'issue_refund', description: 'Refunds an order.', schema })]
  const agent = createAgent({ model: new ScriptedModel(SCRIPTS[name], idPrefix), tools })
  const { messages } = await agent.invoke({ messages: [{ role: 'user', content: 'Please refund my order.' }] })
  const refusals = messages.filter(({ text }) => text.startsWith('Refused by spanwatch'))
  console.log(`${name}: paid ${paid}, refused ${refusals.length}`)
}

// LangChain makes no span active, so a run is told by its calls' ids, by a guard, or by a span around it.
for (const start of [
  (name) => run(name, crypto.randomUUID()),
  (name) => spanwatch.guard(() => run(name, 'call')),
  (name) => trace.getTracer('test').startActiveSpan('request', (span) => run(name, 'call').finally(() => span.end())),
])
  await Promise.all(Object.keys(SCRIPTS).map(start))
