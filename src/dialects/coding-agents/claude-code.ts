import { asCount, asName, asNumber, asText, type JsonObject } from '../../support/json/values.ts'
import type { Dialect, Reading } from '../dialect.ts'
import { failureIf } from '../failure.ts'
import type { Usage } from '../operation.ts'
import type { SpanView } from '../span-view.ts'
import { inclusiveUsage, withCacheAdded } from '../usage.ts'
import { answerOf, errorOf, type LoggedCall, type LoggingAgent, refusalBy } from './logged-call.ts'

const PREFIX = 'claude_code.'
const RESULT_FIELDS = ['output', 'content', 'diff']

export const claudeCodeLogs: LoggingAgent = {
  dialect: 'claude-code',
  provider: 'anthropic',
  conversationKey: 'session.id',
  promptKey: 'prompt.id',
  subAgentKey: 'agent_id',
  sendsSpans: true,
  callsIn(event, readFields, { traceId, body, scope }) {
    const isOwn = event.startsWith(PREFIX) || body === PREFIX + event || scope.name.includes('claude_code')
    const calls = isOwn ? readRecord(event.replace(PREFIX, ''), readFields()) : []
    // Only its id can join a call to the span that it may have already, or an answer to its call.
    return calls.filter(({ id, kind }) => id !== undefined || (traceId === '' && kind !== 'answer'))
  },
}

function readRecord(event: string, fields: JsonObject): LoggedCall[] {
  const durationMs = asNumber(fields.duration_ms)
  const request = { name: asName(fields.model), id: asName(fields.request_id) }
  const tool = {
    kind: 'tool',
    name: asName(fields.tool_name),
    id: asName(fields.tool_use_id),
    arguments: inputOf(fields),
  } as const
  switch (event) {
    case 'api_request': {
      const spent = { usage: usageOf((key) => fields[key]), costUsd: asNumber(fields.cost_usd) }
      return [{ kind: 'model', ...request, durationMs, ...spent, contextWindow: asCount(fields.context_window_size) }]
    }
    case 'api_error':
      return [{ kind: 'model', ...request, durationMs, error: errorOf(false, fields.error) }]
    case 'assistant_response':
      return answerOf(fields.response, request)
    case 'tool_decision':
      // A call that was refused has no other record.
      return fields.decision === 'reject' && tool.id !== undefined ? [{ ...tool, ...refusalBy(fields.source) }] : []
    case 'tool_result':
      return [
        {
          ...tool,
          durationMs,
          resultBytes: asCount(fields.tool_result_size_bytes),
          error: errorOf(fields.success, fields.error),
        },
      ]
    default:
      return []
  }
}

export const claudeCode: Dialect = {
  name: 'claude-code',
  matches: (span) => span.span.name.startsWith(PREFIX),
  read(span, soFar) {
    const error = soFar.error ?? failureIf(String(span.value('success')) === 'false', span.name('error'))
    return { error, ...readSpan(span) }
  },
}

function readSpan(span: SpanView): Reading {
  const tool = { toolName: span.name('tool_name'), callId: span.name('tool_use_id') }
  switch (span.span.name.slice(PREFIX.length)) {
    case 'interaction':
      return { kind: 'agent', agentName: 'claude-code', input: span.toMessages(span.content('user_prompt'), 'user') }
    case 'llm_request':
      return {
        kind: 'model',
        provider: 'anthropic',
        model: span.name('model'),
        responseId: span.name('request_id'),
        finishReason: span.name('stop_reason'),
        usage: usageOf((key) => span.value(key)),
        costUsd: span.number('cost_usd'),
      }
    case 'tool':
      return { kind: 'tool', ...tool, ...readToolContent(span) }
    case 'tool.execution':
      // A failure is recorded here. Where this span says whose it is, the history joins it to its parent.
      return { kind: (tool.toolName ?? tool.callId) ? 'tool' : 'other', ...tool }
    case 'tool.blocked_on_user': {
      if (span.name('decision') !== 'reject' || !(tool.toolName ?? tool.callId)) return { kind: 'other' }
      const { isRefused, error: message } = refusalBy(span.name('source'))
      return { kind: 'tool', ...tool, isRefused, error: { message } }
    }
    default:
      return { kind: 'other' }
  }
}

function readToolContent(span: SpanView): Reading {
  const output = span.event('tool.output')
  if (RESULT_FIELDS.some((field) => String(output?.[`${field}_truncated`]) === 'true')) span.gaps.add('truncated')
  const details = { command: span.content('full_command'), file_path: span.content('file_path') }
  const hasDetails = Object.values(details).some((value) => value !== undefined)
  const input = span.content('tool_input') ?? inputOf(span.event('tool_result') ?? {})
  return {
    arguments: input ?? (hasDetails ? asText(details) : undefined),
    result: span.toContent(RESULT_FIELDS.map((field) => output?.[field]).find((value) => value !== undefined)),
  }
}

function inputOf(fields: JsonObject): string | undefined {
  return asText(fields.tool_input ?? fields.tool_parameters ?? undefined)
}

function usageOf(field: (key: string) => unknown): Usage | undefined {
  const counts = {
    inputTokens: asCount(field('input_tokens')),
    outputTokens: asCount(field('output_tokens')),
    cacheReadTokens: asCount(field('cache_read_tokens')),
    cacheWriteTokens: asCount(field('cache_creation_tokens')),
    hourCacheWriteTokens: asCount(
      field(field('cache_ttl') === '1h' ? 'cache_creation_tokens' : 'cache_creation_1h_tokens'),
    ),
  }
  return inclusiveUsage(withCacheAdded(counts))
}
