import { type Span, serviceOf } from '../otlp/types.ts'
import { createInterner } from '../support/text.ts'
import type { Reading } from './dialect.ts'
import { failureInResult, isControlFlow, isPause } from './failure.ts'
import { impliedConversation } from './implied-conversation.ts'
import { billedUsageOf, modelContentOf } from './model-content.ts'
import type { Gap, Operation, OperationBase } from './operation.ts'
import { toJsonText } from './printed-value.ts'

const RENAMED_PROVIDERS = new Map([
  ['vertex_ai', 'gcp.vertex_ai'],
  ['gemini', 'gcp.gemini'],
  ['az.ai.inference', 'azure.ai.inference'],
  ['az.ai.openai', 'azure.ai.openai'],
])

/** Frameworks that put their own name where the model's provider belongs. */
const NOT_PROVIDERS = new Set([
  'strands-agents',
  'gcp.vertex.agent',
  'autogen',
  'langchain',
  'langgraph',
  'microsoft.agent_framework',
])

const OPERATION_PREFIX = /^(?:execute_tool|invoke_agent|invoke_workflow|tools\/call)(?: |$)/
const METHOD_SUFFIX = /\.(?:__call__|a?(?:call|run|forward|invoke))$/

const internTraceId = createInterner()
const internParentId = createInterner()

export function toOperation(
  span: Span,
  reading: Reading,
  gaps: readonly Gap[],
  { signals, dimensions }: Pick<OperationBase, 'signals' | 'dimensions'> = {},
): Operation {
  const isLoneCall = reading.kind === 'model' && span.parentSpanId === ''
  const base: OperationBase = {
    traceId: internTraceId(span.traceId),
    spanId: span.spanId,
    parentSpanId: internParentId(span.parentSpanId),
    name: span.name,
    service: serviceOf(span.resource),
    startNs: span.startNs,
    endNs: span.endNs,
    dialect: reading.dialect,
    error: isControlFlow(reading.error) ? undefined : (reading.error ?? failureInResult(reading.result)),
    conversationId: reading.conversationId ?? (isLoneCall ? impliedConversation(reading) : undefined),
    agentName: reading.agentName,
    provider: providerNamed(reading.provider),
    model: reading.model,
    serviceTier: reading.serviceTier,
    loggedBy: reading.loggedBy,
    usage: billedUsageOf(reading),
    costUsd: costOf(reading),
    signals,
    dimensions,
    gaps: gaps.length > 0 ? gaps : undefined,
  }
  return Object.assign(base, contentOf(span, reading, gaps))
}

function costOf({ kind, costUsd = 0, isOutputOnly }: Reading): number | undefined {
  if (kind === 'model' && isOutputOnly) return 0
  // Senders write zero where they know no price.
  return costUsd > 0 ? costUsd : undefined
}

function contentOf(span: Span, reading: Reading, gaps: readonly Gap[]) {
  const { kind, instructions, input, output } = reading
  switch (kind) {
    case 'model':
      return { kind, ...modelContentOf(reading, gaps) }
    case 'tool': {
      if (isPause(reading.error)) return { kind: 'other' as const }
      const { callId, result, resultBytes, isRefused, hints } = reading
      const toolName = reading.toolName ?? (subjectOf(span) || span.name)
      return { kind, toolName, callId, arguments: toJsonText(reading.arguments), result, resultBytes, isRefused, hints }
    }
    case 'agent': {
      const agentName = reading.agentName ?? (subjectOf(span) || undefined)
      return { kind, agentName, description: reading.description, instructions, input, output }
    }
    case 'retrieval':
      return { kind, query: reading.query, documents: reading.documents }
    case 'embedding':
      return { kind }
    default:
      return { kind: 'other' as const, isReview: reading.isReview }
  }
}

/** The conventions name a span after its operation and then its tool or agent, and others after an object's method. */
function subjectOf(span: Span): string {
  return span.name.replace(OPERATION_PREFIX, '').replace(METHOD_SUFFIX, '')
}

function providerNamed(name: string | undefined): string | undefined {
  const lower = name?.toLowerCase()
  return lower === undefined || NOT_PROVIDERS.has(lower) ? undefined : (RENAMED_PROVIDERS.get(lower) ?? lower)
}
