import type { AnnotatedCall } from '../../../annotations/call.ts'
import type { Familiarity } from '../../../annotations/novelty.ts'
import { formatCount } from '../../../support/text.ts'
import type { LoopOptions } from '../options.ts'
import { familiarityOf, type TrackedStep } from '../progress/tracked-step.ts'
import type { Rule } from './rule.ts'
import { sampleOfCall } from './samples.ts'

/** Shorter results are made of the same few lines by nature. */
const MIN_PAGE_LENGTH = 200
const MOSTLY = 0.5

/** Reading on through text that was read twice already, however it is cut into pages. A second look is no loop. */
export function rereading(options: LoopOptions): Rule {
  let rereads: TrackedStep[] = []
  const isReread = ({ purpose, isEmpty, isCut, content }: AnnotatedCall, { seen }: Familiarity): boolean =>
    purpose === 'lookup' &&
    !isEmpty &&
    !isCut &&
    (content?.text.length ?? 0) >= MIN_PAGE_LENGTH &&
    seen >= options.known_share

  return (step) => {
    if (step.lastNews === step.position) {
      rereads = []
      return undefined
    }
    const index = step.calls.findIndex((each, at) => isReread(each, familiarityOf(step, at)))
    const call = step.calls[index]
    if (!call) return undefined
    rereads.push(step)
    const count = rereads.length
    if (count < options.repeats || familiarityOf(step, index).seenTwice < MOSTLY) return undefined
    return {
      kind: 'cycle',
      tier: 'hash',
      isLoose: true,
      items: rereads,
      period: 0,
      count,
      summary: `Read known text again in ${formatCount(count)} steps, some of it for the third time,`,
      subject: call.name,
      sample: sampleOfCall(call),
    }
  }
}
