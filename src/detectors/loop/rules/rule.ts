import type { TrackedStep } from '../progress/tracked-step.ts'

export type LoopKind = 'spinning' | 'oscillation' | 'cycle' | 'paraphrase' | 'cluster' | 'delegation' | 'busy_wait'

/** A rule's report that the latest step is part of a loop. */
export interface Sighting<Item = TrackedStep> {
  readonly kind: LoopKind
  readonly tier: 'structure' | 'hash' | 'meaning' | 'clusters'
  /** What repeats, from the first time on. The rule may go on adding to this list. */
  readonly items: readonly Item[]
  /** Items in one round, after which waste begins. 0 where there are no rounds and the first item is a repeat. */
  readonly period: number
  readonly count: number
  /** The message, up to "since step 4." */
  readonly summary: string
  readonly subject?: string
  readonly sample: string
  /** Weak evidence, which is only `info`. */
  readonly isWeak?: boolean
  /** If the very next step gets on, this was only a slip. */
  readonly mayBeSlip?: boolean
  /** From a rule that also counts what the exact rules count. They describe that better. */
  readonly isLoose?: boolean
  readonly similarity?: number
}

/** Gets every step of one agent, in order. */
export type Rule = (step: TrackedStep) => Sighting | undefined

const LOOSE_WEIGHT = 0.25

export function tellsMore(a: Sighting<unknown>, b: Sighting<unknown>): boolean {
  if (Boolean(a.isWeak) !== Boolean(b.isWeak)) return !a.isWeak
  const weightOf = ({ count, isLoose }: Sighting<unknown>) => (isLoose ? count * LOOSE_WEIGHT : count)
  return weightOf(a) > weightOf(b)
}

/** Calls `judge` for every item, as each has its own count, and gives the sighting that tells the most. */
export function strongest<T>(items: readonly T[], judge: (item: T) => Sighting | undefined): Sighting | undefined {
  let best: Sighting | undefined
  for (const item of items) {
    const sighting = judge(item)
    if (sighting && (!best || tellsMore(sighting, best))) best = sighting
  }
  return best
}
