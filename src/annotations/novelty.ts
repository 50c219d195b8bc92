import { memoizeByText } from '../support/memo.ts'
import type { Leaf } from '../text/leaves.ts'
import { isNoiseKey } from '../text/volatile.ts'

/** How much of a result had been seen, as shares of its length. */
export interface Familiarity {
  readonly seen: number
  readonly seenTwice: number
}

export const UNFAMILIAR: Familiarity = { seen: 0, seenTwice: 0 }

/** Past this, a result is compared only as a whole. */
const MAX_LENGTH = 100_000
const MAX_PASSAGES = 100_000
const RANKING_KEY = /^(?:_?score|rank|relevance\w*|similarity|distance|position)$/i
const LIST_MARK = /^(?:\d{1,2}[.)]|\[\d{1,2}\]|[-*]) /
const LINE_OR_SENTENCE_BREAK = /\n|[.!?。](?<=\D.) /g
const KEY_CACHE_BYTES = 1024 * 1024

const isPassedOver = memoizeByText((key) => RANKING_KEY.test(key) || isNoiseKey(key), KEY_CACHE_BYTES)

/** The lines and sentences that an agent has been shown, in whatever order and by whichever call. */
export class KnownContent {
  private readonly timesSeen = new Map<string, number>()

  /** After a change, what was read before may be out of date, and is worth reading again. */
  forget(): void {
    this.timesSeen.clear()
  }

  /** Takes in a result, without its echo of what was `asked`. A plain retry does not count as another reading. */
  add(leaves: readonly Leaf[], asked: readonly Leaf[], { isRetry }: { isRetry: boolean }): Familiarity {
    if (leaves.reduce((sum, { text }) => sum + text.length, 0) > MAX_LENGTH) return UNFAMILIAR
    if (this.timesSeen.size > MAX_PASSAGES) this.timesSeen.clear()
    let length = 0
    let seen = 0
    let seenTwice = 0
    for (const passage of passagesOf(leaves, asked)) {
      const times = this.timesSeen.get(passage) ?? 0
      if (!isRetry || times === 0) this.timesSeen.set(passage, times + 1)
      length += passage.length
      if (times >= 1) seen += passage.length
      if (times >= 2) seenTwice += passage.length
    }
    return length === 0 ? UNFAMILIAR : { seen: seen / length, seenTwice: seenTwice / length }
  }
}

function passagesOf(leaves: readonly Leaf[], asked: readonly Leaf[]): Set<string> {
  const query = asked.find(({ text }) => text.includes(' '))?.text
  const passages = new Set<string>()
  for (const { key, text } of leaves) {
    if (isPassedOver(key)) continue
    const content = query && text.length >= query.length ? text.replace(query, '') : text
    LINE_OR_SENTENCE_BREAK.lastIndex = 0
    for (let start = 0; start <= content.length; ) {
      const end = LINE_OR_SENTENCE_BREAK.test(content) ? LINE_OR_SENTENCE_BREAK.lastIndex : content.length + 1
      const line = content.slice(start, end).trim()
      passages.add(LIST_MARK.test(line) ? line.replace(LIST_MARK, '') : line)
      start = end
    }
  }
  return passages
}
