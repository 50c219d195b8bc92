import { createOpenAI } from '@ai-sdk/openai'
import { NodeSDK } from '@opentelemetry/sdk-node'
import * as ai from 'ai'
import { z } from 'zod'

const sdk = new NodeSDK()
sdk.start()

// Up to version 6 the SDK makes its own spans. From 7 an integration does.
if (ai.registerTelemetry) {
  const { OpenTelemetry } = await import('@ai-sdk/otel')
  ai.registerTelemetry(new OpenTelemetry())
}

const lookupOrder = ai.tool({
  description: 'Look an order up by its id.',
  inputSchema: z.object({ order_id: z.string() }),
  execute: async ({ order_id: id }) =>
    id.startsWith('A')
      ? `No order matches ${id}.`
      : `Order ${id} has shipped, in a parcel of ${Number(id.slice(2)) % 97} items.`,
})

const isContentOn = process.env.CAPTURE_CONTENT === 'on'
const telemetry = { isEnabled: true, functionId: 'support', recordInputs: isContentOn, recordOutputs: isContentOn }

for (const prompt of process.argv.slice(2)) {
  const call = {
    model: createOpenAI().chat('gpt-4o'),
    system: "You are a shop's support agent. Look orders up and tell the customer where they are.",
    prompt,
    tools: { lookup_order: lookupOrder },
    stopWhen: ai.stepCountIs(50),
    [ai.registerTelemetry ? 'telemetry' : 'experimental_telemetry']: telemetry,
  }
  if (process.env.CAPTURE_VARIANT === 'stream') await ai.streamText(call).consumeStream()
  else await ai.generateText(call)
}
await sdk.shutdown()
