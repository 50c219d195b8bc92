import { asName, asText } from '../../support/json/values.ts'
import type { Dialect, Reading } from '../dialect.ts'
import { impliedConversation } from '../implied-conversation.ts'
import { textOf } from '../message-text.ts'
import type { SpanView } from '../span-view.ts'
import { readUsageObject } from '../usage.ts'

const RAW_REQUEST = 'raw_gen_ai_request'
const RAW_MESSAGES = /^llm\.([^.]+)\.(?:messages|contents)$/

/**
 * It writes a call's attributes on the span above, which may be the application's own, where each call overwrites the
 * last. The span below, with the provider's request and response, is one for each call.
 */
export const liteLlm: Dialect = {
  name: 'litellm',
  matches: (span) =>
    span.span.scope.name === 'litellm' || span.span.name === RAW_REQUEST || span.has('litellm.call_id'),
  read(span, soFar) {
    if (span.span.name === RAW_REQUEST) return readRawCall(span)
    // A tool call is missing from its output messages, and stands in the older attributes.
    const output = soFar.output ?? span.toAnswer(span.flatMessages('gen_ai.completion')).output
    return { output, dialect: soFar.kind && this.name, costUsd: span.number('gen_ai.cost.total_cost') }
  },
}

function readRawCall(span: SpanView): Reading {
  const provider = [...span.attributes.keys()].map((key) => RAW_MESSAGES.exec(key)?.[1]).find(Boolean)
  if (provider === undefined) return {}
  const field = (...names: string[]) => span.json(...names.map((name) => `llm.${provider}.${name}`))
  const content = field('content')
  const exchange = {
    input: span.toMessages(field('messages', 'contents'), 'user'),
    ...span.toAnswer(
      field('choices', 'candidates') ?? field('output') ?? (content && { content, stop_reason: field('stop_reason') }),
    ),
  }
  return {
    ...exchange,
    kind: 'model',
    // The span above lacks the ids of the calls that the model asked for, and is often a trace of its own.
    conversationId: impliedConversation(exchange),
    provider,
    model: asName(field('model', 'modelVersion')),
    serviceTier: asName(field('service_tier')),
    responseId: asName(field('id')),
    instructions: textOf(span.toMessages(field('system', 'system_instruction'), 'system')),
    toolDefinitions: asText(field('tools')),
    usage: readUsageObject(field('usage', 'usageMetadata')),
  }
}
