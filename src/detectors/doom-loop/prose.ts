import type { Caches } from '../../support/caches.ts'
import type { Thought } from './answer.ts'
import { type Wording, wordingOf } from './wording.ts'

export interface ProseStep {
  readonly thought: Thought
  readonly vector: Float32Array
  readonly wording: Wording
  /** Whether it holds a term, and a number, that its passage had not. */
  readonly hasNewTerm: boolean
  readonly hasNewNumber: boolean
  /** It repeats an earlier step word for word. */
  readonly isCopy: boolean
  /** How many steps of prose in a row end with this one. */
  readonly inRow: number
}

/** The steps that are embedded. The items of a list are alike by design. */
export function isProse({ kind, isSentence }: Thought): boolean {
  return kind === 'prose' && isSentence
}

/** Notes what each step adds to its passage. */
export class ProseReader {
  private readonly terms = new Set<string>()
  private readonly numbers = new Set<string>()
  private inRow = 0

  constructor(private readonly caches: Caches) {}

  next(thought: Thought, vector: Float32Array, isCopy: boolean): ProseStep {
    const wording = wordingOf(thought.text, this.caches)
    const hasNewTerm = addsTo(this.terms, wording.terms)
    const hasNewNumber = addsTo(this.numbers, wording.numbers)
    return { thought, vector, wording, hasNewTerm, hasNewNumber, isCopy, inRow: ++this.inRow }
  }

  /** For a step that is not prose. */
  interrupt(): void {
    this.inRow = 0
  }
}

function addsTo(known: Set<string>, items: Iterable<string>): boolean {
  const before = known.size
  for (const item of items) known.add(item)
  return known.size > before
}
