import { formatCount } from '../../../support/text.ts'
import type { LoopOptions } from '../options.ts'
import { isQueryKey } from '../reading/effect.ts'
import { kinshipOf } from '../reading/kinship.ts'
import { type Deed, type Move, runsBeside } from '../reading/move.ts'
import { type Rule, type Sighting, strongest } from './rule.ts'
import { sampleOfAction } from './samples.ts'

/** A shorter result ("in stock", "0 rows") is the same for many questions. */
const MIN_TELLING_LENGTH = 60
const COMPARED_CALLS = 4
const SEARCHED_FOR_LEADS = 4000

interface Chain {
  readonly moves: Move[]
  /** The first and the latest. */
  deeds: Deed[]
}

/** One question, asked in other words, that finds nothing or only what was already seen. */
export function rewordedCalls(options: LoopOptions): Rule {
  const chains = new Map<string, Chain>()
  let suggestions = ''

  const isRepeatOf = (earlier: Deed, deed: Deed): boolean => {
    const kinship = kinshipOf(earlier, deed, options.word_overlap)
    if (kinship === 'other_item') return false
    if (findsNothing(earlier, deed)) return kinship === 'same' || (kinship === 'reworded' && !followsLead(deed))
    if (deed.verdict === 'nothing') return false
    if (kinship === 'same' || kinship === 'tuned') return earlier.outcome === deed.outcome && isTelling(deed)
    return deed.familiarity.seen >= options.known_share && isTelling(deed)
  }
  /** Trying the candidates that a result offered is no rewording. */
  const followsLead = ({ fields }: Deed) =>
    fields.some(({ text }) => ['"', "'"].some((quote) => suggestions.includes(quote + text + quote)))

  const judge = (move: Move, deed: Deed): Sighting | undefined => {
    if (deed.effect !== 'read' || deed.verdict === 'failed' || deed.outcome === undefined) return undefined
    const chain = chains.get(deed.tool)
    const last = chain?.moves.at(-1)
    if (last && (last === move || runsBeside(move, last))) return undefined
    if (!chain || !last || move.lastNews > last.position || !chain.deeds.some((earlier) => isRepeatOf(earlier, deed))) {
      chains.set(deed.tool, { moves: [move], deeds: [deed] })
      return undefined
    }
    chain.moves.push(move)
    chain.deeds = [...chain.deeds.slice(0, 1), ...chain.deeds.slice(1).slice(-COMPARED_CALLS), deed]
    const count = chain.moves.length
    if (count < options.repeats || chain.deeds.every(({ request }) => request === deed.request)) return undefined
    return {
      kind: 'paraphrase',
      tier: 'meaning',
      isLoose: true,
      items: chain.moves,
      period: 1,
      count,
      summary: `Asked the same thing ${formatCount(count)} times in other words, and found nothing new`,
      subject: deed.tool,
      sample: chain.deeds.slice(-options.repeats).map(sampleOfAction).join('\n'),
    }
  }

  return (move) => {
    const sighting = strongest(move.deeds, (deed) => judge(move, deed))
    const offer = move.deeds.find(
      ({ familiarity, answer }) => familiarity.seen < 1 && answer !== undefined && answer.length >= MIN_TELLING_LENGTH,
    )
    if (offer)
      suggestions = offer.fields.reduce(
        (rest, { text }) => rest.replace(text, ''),
        (offer.answer ?? '').slice(0, SEARCHED_FOR_LEADS),
      )
    return sighting
  }
}

function isTelling({ answer = '' }: Deed): boolean {
  return answer.length >= MIN_TELLING_LENGTH
}

/** In any language, a search that gives one short answer to different queries has found nothing. */
function findsNothing(earlier: Deed, deed: Deed): boolean {
  if (earlier.verdict === 'nothing' && deed.verdict === 'nothing') return true
  return earlier.outcome === deed.outcome && !isTelling(deed) && deed.fields.some(({ key }) => isQueryKey(key))
}
