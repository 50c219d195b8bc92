import { partsOf, textOf } from '../dialects/message-text.ts'
import type { Operation } from '../dialects/operation.ts'
import { callsAskedBy } from '../history/open-step.ts'
import type { ToolCall } from '../history/step.ts'
import type { Caches } from '../support/caches.ts'
import { leavesOfText } from '../text/leaves.ts'
import { hasWord, wordSet } from '../text/words.ts'
import { useOfName } from './effect.ts'

const ANSWER_KEYS = wordSet('answer result response text message output content summary')

/**
 * What a span gave back to whoever asked: a model's reply, what it passed to a final tool, or the output on an agent's
 * own span. Undefined for a model call that goes on to other tools, and where nothing was captured.
 */
export function answerOf(operation: Operation, caches: Caches): string | undefined {
  if (operation.kind !== 'model' && operation.kind !== 'agent') return undefined
  const calls = operation.kind === 'model' ? callsAskedBy(operation) : partsOf(operation.output, 'tool_call')
  return calls.length > 0 ? answerInCalls(calls, caches) : textOf(operation.output)
}

export function answerInCalls(
  calls: readonly Pick<ToolCall, 'name' | 'arguments'>[],
  caches: Caches,
): string | undefined {
  const given = calls.find(({ name }) => useOfName(name, caches).purpose === 'answer')?.arguments
  if (given === undefined) return undefined
  const leaves = leavesOfText(given)
  const named =
    leaves.length === 1 ? leaves : leaves.filter(({ path, key }) => path === `.${key}` && hasWord(key, ANSWER_KEYS))
  return named.length > 0 ? named.map(({ text }) => text).join('\n') : given
}
