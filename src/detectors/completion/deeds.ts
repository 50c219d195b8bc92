import type { AnnotatedCall } from '../../annotations/call.ts'
import { changesThings } from '../../annotations/effect.ts'
import { termsOf } from '../../text/terms.ts'
import { tokensOf } from '../../text/words.ts'

// What a claim and a call are compared by.

const STEM_LENGTH = 5

/** Cut short, since the stemmer knows English alone. Ids stay whole. */
export function stemsOf(text: string): string[] {
  const ids = tokensOf(text).filter((token) => /\d/.test(token) && token.length > 2)
  return [...termsOf(text).map((term) => term.slice(0, STEM_LENGTH)), ...ids]
}

export function mayAct({ effect }: AnnotatedCall): boolean {
  return changesThings(effect) || effect === 'unknown'
}

export function mayHaveActed(call: AnnotatedCall): boolean {
  return mayAct(call) && (call.outcome === 'succeeded' || call.outcome === 'unknown')
}
