import { SPAN_ID_DIGITS } from '../../otlp/ids.ts'
import { logId } from '../../otlp/protobuf/encode.ts'
import { type Attributes, type LogRecord, type Span, STATUS_ERROR } from '../../otlp/types.ts'
import { digest } from '../../support/hash.ts'
import { asCount, asName, asObject } from '../../support/json/values.ts'
import { NS_PER_MS } from '../../support/time.ts'
import type { Dialect } from '../dialect.ts'
import { toPlain } from '../plain-value.ts'
import { eventNameOf } from '../span-view.ts'
import { claudeCodeLogs } from './claude-code.ts'
import { codexLogs } from './codex.ts'
import { geminiCliLogs } from './gemini-cli.ts'
import { type LoggedCall, type LoggingAgent, STAND_IN_SCOPE } from './logged-call.ts'

export const AGENTS = [claudeCodeLogs, geminiCliLogs, codexLogs]
const EVALUATION = 'gen_ai.evaluation.result'
const OPERATIONS = { model: 'chat', tool: 'execute_tool', answer: 'fetch_response' }
const SPAN_KIND_INTERNAL = 1

/**
 * Stand-in spans, in the GenAI conventions, for senders whose model and tool calls exist only as log records. Each
 * follows from one record alone, so that a record that is sent again gives the same span.
 */
export function spansFromLogs(logs: readonly LogRecord[]): Span[] {
  return logs.flatMap((record) => {
    const event = eventNameOf(record)
    const readFields = () => asObject(toPlain(record.attributes))
    if (event === EVALUATION && record.spanId === '') return [scoreSpan(record)]
    return AGENTS.flatMap((agent) =>
      agent.callsIn(event, readFields, record).map((call, index) => toSpan(agent, record, call, index)),
    )
  })
}

export const STAND_INS: readonly Dialect[] = AGENTS.map(({ dialect }) => ({
  name: dialect,
  matches: ({ span }) => span.scope.name === STAND_IN_SCOPE + dialect,
  read(span, { conversationId = span.span.traceId }) {
    if (span.value('spanwatch.tool.result_truncated') === true) span.gaps.add('truncated')
    return {
      loggedBy: `${dialect} ${conversationId} ${span.name('gen_ai.agent.id') ?? ''}`,
      resultBytes: span.count('spanwatch.tool.result_bytes'),
      isRefused: span.value('spanwatch.tool.refused') === true || undefined,
    }
  },
}))

function toSpan(agent: LoggingAgent, record: LogRecord, call: LoggedCall, index: number): Span {
  const field = (key = '') => asName(record.attributes.get(key) ?? record.resource.attributes.get(key))
  const conversation = field(agent.conversationKey)
  const recordId = logId(record)
  const span = spanAt(record, agent.dialect)
  const durationNs = BigInt(asCount(call.durationMs) ?? 0) * NS_PER_MS
  const operation = OPERATIONS[call.kind]
  // A request that is tried again tells of the same tool calls again. A refusal can have a result's record beside it.
  const toolKey = call.kind === 'tool' && call.id ? call.id + (call.isRefused ? ' refused' : '') : undefined
  const isInTrace = agent.sendsSpans && record.traceId !== ''
  return {
    ...span,
    traceId: isInTrace
      ? record.traceId
      : digest([agent.dialect, conversation ?? recordId, field(agent.promptKey)].join('\n')),
    spanId: digest(toolKey ?? `${recordId} ${index}`).slice(0, SPAN_ID_DIGITS),
    parentSpanId: isInTrace ? record.spanId : '',
    name: `${operation} ${call.name ?? 'unknown'}`,
    startNs: durationNs < span.endNs ? span.endNs - durationNs : span.endNs,
    attributes: toAttributes({
      'gen_ai.operation.name': operation,
      'gen_ai.agent.name': agent.dialect,
      'gen_ai.agent.id': field(agent.subAgentKey),
      'gen_ai.conversation.id': conversation,
      ...(call.kind === 'tool' ? toolAttributes(call) : modelAttributes(call, agent)),
    }),
    statusCode: call.error === undefined ? 0 : STATUS_ERROR,
    statusMessage: call.error ?? '',
  }
}

/** A score that names only the response that it judges has no span to be read with. It is a trace of its own. */
function scoreSpan(record: LogRecord): Span {
  const traceId = digest(logId(record))
  const ids = { traceId, spanId: traceId.slice(0, SPAN_ID_DIGITS), parentSpanId: '' }
  return { ...spanAt(record, 'evaluation'), ...ids, name: EVALUATION, attributes: record.attributes }
}

function spanAt(
  record: LogRecord,
  sender: string,
): Omit<Span, 'traceId' | 'spanId' | 'parentSpanId' | 'name' | 'attributes'> {
  const timeNs = record.timeNs || record.observedTimeNs
  return {
    resource: record.resource,
    scope: { ...record.scope, name: STAND_IN_SCOPE + sender },
    traceState: '',
    flags: 0,
    kind: SPAN_KIND_INTERNAL,
    startNs: timeNs,
    endNs: timeNs,
    droppedAttributesCount: 0,
    events: [],
    droppedEventsCount: 0,
    links: [],
    droppedLinksCount: 0,
    statusCode: 0,
    statusMessage: '',
  }
}

type Values = Record<string, string | number | bigint | boolean | undefined>

const integer = (count: number | undefined) => (count === undefined ? undefined : BigInt(count))

function modelAttributes(
  { name, id, usage = {}, costUsd, output, contextWindow }: LoggedCall,
  agent: LoggingAgent,
): Values {
  return {
    'gen_ai.provider.name': agent.provider,
    'gen_ai.request.model': name,
    'gen_ai.response.id': id,
    'gen_ai.output.messages': output,
    'gen_ai.usage.input_tokens': integer(usage.inputTokens),
    'gen_ai.usage.output_tokens': integer(usage.outputTokens),
    'gen_ai.usage.cache_read.input_tokens': integer(usage.cacheReadTokens),
    'gen_ai.usage.cache_write.input_tokens': integer(usage.cacheWriteTokens),
    'gen_ai.usage.reasoning.output_tokens': integer(usage.reasoningTokens),
    'gen_ai.usage.cost': costUsd,
    'spanwatch.context_window': integer(contextWindow),
  }
}

function toolAttributes(call: LoggedCall): Values {
  return {
    'gen_ai.tool.name': call.name,
    'gen_ai.tool.call.id': call.id,
    'gen_ai.tool.call.arguments': call.arguments,
    'gen_ai.tool.call.result': call.output,
    'spanwatch.tool.result_bytes': integer(call.resultBytes),
    'spanwatch.tool.result_truncated': call.isOutputCut,
    'spanwatch.tool.refused': call.isRefused,
  }
}

function toAttributes(values: Values): Attributes {
  const attributes: Attributes = new Map()
  for (const [key, value] of Object.entries(values)) if (value !== undefined) attributes.set(key, value)
  return attributes
}
