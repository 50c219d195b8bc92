// The OpenTelemetry GenAI conventions, current and deprecated. Every other dialect is read on top of these.

import { asArray, asName, asText } from '../support/json/values.ts'
import { type Kind, kindTable, type Reading } from './dialect.ts'
import { readDocuments } from './documents.ts'
import { readFailure } from './failure.ts'
import { textOf } from './message-text.ts'
import { inputOfEvents, outputOfEvents } from './messages/message-events.ts'
import type { Usage } from './operation.ts'
import type { SpanView } from './span-view.ts'
import { inclusiveUsage, withThinkingInTotal } from './usage.ts'

export const GEN_AI = 'otel-genai'

/** Fetches the output of an earlier call. */
const FETCH = 'fetch_response'

const kindOfOperation = kindTable({
  model: [
    'chat',
    'text_completion',
    'generate_content',
    'completion',
    'generate',
    'chat.completions',
    'responses',
    FETCH,
  ],
  tool: ['execute_tool'],
  agent: ['invoke_agent', 'invoke_workflow'],
  retrieval: ['retrieval', 'search_memory'],
  embedding: ['embeddings', 'embedding'],
})

const LIST_OF_MODEL_CALL =
  /^(?:llm\.(?:request\.functions|tools|(?:in|out)put_messages)|gen_ai\.(?:prompt|completion))\.\d/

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
const HOUR_CACHE_WRITE_KEYS = usageKeys('cache_creation.ephemeral_1h_input_tokens', 'details.ephemeral_1h_input_tokens')
const REASONING_KEYS = usageKeys(
  'reasoning.output_tokens',
  'reasoning_tokens',
  'details.reasoning_tokens',
  'experimental.reasoning_tokens',
)

export function readGenAi(span: SpanView): Reading {
  const operation = span.name('gen_ai.operation.name')
  const provider = span.name('gen_ai.provider.name', 'gen_ai.system')
  const named = span.name('gen_ai.response.model', 'gen_ai.request.model')
  const kind = operation === undefined ? inferKind(span, named) : (kindOfOperation(operation) ?? 'other')
  const model = named ?? (kind === 'model' ? modelInName(span) : undefined)
  const total = span.count('gen_ai.usage.total_tokens', 'llm.usage.total_tokens')
  const usage = withThinkingInTotal(inclusiveUsage(readCounts(span), total), total, model)
  const content = readContent(span, kind)
  // A poll that brings no output yet, or a memory that holds nothing yet, gives nothing to check.
  const isVoid =
    operation === FETCH ? !content.output : operation === 'search_memory' && content.documents?.length === 0
  return {
    kind: isVoid ? 'other' : kind,
    isOutputOnly: operation === FETCH || undefined,
    dialect: (kind ?? provider ?? usage) ? GEN_AI : undefined,
    error: readFailure(span),
    conversationId: span.name('gen_ai.conversation.id', 'session.id'),
    // An agent that is being made is not at work.
    agentName:
      operation === 'create_agent'
        ? undefined
        : span.name('gen_ai.agent.name', ...(kind === 'agent' ? ['gen_ai.workflow.name'] : [])),
    provider,
    model,
    serviceTier: span.name(
      'openai.response.service_tier',
      'gen_ai.openai.response.service_tier',
      'openai.request.service_tier',
    ),
    usage,
    costUsd: span.number('gen_ai.usage.cost'),
    ...content,
  }
}

/** The token counts as the sender wrote them. */
export function readCounts(span: SpanView): Usage {
  return {
    inputTokens: span.count(...INPUT_KEYS),
    outputTokens: span.count(...OUTPUT_KEYS),
    cacheReadTokens: span.count(...CACHE_READ_KEYS),
    cacheWriteTokens: span.count(...CACHE_WRITE_KEYS),
    hourCacheWriteTokens: span.count(...HOUR_CACHE_WRITE_KEYS),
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
  const named = kindOfOperation(span.span.name.split(' ', 1)[0])
  if (!isAboutGenAi) return span.span.droppedAttributesCount > 0 ? kindOfRemains(span, named) : undefined
  if (named !== undefined) return named
  if (model?.includes('embed')) return 'embedding'
  return model !== undefined || hasMessages ? 'model' : undefined
}

/** A long list of messages or tools can push out every attribute that says what the span is. */
function kindOfRemains(span: SpanView, named: Kind | undefined): Kind | undefined {
  const keys = [...span.attributes.keys()]
  if (keys.some((key) => LIST_OF_MODEL_CALL.test(key))) return named ?? 'model'
  return keys.some((key) => key.startsWith('gen_ai.')) ? named : undefined
}

/** The conventions name a model call after its operation and its model. */
function modelInName({ span }: SpanView): string | undefined {
  const [operation, model, more] = span.name.split(' ', 3)
  return span.droppedAttributesCount > 0 && kindOfOperation(operation) === 'model' && !more ? model : undefined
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
        query: span.content('gen_ai.retrieval.query.text', 'gen_ai.memory.query.text'),
        documents: readDocuments(span.json('gen_ai.retrieval.documents', 'gen_ai.memory.records')),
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
    contextWindow: span.count('spanwatch.context_window'),
    isCompacted: String(span.value('gen_ai.conversation.compacted')) === 'true' || undefined,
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
