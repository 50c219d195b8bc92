import type { Caches } from '../../support/caches.ts'
import { termsOf } from '../../text/terms.ts'
import { TABLE } from './table.generated.ts'

/** The name under which its vectors are stored. They compare only with each other. */
export const STATIC_MODEL = 'spanwatch/static-all-MiniLM-L6-v2'

/** Gives a stem that the table lacks about the length of a rare one. */
const UNKNOWN_VALUE = 22

let loaded: { readonly rows: ReadonlyMap<string, number>; readonly bytes: Int8Array } | undefined

/**
 * A unit vector that is the sum of a text's words' own, distilled from the embedding model. It knows which words are
 * akin and nothing of their order, takes microseconds, and needs no download. A word that it lacks, in any language,
 * is akin only to itself. A text with no word gives zeros.
 */
export function staticEmbedding(text: string, caches?: Caches): Float32Array {
  const { width } = TABLE
  loaded ??= {
    rows: new Map(TABLE.stems.split(' ').map((stem, index) => [stem, index * width])),
    bytes: new Int8Array(Buffer.from(TABLE.vectors, 'base64')),
  }
  const { rows, bytes } = loaded
  const sum = new Float32Array(width)
  for (const term of new Set(termsOf(text, caches))) {
    const row = rows.get(term)
    if (row === undefined) addUnknown(term, sum)
    else for (let at = 0; at < width; at++) sum[at] = (sum[at] as number) + (bytes[row + at] as number)
  }
  let squares = 0
  for (const value of sum) squares += value * value
  const scale = squares === 0 ? 0 : 1 / Math.sqrt(squares)
  for (let at = 0; at < width; at++) sum[at] = (sum[at] as number) * scale
  return sum
}

/** Signs that follow from the word's letters alone. */
function addUnknown(term: string, sum: Float32Array): void {
  let state = 0
  for (let at = 0; at < term.length; at++) state = Math.imul(state ^ term.charCodeAt(at), 0x9e3779b1) + 1
  for (let at = 0; at < sum.length; at++) {
    state = Math.imul(state ^ (state >>> 15), 0x85ebca6b) + 1
    sum[at] = (sum[at] as number) + (state & 0x10000 ? UNKNOWN_VALUE : -UNKNOWN_VALUE)
  }
}
