// The OpenTelemetry GenAI conventions, current and deprecated. Every other dialect is read on top of these.

import { asArray, asName, asText } from '../support/json/values.ts'
import { type Kind, kindTable, type Reading } from './dialect.ts'
import { readDocuments } from './documents.ts'
import { readFailure } from './failure.ts'
import { textOf } from './message-text.ts'
import { inputOfEvents, outputOfEvents } from './messages/message-events.ts'
import type { Usage } from './operation.ts'
import type { SpanView } from './span-view.ts'
import { inclusiveUsage } from './usage.ts'

export const GEN_AI = 'otel-genai'

const kindOfOperation = kindTable({
  model: ['chat', 'text_completion', 'generate_content', 'completion', 'generate', 'chat.completions', 'responses'],
  tool: ['execute_tool'],
  agent: ['invoke_agent'],
  retrieval: ['retrieval'],
  embedding: ['embeddings', 'embedding'],
})

const usageKeys = (...names: string[]) => names.map((name) => `gen_ai.usage.${name}`)
const INPUT_KEYS = usageKeys('input_tokens', 'prompt_tokens')
const OUTPUT_KEYS = usageKeys('output_tokens', 'completion_tokens')
const CACHE_READ_KEYS = usageKeys(
  'cache_read.input_tokens',
  'cache_read_input_tokens',
  'cache_read_tokens',
  'input_cached_tokens',
  'details.cache_read_tokens',
  'details.cache_read_input_tokens',
)
const CACHE_WRITE_KEYS = usageKeys(
  'cache_creation.input_tokens',
  'cache_write.input_tokens',
  'cache_creation_input_tokens',
  'cache_write_input_tokens',
  'cache_write_tokens',
  'input_cache_creation',
  'details.cache_write_tokens',
  'details.cache_creation_input_tokens',
)
const REASONING_KEYS = usageKeys(
  'reasoning.output_tokens',
  'reasoning_tokens',
  'details.reasoning_tokens',
  'experimental.reasoning_tokens',
)

export function readGenAi(span: SpanView): Reading {
  const operation = span.name('gen_ai.operation.name')
  const provider = span.name('gen_ai.provider.name', 'gen_ai.system')
  const model = span.name('gen_ai.response.model', 'gen_ai.request.model')
  const usage = inclusiveUsage(readCounts(span), span.count('gen_ai.usage.total_tokens', 'llm.usage.total_tokens'))
  const kind = operation === undefined ? inferKind(span, model) : (kindOfOperation(operation) ?? 'other')
  return {
    kind,
    dialect: (kind ?? provider ?? usage) ? GEN_AI : undefined,
    error: readFailure(span),
    conversationId: span.name('gen_ai.conversation.id', 'session.id'),
    agentName: span.name('gen_ai.agent.name'),
    provider,
    model,
    usage,
    costUsd: span.number('gen_ai.usage.cost'),
    ...readContent(span, kind),
  }
}

/** The token counts as the sender wrote them. */
export function readCounts(span: SpanView): Usage {
  return {
    inputTokens: span.count(...INPUT_KEYS),
    outputTokens: span.count(...OUTPUT_KEYS),
    cacheReadTokens: span.count(...CACHE_READ_KEYS),
    cacheWriteTokens: span.count(...CACHE_WRITE_KEYS),
    reasoningTokens: span.count(...REASONING_KEYS),
  }
}

/** Early instrumentations name no operation, and the SDK's limit on attributes can drop it. */
function inferKind(span: SpanView, model: string | undefined): Kind | undefined {
  const method = span.name('mcp.method.name')
  if (method !== undefined) return method === 'tools/call' ? 'tool' : undefined
  if (span.has('gen_ai.retrieval.query.text', 'gen_ai.retrieval.documents')) return 'retrieval'
  if (span.has('gen_ai.tool.name') && span.has('gen_ai.tool.call.id', 'gen_ai.tool.call.arguments')) {
    if (model === undefined) return 'tool'
  }
  const hasMessages = span.has('gen_ai.input.messages', 'gen_ai.output.messages', 'gen_ai.completion.0.role')
  const isAboutGenAi = model !== undefined || hasMessages || span.has('gen_ai.tool.name', 'gen_ai.agent.name')
  if (!isAboutGenAi) return undefined
  const named = kindOfOperation(span.span.name.split(' ', 1)[0])
  if (named !== undefined) return named
  if (model?.includes('embed')) return 'embedding'
  return model !== undefined || hasMessages ? 'model' : undefined
}

/** What the conventions record for a span of this kind. */
export function readContent(span: SpanView, kind: Kind | undefined): Reading {
  switch (kind) {
    case 'model':
      return readModelCall(span)
    case 'agent':
      return { ...readExchange(span), description: span.content('gen_ai.agent.description') || undefined }
    case 'tool':
      return {
        toolName: span.name('gen_ai.tool.name'),
        callId: span.name('gen_ai.tool.call.id'),
        arguments: span.content('gen_ai.tool.call.arguments'),
        result: span.content('gen_ai.tool.call.result'),
      }
    case 'retrieval':
      return {
        query: span.content('gen_ai.retrieval.query.text'),
        documents: readDocuments(span.json('gen_ai.retrieval.documents')),
      }
    default:
      return {}
  }
}

function readModelCall(span: SpanView): Reading {
  const exchange = readExchange(span)
  const reasons = span.json('gen_ai.response.finish_reasons', 'gen_ai.response.finish_reason')
  return {
    responseId: span.name('gen_ai.response.id'),
    toolDefinitions: span.content('gen_ai.tool.definitions') ?? asText(span.list('llm.request.functions')),
    maxOutputTokens: span.count('gen_ai.request.max_tokens'),
    ...exchange,
    finishReason: asName(asArray(reasons)[0] ?? reasons) ?? exchange.finishReason,
  }
}

function readExchange(span: SpanView): Reading {
  const input =
    span.value('gen_ai.input.messages') ??
    span.flatMessages('gen_ai.prompt') ??
    inputOfEvents(span.events) ??
    span.value('gen_ai.prompt')
  const output =
    span.value('gen_ai.output.messages') ??
    span.flatMessages('gen_ai.completion') ??
    outputOfEvents(span.events) ??
    span.value('gen_ai.completion')
  return {
    instructions: textOf(span.toMessages(span.value('gen_ai.system_instructions'), 'system')),
    input: span.toMessages(input, 'user'),
    ...span.toAnswer(output),
  }
}
