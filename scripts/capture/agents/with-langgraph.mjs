import { LangChainInstrumentation } from '@arizeai/openinference-instrumentation-langchain'
import * as callbacks from '@langchain/core/callbacks/manager'
import { Command, interrupt, MemorySaver } from '@langchain/langgraph'
import { ChatOpenAI } from '@langchain/openai'
import { NodeSDK } from '@opentelemetry/sdk-node'
import { createAgent, tool } from 'langchain'
import * as shop from './shop.mjs'

const sdk = new NodeSDK()
sdk.start()
new LangChainInstrumentation().manuallyInstrument(callbacks)

function lookUp(input) {
  if (shop.VARIANT === 'approval') interrupt('Look this order up?')
  return shop.lookupOrder(input)
}

const agent = createAgent({
  name: shop.AGENT,
  model: new ChatOpenAI({ model: 'gpt-4o' }),
  systemPrompt: shop.INSTRUCTIONS,
  tools: [tool(lookUp, { name: 'lookup_order', description: shop.DESCRIPTION, schema: shop.SCHEMA })],
  checkpointer: new MemorySaver(),
})

for (const [number, content] of shop.TASKS.entries()) {
  const config = { configurable: { thread_id: `thread-${number}` } }
  let state = await agent.invoke({ messages: [{ role: 'user', content }] }, config)
  while (state.__interrupt__) state = await agent.invoke(new Command({ resume: 'yes' }), config)
}
await sdk.shutdown()
