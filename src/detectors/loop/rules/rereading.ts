import { formatCount } from '../../../support/text.ts'
import type { LoopOptions } from '../options.ts'
import type { Deed, Move } from '../reading/move.ts'
import type { Rule } from './rule.ts'
import { sampleOfAction } from './samples.ts'

/** Shorter results are made of the same few lines by nature. */
const MIN_PAGE_LENGTH = 200
const MOSTLY = 0.5

/** Reading on through text that was read twice already, however it is cut into pages. A second look is no loop. */
export function rereading(options: LoopOptions): Rule {
  let rereads: Move[] = []
  const isReread = ({ effect, verdict, answer = '', familiarity }: Deed) =>
    effect === 'read' &&
    verdict !== 'nothing' &&
    answer.length >= MIN_PAGE_LENGTH &&
    familiarity.seen >= options.known_share

  return (move) => {
    if (move.lastNews === move.position) {
      rereads = []
      return undefined
    }
    const deed = move.deeds.find(isReread)
    if (!deed) return undefined
    rereads.push(move)
    const count = rereads.length
    if (count < options.repeats || deed.familiarity.seenTwice < MOSTLY) return undefined
    return {
      kind: 'cycle',
      tier: 'hash',
      isLoose: true,
      items: rereads,
      period: 0,
      count,
      summary: `Read known text again in ${formatCount(count)} steps, some of it for the third time,`,
      subject: deed.tool,
      sample: sampleOfAction(deed),
    }
  }
}
