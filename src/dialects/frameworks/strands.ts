import { unwrapJson } from '../../support/json/values.ts'
import type { Dialect } from '../dialect.ts'
import { failureIf } from '../failure.ts'
import { partsOf } from '../message-text.ts'
import { plainText } from '../messages/parts.ts'

export const strands: Dialect = {
  name: 'strands',
  matches: (span) => span.isFrom('strands') || span.name('gen_ai.provider.name', 'gen_ai.system') === 'strands-agents',
  read(span, soFar) {
    if (soFar.kind === 'agent') {
      return { instructions: span.content('system_prompt') }
    }
    if (soFar.kind !== 'tool') return {}
    // A tool's arguments and result are in the events that would hold a model's input and output.
    const [call] = partsOf(span.toMessages(span.value('gen_ai.input.messages'), 'tool'), 'tool_call')
    const [answer] = partsOf(span.toMessages(span.value('gen_ai.output.messages'), 'tool'), 'tool_result')
    const output = soFar.result ?? span.toContent(span.event('gen_ai.choice')?.message)
    const result = plainText(unwrapJson(output)) ?? answer?.result
    return {
      arguments: soFar.arguments ?? span.toContent(span.event('gen_ai.tool.message')?.content) ?? call?.arguments,
      result,
      error: soFar.error ?? failureIf(span.name('gen_ai.tool.status', 'tool.status') === 'error', result),
    }
  },
}
