import type { AnnotatedCall } from '../../annotations/call.ts'
import type { Annotations } from '../../annotations/index.ts'
import { DELEGATING_WORDS } from '../../annotations/vocabulary.ts'
import type { Caches } from '../../support/caches.ts'
import { shareIn, termsOf } from '../../text/terms.ts'
import { hasWord } from '../../text/words.ts'
import type { Move } from './team.ts'

const READ_LENGTH = 4000
/** In languages for which there is no list of them, these are mostly function words. */
const SLIGHT = /^(?:[\p{sc=Latin}\p{sc=Cyrillic}]{1,3}|\p{sc=Hiragana}+|[的了是在我你他它这那和也都就不很请吗呢吧])$/u

/** The distinct words that carry a text's meaning, and its numbers. */
export function gistOf(text: string, caches: Caches): string[] {
  const head = text.slice(0, READ_LENGTH)
  return [...new Set([...termsOf(head, caches).filter((term) => !SLIGHT.test(term)), ...(head.match(/\d+/g) ?? [])])]
}

/** The share of the shorter text's gist that the longer has too. */
export function likeness(a: string, b: string, caches: Caches): number {
  if (a === b) return 1
  const [fewer = [], more] = [gistOf(a, caches), gistOf(b, caches)].sort((x, y) => x.length - y.length)
  return shareIn(fewer, new Set(more))
}

/** Whether a call starts another agent, which may begin after the call has come back. */
export function delegates({ name, purpose, effect }: AnnotatedCall): boolean {
  return purpose === 'handoff' || (effect !== 'reads' && hasWord(name, DELEGATING_WORDS))
}

/** What a call would tell another agent: its longest argument. */
export function payloadOf({ action: { fields } }: AnnotatedCall): string {
  return fields.reduce((longest, { text }) => (text.length > longest.length ? text : longest), '').trim()
}

/** The text in the user's role that an agent was last given. */
export function taskOf({ operation }: Move, annotations: Annotations): string | undefined {
  const message = operation.input?.findLast(({ role }) => role === 'user')
  if (!message) return undefined
  const inputs = annotations.inputsIn(operation, [message])
  return inputs.map(({ ownText }) => ownText).join('\n')
}
