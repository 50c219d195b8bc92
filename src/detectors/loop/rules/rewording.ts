import type { AnnotatedCall } from '../../../annotations/call.ts'
import { isTelling, wentWrong } from '../../../annotations/call.ts'
import { isQueryKey } from '../../../annotations/effect.ts'
import { formatCount } from '../../../support/text.ts'
import type { LoopOptions } from '../options.ts'
import { familiarityOf, runsBeside, type TrackedStep } from '../progress/tracked-step.ts'
import { differenceOf } from './call-difference.ts'
import { type Rule, type Sighting, strongest } from './rule.ts'
import { sampleOfCall } from './samples.ts'

const COMPARED_CALLS = 4
const SEARCHED_FOR_LEADS = 4000

interface Chain {
  readonly steps: TrackedStep[]
  /** The first and the latest. */
  calls: AnnotatedCall[]
}

/** In any language, a search that gives one short answer to different queries has found nothing. */
function findsNothing(earlier: AnnotatedCall, call: AnnotatedCall): boolean {
  if (earlier.isEmpty && call.isEmpty) return true
  return (
    earlier.content?.key === call.content?.key &&
    !isTelling(call) &&
    call.action.fields.some(({ key }) => isQueryKey(key))
  )
}

/** The part of a result in which other things to try may be named: all but its echo of the question. */
function leadsIn({ content, action: { fields } }: AnnotatedCall): string {
  return fields
    .slice(0, COMPARED_CALLS)
    .reduce((rest, { text }) => rest.replace(text, ''), content?.text.slice(0, SEARCHED_FOR_LEADS) ?? '')
}

function isAmong(leads: string, { action: { fields } }: AnnotatedCall): boolean {
  return fields.some(({ text }) => text.includes(' ') && (leads.includes(`'${text}'`) || leads.includes(`"${text}"`)))
}

/** One question, asked in other words, that finds nothing or only what was already seen. */
export function rewordedCalls(options: LoopOptions): Rule {
  const chains = new Map<string, Chain>()
  let lastOffer: AnnotatedCall | undefined
  let newsBefore = -1

  const asksAgain = (earlier: AnnotatedCall, call: AnnotatedCall): boolean => {
    const difference = differenceOf(earlier, call, options.word_overlap)
    if (difference === 'other_item') return false
    if (findsNothing(earlier, call)) {
      // Trying the candidates that a result offered is no rewording.
      return difference === 'same' || (difference === 'reworded' && !(lastOffer && isAmong(leadsIn(lastOffer), call)))
    }
    if (call.isEmpty || !isTelling(call)) return false
    return difference === 'same' || difference === 'tuned' ? earlier.content?.key === call.content?.key : true
  }

  const judge = (step: TrackedStep, call: AnnotatedCall): Sighting | undefined => {
    if (call.purpose !== 'lookup' || wentWrong(call) || !call.content) return undefined
    const chain = chains.get(call.name)
    const last = chain?.steps.at(-1)
    if (last && (last === step || runsBeside(step, last))) return undefined
    const gotOn = Math.max(newsBefore, step.lastChange) > (last?.position ?? -1) || step.hasNewContent
    if (!chain || gotOn || !chain.calls.some((earlier) => asksAgain(earlier, call))) {
      chains.set(call.name, { steps: [step], calls: [call] })
      return undefined
    }
    const count = chain.steps.push(step)
    chain.calls = [...chain.calls.slice(0, 1), ...chain.calls.slice(1).slice(-COMPARED_CALLS), call]
    if (count < options.repeats || chain.calls.every(({ action }) => action.key === call.action.key)) return undefined
    return {
      kind: 'paraphrase',
      tier: 'meaning',
      isLoose: true,
      items: chain.steps,
      period: 1,
      count,
      summary: `Asked the same thing ${formatCount(count)} times in other words, with nothing new,`,
      subject: call.name,
      sample: chain.calls.slice(-options.repeats).map(sampleOfCall).join('\n'),
    }
  }

  return (step) => {
    const sighting = strongest(step.calls, (call) => judge(step, call))
    lastOffer = step.calls.find((call, index) => familiarityOf(step, index).seen < 1 && isTelling(call)) ?? lastOffer
    newsBefore = step.lastNews
    return sighting
  }
}
