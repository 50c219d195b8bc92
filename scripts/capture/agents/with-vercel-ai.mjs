import { createOpenAI } from '@ai-sdk/openai'
import { NodeSDK } from '@opentelemetry/sdk-node'
import * as ai from 'ai'
import * as shop from './shop.mjs'

const sdk = new NodeSDK()
sdk.start()

// Up to version 6 the SDK makes its own spans. From 7 an integration does.
if (ai.registerTelemetry) {
  const { OpenTelemetry } = await import('@ai-sdk/otel')
  ai.registerTelemetry(new OpenTelemetry())
}

const lookupOrder = ai.tool({ description: shop.DESCRIPTION, inputSchema: shop.SCHEMA, execute: shop.lookupOrder })

const isContentOn = process.env.CAPTURE_CONTENT === 'on'
const telemetry = { isEnabled: true, functionId: shop.AGENT, recordInputs: isContentOn, recordOutputs: isContentOn }

for (const prompt of shop.TASKS) {
  const call = {
    model: createOpenAI().chat('gpt-4o'),
    system: shop.INSTRUCTIONS,
    prompt,
    tools: { lookup_order: lookupOrder },
    stopWhen: ai.stepCountIs(50),
    [ai.registerTelemetry ? 'telemetry' : 'experimental_telemetry']: telemetry,
  }
  if (shop.VARIANT === 'stream') await ai.streamText(call).consumeStream()
  else await ai.generateText(call)
}
await sdk.shutdown()
