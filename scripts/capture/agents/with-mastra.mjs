import { createOpenAI } from '@ai-sdk/openai'
import { Mastra } from '@mastra/core'
import { Agent } from '@mastra/core/agent'
import { createTool } from '@mastra/core/tools'
import { Observability } from '@mastra/observability'
import { OtelExporter } from '@mastra/otel-exporter'
import * as shop from './shop.mjs'

const endpoint = process.env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT
const exporter = new OtelExporter({ provider: { custom: { endpoint, protocol: 'http/json' } } })
const observability = new Observability({ configs: { otel: { serviceName: 'shop', exporters: [exporter] } } })

const tool = { id: 'lookup_order', description: shop.DESCRIPTION, inputSchema: shop.SCHEMA, execute: shop.lookupOrder }
const agent = new Agent({
  id: shop.AGENT,
  name: shop.AGENT,
  instructions: shop.INSTRUCTIONS,
  model: createOpenAI().chat('gpt-4o'),
  tools: { lookup_order: createTool(tool) },
})
const mastra = new Mastra({ agents: { agent }, observability })

for (const task of shop.TASKS) await mastra.getAgent('agent').generate(task, { maxSteps: 20 })
await observability.shutdown()
