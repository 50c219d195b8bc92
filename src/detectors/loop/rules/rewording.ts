import { isTelling } from '../../../annotations/call.ts'
import { isQueryKey } from '../../../annotations/effect.ts'
import { formatCount } from '../../../support/text.ts'
import type { LoopOptions } from '../options.ts'
import { kinshipOf } from '../reading/kinship.ts'
import { type Deed, type Move, runsBeside } from '../reading/move.ts'
import { type Rule, type Sighting, strongest } from './rule.ts'
import { sampleOfAction } from './samples.ts'

const COMPARED_CALLS = 4
const SEARCHED_FOR_LEADS = 4000

interface Chain {
  readonly moves: Move[]
  /** The first and the latest. */
  deeds: Deed[]
}

/** In any language, a search that gives one short answer to different queries has found nothing. */
function findsNothing(earlier: Deed, deed: Deed): boolean {
  if (earlier.verdict === 'nothing' && deed.verdict === 'nothing') return true
  return earlier.outcome === deed.outcome && !isTelling(deed) && deed.fields.some(({ key }) => isQueryKey(key))
}

/** The part of a result in which other things to try may be named: all but its echo of the question. */
function leadsIn({ answer = '', fields }: Deed): string {
  return fields
    .slice(0, COMPARED_CALLS)
    .reduce((rest, { text }) => rest.replace(text, ''), answer.slice(0, SEARCHED_FOR_LEADS))
}

function isAmong(leads: string, { fields }: Deed): boolean {
  return fields.some(({ text }) => text.includes(' ') && (leads.includes(`'${text}'`) || leads.includes(`"${text}"`)))
}

/** One question, asked in other words, that finds nothing or only what was already seen. */
export function rewordedCalls(options: LoopOptions): Rule {
  const chains = new Map<string, Chain>()
  let lastOffer: Deed | undefined
  let newsBefore = -1

  const asksAgain = (earlier: Deed, deed: Deed): boolean => {
    const kinship = kinshipOf(earlier, deed, options.word_overlap)
    if (kinship === 'other_item') return false
    if (findsNothing(earlier, deed)) {
      // Trying the candidates that a result offered is no rewording.
      return kinship === 'same' || (kinship === 'reworded' && !(lastOffer && isAmong(leadsIn(lastOffer), deed)))
    }
    if (deed.verdict === 'nothing' || !isTelling(deed)) return false
    return kinship === 'same' || kinship === 'tuned' ? earlier.outcome === deed.outcome : true
  }

  const judge = (move: Move, deed: Deed): Sighting | undefined => {
    if (deed.effect !== 'read' || deed.verdict === 'failed' || deed.outcome === undefined) return undefined
    const chain = chains.get(deed.tool)
    const last = chain?.moves.at(-1)
    if (last && (last === move || runsBeside(move, last))) return undefined
    const gotOn =
      Math.max(newsBefore, move.lastChange) > (last?.position ?? -1) ||
      move.deeds.some(({ hasNewContent }) => hasNewContent)
    if (!chain || gotOn || !chain.deeds.some((earlier) => asksAgain(earlier, deed))) {
      chains.set(deed.tool, { moves: [move], deeds: [deed] })
      return undefined
    }
    const count = chain.moves.push(move)
    chain.deeds = [...chain.deeds.slice(0, 1), ...chain.deeds.slice(1).slice(-COMPARED_CALLS), deed]
    if (count < options.repeats || chain.deeds.every(({ request }) => request === deed.request)) return undefined
    return {
      kind: 'paraphrase',
      tier: 'meaning',
      isLoose: true,
      items: chain.moves,
      period: 1,
      count,
      summary: `Asked the same thing ${formatCount(count)} times in other words, with nothing new,`,
      subject: deed.tool,
      sample: chain.deeds.slice(-options.repeats).map(sampleOfAction).join('\n'),
    }
  }

  return (move) => {
    const sighting = strongest(move.deeds, (deed) => judge(move, deed))
    lastOffer = move.deeds.find((deed) => deed.familiarity.seen < 1 && isTelling(deed)) ?? lastOffer
    newsBefore = move.lastNews
    return sighting
  }
}
