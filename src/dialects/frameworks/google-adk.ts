import { parseField } from '../../support/json/scan.ts'
import { asCount, asObject, asText } from '../../support/json/values.ts'
import type { Dialect, Reading } from '../dialect.ts'
import { readCounts } from '../gen-ai.ts'
import { textOf } from '../message-text.ts'
import type { SpanView } from '../span-view.ts'
import { readUsageObject, withReasoningAdded } from '../usage.ts'

const SCOPE = 'gcp.vertex.agent'
/** What it writes in place of content that is turned off, and in the keys that do not apply to a span. */
const NOTHING = '{}'

export const googleAdk: Dialect = {
  name: 'google-adk',
  matches: (span) =>
    span.isFrom(SCOPE) || span.has(`${SCOPE}.llm_request`, `${SCOPE}.tool_response`, `${SCOPE}.event_id`),
  read(span, soFar) {
    const conversationId = soFar.conversationId ?? span.name(`${SCOPE}.session_id`)
    // It sums parallel calls up in one more span.
    if (span.name('gen_ai.tool.name') === '(merged tools)') return { kind: 'other', conversationId }
    if (soFar.kind === 'tool' || span.has(`${SCOPE}.tool_call_args`)) return { ...readTool(span), conversationId }
    const isModelCall = soFar.kind === 'model' || span.has(`${SCOPE}.llm_request`)
    return { ...(isModelCall ? readModelCall(span) : {}), conversationId }
  },
}

function readTool(span: SpanView): Reading {
  const input = span.content(`${SCOPE}.tool_call_args`)
  const result = span.content(`${SCOPE}.tool_response`)
  const isOff = input === NOTHING && result === NOTHING
  return isOff ? { kind: 'tool' } : { kind: 'tool', arguments: input, result }
}

function readModelCall(span: SpanView): Reading {
  const [request, response] = ['llm_request', 'llm_response']
    .map((key) => asText(span.value(`${SCOPE}.${key}`)))
    .map((text) => (text === NOTHING ? undefined : text))
  const config = asObject(parseField(request, 'config'))
  const isReasoningApart =
    span.has('gen_ai.usage.experimental.reasoning_tokens') && !span.has('gen_ai.usage.reasoning.output_tokens')
  return {
    kind: 'model',
    instructions: textOf(span.toMessages([config.system_instruction ?? ''], 'system')),
    toolDefinitions: asText(config.tools),
    maxOutputTokens: asCount(config.max_output_tokens),
    input: span.toMessages(request, 'user'),
    ...(parseField(response, 'error_code') && !parseField(response, 'content') ? {} : span.toAnswer(response)),
    usage:
      readUsageObject(parseField(response, 'usage_metadata')) ??
      (isReasoningApart ? withReasoningAdded(readCounts(span)) : undefined),
  }
}
