import { formatCount } from '../../../support/text.ts'
import type { LoopOptions } from '../options.ts'
import type { Deed, Move } from '../reading/move.ts'
import { isTransient } from '../reading/verdict.ts'
import { withoutNoise } from '../reading/volatile.ts'
import { type Rule, type Sighting, strongest } from './rule.ts'
import { sampleOfAction } from './samples.ts'

const OBJECTION =
  /^\W{0,3}no\b|\b(?:stop|still|wrong|already|instead|i (?:said|told)|same (?:error|thing|problem)|(?:did|does|is|do|wo) ?n[o'’]t|not work\w{0,3}|you keep|why (?:do|are))\b/i
const ASKS_FOR_RETRY = /\b(?:again|retry|re-?run|once more|one more time|(?:and|try|about) (?:it )?now)\b/i
const READ_OF_PROMPT = 400
/** After longer, the cause of a failure may well have gone. */
const MAX_IDLE_MS = 10 * 60 * 1000

interface Failing {
  readonly deed: Deed
  readonly moves: Move[]
  turn: number
}

/** One failing action, tried again in turn after turn of a conversation, though the user did not ask for that. */
export function failingAcrossTurns(options: LoopOptions): Rule {
  const failing = new Map<string, Failing>()
  let turn = 0
  let prompt = ''
  let isNewPrompt = false

  const isUnwanted = (earlier: Deed, deed: Deed): boolean => {
    if (earlier.outcome !== deed.outcome) return false
    if (OBJECTION.test(prompt) && earlier.request === deed.request) return true
    // The same prompt again is a schedule.
    return (
      isNewPrompt && earlier.request === deed.request && !ASKS_FOR_RETRY.test(prompt) && !isTransient(deed.answer ?? '')
    )
  }

  const judge = (move: Move, deed: Deed): Sighting | undefined => {
    if (deed.verdict !== 'failed' || deed.signature === undefined) {
      if (deed.effect === 'write' || deed.effect === 'unknown') failing.clear()
      failing.delete(deed.tool)
      return undefined
    }
    const before = failing.get(deed.tool)
    if (before?.turn === turn) return undefined
    if (!before || !isUnwanted(before.deed, deed)) {
      failing.set(deed.tool, { deed, moves: [move], turn })
      return undefined
    }
    before.turn = turn
    const count = before.moves.push(move)
    if (count < options.repeats) return undefined
    const summary = `Same call and same error in ${formatCount(count)} turns of the conversation`
    return {
      kind: 'spinning',
      tier: 'hash',
      items: before.moves,
      period: 1,
      count,
      summary,
      subject: deed.tool,
      sample: sampleOfAction(deed),
    }
  }

  return (move) => {
    if (move.step.idleMs > MAX_IDLE_MS) failing.clear()
    if (move.userTurn !== undefined) {
      const words = withoutNoise(move.userTurn.slice(0, READ_OF_PROMPT))
      isNewPrompt = words.replace(/\d/g, '') !== prompt.replace(/\d/g, '')
      prompt = words
      turn++
    }
    return strongest(move.deeds, (deed) => judge(move, deed))
  }
}
