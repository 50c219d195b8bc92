import { asArray, asObject } from '../../support/json/values.ts'
import type { Dialect, Kind, Reading } from '../dialect.ts'
import type { SpanView } from '../span-view.ts'
import { readCall } from './wrapped-call.ts'

/** Also Logfire's instrumentation of model clients. From format 3 both follow the conventions. */
export const pydanticAi: Dialect = {
  name: 'pydantic-ai',
  matches: (span) => span.isFrom('pydantic-ai') || span.has('logfire.msg', 'logfire.json_schema'),
  read(span, soFar) {
    // Logfire can announce a span as it starts, and sends it again when it ends.
    if (span.name('logfire.span_type') === 'pending_span') return { kind: 'other' }
    // The call was handed to a person or another process, and did not run here.
    if (span.has('pydantic_ai.tool.deferral.name')) return { kind: 'other' }
    const kind = soFar.kind ?? kindOf(span)
    return {
      ...readContent(span, kind, soFar),
      kind,
      dialect: kind === undefined ? undefined : this.name,
      agentName: span.name('gen_ai.agent.name', 'agent_name'),
      costUsd: span.number('operation.cost'),
    }
  },
}

function kindOf(span: SpanView): Kind | undefined {
  if (span.has('tool_arguments') || span.span.name === 'running tool') return 'tool'
  if (span.has('pydantic_ai.all_messages', 'all_messages_events') || span.span.name === 'agent run') return 'agent'
  return span.has('request_data') ? 'model' : undefined
}

function readContent(span: SpanView, kind: Kind | undefined, soFar: Reading): Reading {
  if (kind === 'tool') return { arguments: span.content('tool_arguments'), result: span.content('tool_response') }
  if (kind === 'agent') {
    const history = span.toMessages(span.value('pydantic_ai.all_messages', 'all_messages_events'), 'user')
    const request = history?.slice(span.count('pydantic_ai.new_message_index')).find(({ role }) => role === 'user')
    const answer = span.content('final_result')
    return { input: request && [request], output: span.toMessages([{ content: answer }], 'assistant') }
  }
  if (kind !== 'model' || soFar.input !== undefined) return {}
  if (!span.has('events')) return readCall(span, kind, 'request_data', 'response_data')
  // Format 1 lists the conventions' old message events in one attribute.
  const events = asArray(span.json('events'))
  const isChoice = (event: unknown) => asObject(event)['event.name'] === 'gen_ai.choice'
  const input = events.filter((event) => !isChoice(event))
  return { input: span.toMessages(input, 'user'), ...span.toAnswer(events.find(isChoice)) }
}
