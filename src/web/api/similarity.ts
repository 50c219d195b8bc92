import { stepText } from '../../annotations/step-text.ts'
import type { Step } from '../../history/step.ts'
import { cosine } from '../../models/vectors.ts'
import { Caches, perObject } from '../../support/caches.ts'
import { digest } from '../../support/hash.ts'

export interface Similarity {
  /** The steps covered, by their place in the run: from `from`, up to but without `to`. */
  readonly from: number
  readonly to: number
  /** How many steps each row and each column stands for. */
  readonly steps_per_cell: number
  /** `equality`: no embeddings are stored for these steps. `mixed`: for some of them. */
  readonly method: 'embeddings' | 'mixed' | 'equality'
  /** A symmetric matrix of percentages. Null where content was not captured. */
  readonly cells: readonly (readonly (number | null)[])[]
}

/** Gives the stored vectors, by the digest of their text. */
export type VectorSource = (digests: readonly string[]) => Promise<ReadonlyMap<string, Float32Array>>

/** The steps of one row. */
interface Group {
  /** How often each distinct step occurs. */
  readonly counts: Map<string, number>
  readonly size: number
  readonly sampled: readonly string[]
}

const MAX_CELLS = 160
/** Equality is tested on every step; meaning on this many of each cell, since that costs their square. */
const SAMPLES_IN_A_CELL = 3
/** Steps that differ only past the end of their embedded text have one vector. 100% is kept for equal steps. */
const MOST_ALIKE_IN_MEANING = 0.99

/** Equal for steps that did and got exactly the same. The embedded text would not do, being cut short. */
const identityOf = perObject(({ calls, retrieval, text, reasoning }: Step): string => {
  const made = calls.map(({ name, arguments: given, result, error }) => [name, given, result, error?.message])
  return digest(JSON.stringify(calls.length > 0 ? made : [retrieval?.query, retrieval?.documents, text || reasoning]))
})

function groupOf(steps: readonly Step[], caches: Caches): Group {
  const counts = new Map<string, number>()
  const sampled: string[] = []
  let size = 0
  for (const step of steps) {
    const text = stepText(step)
    if (text === undefined) continue
    const identity = identityOf(step, caches)
    counts.set(identity, (counts.get(identity) ?? 0) + 1)
    if (size++ < SAMPLES_IN_A_CELL) sampled.push(digest(text))
  }
  return { counts, size, sampled }
}

/** The share of the steps in the two groups that have an equal in the other. No step is its own equal. */
function equalShare(a: Group, b: Group): number {
  let equal = 0
  for (const [identity, count] of a.counts) {
    const others = b.counts.get(identity) ?? 0
    if (others > (a === b ? 1 : 0)) equal += count + others
  }
  return equal / (a.size + b.size)
}

/** The mean, over `a`, of the likeness to its best match in `b`. */
function meanBestMatch(a: readonly Float32Array[], b: readonly Float32Array[]): number {
  const best = a.map((vector, at) =>
    Math.max(0, ...b.map((other, to) => (a === b && at === to ? 0 : cosine(vector, other)))),
  )
  return best.reduce((sum, value) => sum + value, 0) / Math.max(1, a.length)
}

export async function similarityOf(
  all: readonly Step[],
  range: { from?: number; to?: number },
  vectorsOf: VectorSource,
  caches = new Caches(),
): Promise<Similarity> {
  const to = Math.min(range.to ?? all.length, all.length)
  const from = Math.min(range.from ?? 0, to)
  const perCell = Math.max(1, Math.ceil((to - from) / MAX_CELLS))
  const groups: Group[] = []
  for (let start = from; start < to; start += perCell)
    groups.push(groupOf(all.slice(start, Math.min(start + perCell, to)), caches))

  const wanted = new Set(groups.flatMap(({ sampled }) => sampled))
  const stored = await vectorsOf([...wanted])
  const rows = groups.map((group) => ({ group, vectors: group.sampled.flatMap((id) => stored.get(id) ?? []) }))
  const lower = rows.map((a, row) =>
    rows.slice(0, row + 1).map((b) => {
      if (a.group.size === 0 || b.group.size === 0) return null
      if (a === b && perCell === 1) return 100
      const inMeaning = Math.min(MOST_ALIKE_IN_MEANING, meanBestMatch(a.vectors, b.vectors))
      return Math.round(100 * Math.max(equalShare(a.group, b.group), inMeaning))
    }),
  )
  const cells = rows.map((_, row) => rows.map((_, column) => lower[row]?.[column] ?? lower[column]?.[row] ?? null))
  const withEmbeddings = stored.size === wanted.size ? 'embeddings' : 'mixed'
  return { from, to, steps_per_cell: perCell, method: stored.size === 0 ? 'equality' : withEmbeddings, cells }
}
