import { deniesEffect } from '../../../annotations/outcome.ts'
import { formatCount } from '../../../support/text.ts'
import { nameWords } from '../../../text/words.ts'
import type { LoopOptions } from '../options.ts'
import type { Deed, Move } from '../reading/move.ts'
import { type Rule, type Sighting, strongest } from './rule.ts'
import { repeatOf, sampleOfMove } from './samples.ts'
import { type Excuse, Streaks } from './streaks.ts'

/** Not `status`: to ask again for one that is final, or not found, waits for nothing. */
const POLLING_WORDS = ['poll', 'progress']
/** Up to this length an answer only acknowledges a call, and does not show whether it had an effect. */
const ACKNOWLEDGEMENT_LENGTH = 80
/** A write of this length is a piece of work, and not a routine such as `git add`. */
const DRAFT_LENGTH = 200

function excuseFor({ effect, verdict, fields, call }: Deed, move: Move): Excuse {
  // Going back to a draft that was tried twice undoes whatever came between.
  if (effect === 'write' && (call.arguments?.length ?? 0) >= DRAFT_LENGTH) return 'none'
  // Reading something else cannot mend a failure, change what a test says, or call for the same write again.
  const onlyFails = verdict === 'failed' && !move.deeds.some((other) => other.verdict === 'ok')
  return onlyFails || effect === 'check' || (effect === 'write' && fields.length > 0) ? 'change' : 'news'
}

function isPoll({ tool, verdict, effect }: Deed): boolean {
  if (verdict === 'failed' || effect === 'write') return false
  return verdict === 'pending' || nameWords(tool).some((word) => POLLING_WORDS.includes(word))
}

/** The same call with the same result, also with other steps between. */
export function sameCall(options: LoopOptions): Rule {
  const streaks = new Streaks(options.max_steps_between)
  const judge = (move: Move, deed: Deed): Sighting | undefined => {
    const { signature, effect, verdict, answer = '' } = deed
    if (signature === undefined) return undefined
    const streak = streaks.add(signature, move, excuseFor(deed, move))
    const addsUp =
      effect === 'relative' && verdict === 'ok' && answer.length <= ACKNOWLEDGEMENT_LENGTH && !deniesEffect(answer)
    if (!streak || streak.strikes < (addsUp ? options.relative_repeats : options.repeats)) return undefined
    const times = `${formatCount(streak.moves.length)} times`
    const sighting: Sighting = isPoll(deed)
      ? { ...repeatOf(streak.moves, `Polled ${times} with no pause and no change`, deed), kind: 'busy_wait' }
      : repeatOf(streak.moves, `Same call and same ${verdict === 'failed' ? 'error' : 'result'} ${times}`, deed)
    // The results may differ in the part that was cut off.
    return { ...sighting, isWeak: deed.call.source?.kind === 'tool' && deed.call.source.gaps?.includes('truncated') }
  }
  return (move) => strongest(move.deeds, (deed) => judge(move, deed))
}

/** The same error from attempts that differ, in their arguments or their tool. */
export function sameError(options: LoopOptions): Rule {
  const streaks = new Streaks(options.max_steps_between)
  const judge = (move: Move, deed: Deed): Sighting | undefined => {
    if (deed.verdict !== 'failed' || deed.outcome === undefined) return undefined
    const streak = streaks.add(deed.outcome, move, 'news')
    if (!streak || streak.strikes < options.repeats) return undefined
    const count = streak.moves.length
    const summary = `Same error from ${formatCount(count)} attempts`
    return repeatOf(streak.moves, summary, deed)
  }
  return (move) => strongest(move.deeds, (deed) => judge(move, deed))
}

/** A call that fails in the same way after change upon change. The agent is at work, so this is only worth a look. */
export function failingDespiteChanges(options: LoopOptions): Rule {
  const streaks = new Streaks(options.max_steps_between)
  const judge = (move: Move, deed: Deed): Sighting | undefined => {
    if (deed.verdict !== 'failed' || deed.signature === undefined) return undefined
    const streak = streaks.add(deed.signature, move, 'none')
    if (!streak || streak.strikes < 2 * options.repeats || move.lastChange <= (streak.moves.at(-2)?.position ?? 0))
      return undefined
    const summary = `Same error ${formatCount(streak.strikes)} times, despite changes between,`
    return { ...repeatOf(streak.moves, summary, deed), isWeak: true }
  }
  return (move) => strongest(move.deeds, (deed) => judge(move, deed))
}

/** The same words from the model. */
export function sameOutput(options: LoopOptions): Rule {
  const streaks = new Streaks(options.max_steps_between)
  return (move) => {
    if (move.speech === undefined || move.signature === undefined) return undefined
    const streak = streaks.add(move.signature, move, 'news')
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
