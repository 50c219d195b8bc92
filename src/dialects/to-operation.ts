import { type Span, serviceOf } from '../otlp/types.ts'
import type { Reading } from './dialect.ts'
import { failureInResult } from './failure.ts'
import { impliedConversation } from './implied-conversation.ts'
import type { Gap, Operation, OperationBase, Signals } from './operation.ts'

/** The providers' words for why a model stopped, in the conventions' words. */
const FINISH_REASONS = new Map([
  ['end_turn', 'stop'],
  ['stop_sequence', 'stop'],
  ['completed', 'stop'],
  ['max_tokens', 'length'],
  ['max_output_tokens', 'length'],
  ['tool_calls', 'tool_call'],
  ['tool_use', 'tool_call'],
  ['function_call', 'tool_call'],
  ['safety', 'content_filter'],
])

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
  'langchain',
  'langgraph',
  'microsoft.agent_framework',
])

export function toOperation(span: Span, reading: Reading, gaps: readonly Gap[], signals?: Signals): Operation {
  const isLoneCall = reading.kind === 'model' && span.parentSpanId === ''
  const base: OperationBase = {
    traceId: span.traceId,
    spanId: span.spanId,
    parentSpanId: span.parentSpanId,
    name: span.name,
    service: serviceOf(span.resource),
    startNs: span.startNs,
    endNs: span.endNs,
    dialect: reading.dialect,
    error: reading.error === null ? undefined : (reading.error ?? failureInResult(reading.result)),
    conversationId: reading.conversationId ?? (isLoneCall ? impliedConversation(reading) : undefined),
    agentName: reading.agentName,
    provider: providerNamed(reading.provider),
    model: reading.model,
    usage: reading.usage ?? undefined,
    // Senders write zero where they know no price.
    costUsd: reading.costUsd !== undefined && reading.costUsd > 0 ? reading.costUsd : undefined,
    signals,
    gaps: gaps.length > 0 ? gaps : undefined,
  }
  return Object.assign(base, contentOf(span, reading))
}

function contentOf(span: Span, reading: Reading) {
  const { kind, instructions, input, output } = reading
  switch (kind) {
    case 'model': {
      const { responseId, toolDefinitions, maxOutputTokens } = reading
      const reason = reading.finishReason?.toLowerCase().replace('finishreason.', '').replaceAll('-', '_')
      const finishReason = FINISH_REASONS.get(reason ?? '') ?? reason
      return { kind, responseId, instructions, toolDefinitions, input, output, finishReason, maxOutputTokens }
    }
    case 'tool': {
      const toolName = reading.toolName ?? (subjectOf(span) || span.name)
      return { kind, toolName, callId: reading.callId, arguments: reading.arguments, result: reading.result }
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
      return { kind: 'other' as const }
  }
}

/** The conventions name a span after its operation and then its tool or agent. */
function subjectOf(span: Span): string {
  return span.name.replace(/^(?:execute_tool|invoke_agent|tools\/call)(?: |$)/, '')
}

function providerNamed(name: string | undefined): string | undefined {
  const lower = name?.toLowerCase()
  return lower === undefined || NOT_PROVIDERS.has(lower) ? undefined : (RENAMED_PROVIDERS.get(lower) ?? lower)
}
