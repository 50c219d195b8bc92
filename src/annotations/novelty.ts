import type { Caches } from '../support/caches.ts'
import { perText } from '../support/caches.ts'
import type { Leaf } from '../text/leaves.ts'
import { forEachLineSentence } from '../text/sentences.ts'
import { isNoiseKey } from '../text/volatile.ts'
import type { AnnotatedCall } from './call.ts'
import { changesThings } from './effect.ts'

/** How much of a result had been seen, as shares of its length. */
export interface Familiarity {
  readonly seen: number
  readonly seenTwice: number
}

/** Lines of one result that were last seen at the same two steps. */
interface Stretch {
  readonly last: number
  readonly beforeLast: number
  length: number
}

const NEVER = -1

/** What is new in a result, against all that its agent had been shown. */
export class Novelty {
  /** `isRepeat`: the same call has had the same result before. */
  constructor(
    private readonly stretches: readonly Stretch[],
    readonly isRepeat: boolean,
  ) {}

  /** How much of it had been seen, from the step with this index on. Of a cut result, that is of the part there is. */
  familiarity(sinceStep = 0): Familiarity {
    let [total, seen, seenTwice] = [0, 0, 0]
    for (const { last, beforeLast, length } of this.stretches) {
      total += length
      if (last >= sinceStep) seen += length
      if (beforeLast >= sinceStep) seenTwice += length
    }
    return total === 0 ? { seen: 0, seenTwice: 0 } : { seen: seen / total, seenTwice: seenTwice / total }
  }
}

/** Past this, a result is compared only as a whole. */
const MAX_LENGTH = 100_000
const MAX_LINES = 100_000
const RANKING_KEY = /^(?:_?score|rank|relevance\w*|similarity|distance|position)$/i
/** Two step indexes are kept in one number, since an array for each line would triple the memory. */
const STEPS = 2 ** 24

const isPassedOver = perText((key, caches) => RANKING_KEY.test(key) || isNoiseKey(key, caches))

/** The lines and sentences that an agent has been shown, in whatever order and by whichever call. */
export class SeenContent {
  private readonly seenAt = new Map<string, number>()
  private readonly signatures = new Set<string>()

  constructor(private readonly caches: Caches) {}

  add(call: AnnotatedCall, step: number): Novelty {
    const { signature, content, effect } = call
    const isRepeat = signature !== undefined && this.signatures.has(signature)
    if (signature !== undefined) this.signatures.add(signature)
    if (!content || changesThings(effect) || content.text.length > MAX_LENGTH) return new Novelty([], isRepeat)
    if (this.seenAt.size > MAX_LINES) this.seenAt.clear()
    const lengths = new Map<number, number>()
    for (const line of this.linesOf(content.leaves, call.action.fields)) {
      const before = this.seenAt.get(line) ?? 0
      lengths.set(before, (lengths.get(before) ?? 0) + line.length)
      // A plain retry does not count as another reading.
      const beforeLast = isRepeat ? Math.floor(before / STEPS) : before % STEPS
      this.seenAt.set(line, beforeLast * STEPS + step - NEVER)
    }
    const stretches = [...lengths].map(([at, length]) => ({
      last: (at % STEPS) + NEVER,
      beforeLast: Math.floor(at / STEPS) + NEVER,
      length,
    }))
    return new Novelty(stretches, isRepeat)
  }

  /**
   * Takes in what a harness showed the agent besides its results, such as the state of a page. Gives how many of its
   * characters are new, without the lines that echo the agent's `ownWords`.
   */
  addView(text: string, ownWords: readonly string[], step: number): number {
    let fresh = 0
    forEachLineSentence(text.slice(0, MAX_LENGTH), (line) => {
      if (this.seenAt.has(line)) return
      this.seenAt.set(line, step - NEVER)
      if (!ownWords.some((words) => line.includes(words) || words.includes(line))) fresh += line.length
    })
    return fresh
  }

  /** Without the result's echo of what was `asked`. */
  private linesOf(leaves: readonly Leaf[], asked: readonly Leaf[]): Set<string> {
    const query = asked.find(({ text }) => text.includes(' '))?.text
    const lines = new Set<string>()
    const add = (line: string): void => void lines.add(line)
    for (const { key, text } of leaves)
      if (!isPassedOver(key, this.caches))
        forEachLineSentence(query && text.length >= query.length ? text.replace(query, '') : text, add)
    return lines
  }
}
