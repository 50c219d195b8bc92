import { asCount, asName, asNumber, asText, type JsonObject } from '../../support/json/values.ts'
import type { Dialect, Reading } from '../dialect.ts'
import { failureIf } from '../failure.ts'
import type { Usage } from '../operation.ts'
import type { SpanView } from '../span-view.ts'
import { inclusiveUsage, withCacheAdded } from '../usage.ts'
import { errorOf, type LoggingAgent } from './logged-call.ts'

const PREFIX = 'claude_code.'

export const claudeCodeLogs: LoggingAgent = {
  dialect: 'claude-code',
  provider: 'anthropic',
  conversationKey: 'session.id',
  promptKey: 'prompt.id',
  callsIn(event, readFields, { traceId, body, scope }) {
    const isOwn = event.startsWith(PREFIX) || body === PREFIX + event || scope.name.includes('claude_code')
    // With tracing on, a record carries a trace id, and its call has a span already.
    if (!isOwn || traceId !== '') return []
    const fields = readFields()
    const durationMs = asNumber(fields.duration_ms)
    const model = { kind: 'model', name: asName(fields.model), id: asName(fields.request_id), durationMs } as const
    switch (event.replace(PREFIX, '')) {
      case 'api_request':
        return [{ ...model, usage: usageOf((key) => fields[key]), costUsd: asNumber(fields.cost_usd) }]
      case 'api_error':
        return [{ ...model, error: errorOf(false, fields.error) }]
      case 'tool_result': {
        const tool = { name: asName(fields.tool_name), id: asName(fields.tool_use_id), arguments: inputOf(fields) }
        return [{ kind: 'tool', ...tool, durationMs, error: errorOf(fields.success, fields.error) }]
      }
      default:
        return []
    }
  },
}

export const claudeCode: Dialect = {
  name: 'claude-code',
  matches: (span) => span.span.name.startsWith(PREFIX),
  read(span, soFar) {
    const error = soFar.error ?? failureIf(String(span.value('success')) === 'false', span.name('error'))
    return { ...readSpan(span), error }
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
      }
    case 'tool':
      return { kind: 'tool', ...tool, ...readToolContent(span) }
    case 'tool.execution':
      // A failure is recorded here. Where this span says whose it is, the history joins it to its parent.
      return { kind: (tool.toolName ?? tool.callId) ? 'tool' : 'other', ...tool }
    default:
      return { kind: 'other' }
  }
}

function readToolContent(span: SpanView): Reading {
  const output = span.event('tool.output')
  const details = { command: span.content('full_command'), file_path: span.content('file_path') }
  const hasDetails = Object.values(details).some((value) => value !== undefined)
  const input = span.content('tool_input') ?? inputOf(span.event('tool_result') ?? {})
  return {
    arguments: input ?? (hasDetails ? asText(details) : undefined),
    result: span.toContent(output?.output ?? output?.content ?? output?.diff),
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
  }
  return inclusiveUsage(withCacheAdded(counts))
}
