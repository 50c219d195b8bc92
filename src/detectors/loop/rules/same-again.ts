import { formatCount } from '../../../support/text.ts'
import type { LoopOptions } from '../options.ts'
import type { Deed, Move } from '../reading/move.ts'
import { wordsOfName } from '../reading/words.ts'
import { type Rule, type Sighting, strongest } from './rule.ts'
import { sampleOfAction, sampleOfMove } from './samples.ts'
import { Streaks } from './streaks.ts'

const POLLING_WORDS = ['poll', 'status', 'progress']
/** Up to this length an answer only acknowledges a call, and does not show whether it had an effect. */
const ACKNOWLEDGEMENT_LENGTH = 80

function isPoll({ tool, verdict, effect }: Deed): boolean {
  if (verdict === 'failed' || effect === 'write') return false
  return verdict === 'pending' || wordsOfName(tool).some((word) => POLLING_WORDS.includes(word))
}

/** The same call with the same result, also with other steps between. */
export function sameCall(options: LoopOptions): Rule {
  const streaks = new Streaks(options.max_steps_between)
  const judge = (move: Move, deed: Deed): Sighting | undefined => {
    const { signature, effect, verdict, answer = '' } = deed
    if (signature === undefined) return undefined
    // Reading something else cannot mend a failure or change what a test says.
    const isFutile = (verdict === 'failed' && !move.deeds.some((other) => other.verdict === 'ok')) || effect === 'check'
    const streak = streaks.add(signature, move, { newsExcuses: !isFutile })
    const addsUp = effect === 'relative' && verdict === 'ok' && answer.length <= ACKNOWLEDGEMENT_LENGTH
    if (!streak || streak.strikes < (addsUp ? options.relative_repeats : options.repeats)) return undefined
    const count = streak.moves.length
    const times = `${formatCount(count)} times`
    const polls = isPoll(deed)
    return {
      kind: polls ? 'busy_wait' : 'spinning',
      tier: 'hash',
      items: streak.moves,
      period: 1,
      count,
      summary: polls
        ? `Polled ${times} with no pause and no change`
        : `Same call and same ${verdict === 'failed' ? 'error' : 'result'} ${times}`,
      subject: deed.tool,
      sample: sampleOfAction(deed),
      // The results may differ in the part that was cut off.
      isWeak: deed.call.source?.kind === 'tool' && deed.call.source.gaps?.includes('truncated'),
    }
  }
  return (move) => strongest(move.deeds, (deed) => judge(move, deed))
}

/** The same error from attempts that differ. */
export function sameError(options: LoopOptions): Rule {
  const streaks = new Streaks(options.max_steps_between)
  const judge = (move: Move, deed: Deed): Sighting | undefined => {
    if (deed.verdict !== 'failed' || deed.outcome === undefined) return undefined
    const streak = streaks.add(deed.tool + deed.outcome, move, { newsExcuses: true })
    if (!streak || streak.strikes < options.repeats) return undefined
    const count = streak.moves.length
    const summary = `Same error from ${formatCount(count)} attempts`
    return {
      kind: 'spinning',
      tier: 'hash',
      items: streak.moves,
      period: 1,
      count,
      summary,
      subject: deed.tool,
      sample: sampleOfAction(deed),
    }
  }
  return (move) => strongest(move.deeds, (deed) => judge(move, deed))
}

/** The same words from the model. */
export function sameOutput(options: LoopOptions): Rule {
  const streaks = new Streaks(options.max_steps_between)
  return (move) => {
    if (move.speech === undefined || move.signature === undefined) return undefined
    const streak = streaks.add(move.signature, move, { newsExcuses: true })
    if (!streak || streak.strikes < options.repeats) return undefined
    const count = streak.moves.length
    const summary = `Same output ${formatCount(count)} times`
    return {
      kind: 'spinning',
      tier: 'hash',
      items: streak.moves,
      period: 1,
      count,
      summary,
      sample: sampleOfMove(move),
    }
  }
}
