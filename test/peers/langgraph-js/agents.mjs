// Starts guarded LangGraph runs together, in every order, and prints how each ended. The models are scripted.
import { LangChainInstrumentation } from '@arizeai/openinference-instrumentation-langchain'
import * as callbacks from '@langchain/core/callbacks/manager'
import { BaseChatModel } from '@langchain/core/language_models/chat_models'
import { AIMessage } from '@langchain/core/messages'
import { NodeSDK } from '@opentelemetry/sdk-node'
import { createAgent, tool } from 'langchain'
import { SpanwatchProcessor } from 'spanwatch/sdk'
import { z } from 'zod'

const CALLS = 8
const spanwatch = new SpanwatchProcessor()
new NodeSDK({
  spanProcessors: [spanwatch],
  metricReaders: [],
  logRecordProcessors: [],
  autoDetectResources: false,
}).start()
new LangChainInstrumentation().manuallyInstrument(callbacks)

class ScriptedModel extends BaseChatModel {
  _llmType() {
    return 'scripted'
  }

  bindTools() {
    return this
  }

  async _generate(messages) {
    const calls = messages.filter(({ type }) => type === 'tool').length
    const id = messages[0].content === 'looping' ? 7 : 100 + calls
    const toolCalls = calls < CALLS ? [{ id: crypto.randomUUID(), name: 'find_order', args: { id } }] : []
    const message = new AIMessage({ content: calls < CALLS ? '' : 'Done.', tool_calls: toolCalls })
    return { generations: [{ text: message.text, message }] }
  }
}

const findOrder = tool(({ id }) => (id === 7 ? 'No results.' : `Order ${id} has ${id - 99} items.`), {
  name: 'find_order',
  description: 'Finds an order.',
  schema: z.object({ id: z.number() }),
})
const agent = createAgent({ model: new ScriptedModel({}), tools: [findOrder] })

const run = (task) =>
  spanwatch.guard(async (signal) => {
    await agent.invoke({ messages: [{ role: 'user', content: task }] }, { signal }).catch((error) => {
      if (!signal.aborted) throw error
    })
    console.log(`${task}: ${signal.reason?.finding.detector ?? 'finished'}`)
  })

for (let round = 0; round < 5; round++)
  for (const tasks of [
    ['looping', 'healthy'],
    ['healthy', 'looping'],
    ['healthy', 'looping', 'healthy'],
  ])
    await Promise.all(tasks.map(run))
