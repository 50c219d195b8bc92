import { type Span, serviceOf } from '../otlp/types.ts'
import type { Reading } from './dialect.ts'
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

export function toOperation(span: Span, reading: Reading, gaps: readonly Gap[], signals?: Signals): Operation {
  const base: OperationBase = {
    traceId: span.traceId,
    spanId: span.spanId,
    parentSpanId: span.parentSpanId,
    name: span.name,
    service: serviceOf(span.resource),
    startNs: span.startNs,
    endNs: span.endNs,
    dialect: reading.dialect,
    error: reading.error ?? undefined,
    conversationId: reading.conversationId,
    agentName: reading.agentName,
    provider: reading.provider,
    model: reading.model,
    usage: reading.usage,
    costUsd: reading.costUsd !== undefined && reading.costUsd >= 0 ? reading.costUsd : undefined,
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
      const reason = reading.finishReason?.toLowerCase().replaceAll('-', '_')
      const finishReason = FINISH_REASONS.get(reason ?? '') ?? reason
      return { kind, responseId, instructions, toolDefinitions, input, output, finishReason, maxOutputTokens }
    }
    case 'tool': {
      const toolName = reading.toolName ?? subjectOf(span)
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
  return span.name.replace(/^(?:execute_tool|invoke_agent|tools\/call) /, '')
}
