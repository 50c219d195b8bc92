import type { Caches } from '../../support/caches.ts'
import { termsOf } from '../../text/terms.ts'
import { wordsOf } from '../../text/words.ts'

/** What a step is made of, apart from its meaning. */
export interface Wording {
  readonly words: readonly string[]
  /** The stems that say something about the task. */
  readonly terms: ReadonlySet<string>
  /** Its numbers, signs and single-letter names, in order. Embeddings hardly see a change in these. */
  readonly figures: string
  readonly numbers: readonly string[]
}

const NUMBER = /\p{N}+(?:[.,]\p{N}+)*/gu
const TOKEN = /[\p{L}\p{N}]+(?:['’]\p{L}+)?|[\p{Sm}^*/]/gu
const WORD = /^(?:\p{L}[\p{L}'’]+|[aAI])$/u
/** Words about thinking. A step that differs from another only in these says nothing new. */
const DELIBERATION = new Set(
  termsOf(`wait hmm hold okay actually alternatively maybe perhaps possibly probably really let need ought better think
  rethink consider reconsider check recheck double verify confirm examine reexamine review revisit look go back try make
  sure certain unsure wonder doubt seem right wrong correct mistake carefully time`),
)
const SAME_FRAME = 0.5

export function wordingOf(text: string, caches: Caches): Wording {
  return {
    words: wordsOf(text),
    terms: new Set(termsOf(text, caches).filter((term) => !DELIBERATION.has(term))),
    figures: (text.match(TOKEN) ?? []).filter((token) => !WORD.test(token)).join(' '),
    numbers: text.match(NUMBER) ?? [],
  }
}

/** The cosine of two sets of terms. */
export function overlapOf(a: Wording, b: Wording): number {
  let shared = 0
  for (const term of a.terms) if (b.terms.has(term)) shared++
  return shared === 0 ? 0 : shared / Math.sqrt(a.terms.size * b.terms.size)
}

/**
 * Whether a step that is close to an earlier one is the next item of an enumeration: the same sentence about other
 * figures, or about another thing.
 */
export function isNextItem(step: Wording, earlier: Wording, hasNewTerm: boolean): boolean {
  if (step.figures !== '' && step.figures !== earlier.figures) return true
  if (!hasNewTerm) return false
  const frame = new Set(pairsOf(earlier.words))
  const pairs = pairsOf(step.words)
  return pairs.filter((pair) => frame.has(pair)).length >= pairs.length * SAME_FRAME
}

function pairsOf(words: readonly string[]): string[] {
  return [...words, ''].map((word, index) => `${words[index - 1] ?? ''} ${word}`)
}
