import { formatCount } from '../../../support/text.ts'
import type { LoopOptions } from '../options.ts'
import type { Deed, Move } from '../reading/move.ts'
import { isTransient } from '../reading/verdict.ts'
import { withoutNoise } from '../reading/volatile.ts'
import { type Rule, type Sighting, strongest } from './rule.ts'
import { repeatOf } from './samples.ts'

const OBJECTION =
  /^\W{0,3}no\b|\b(?:stop|still|wrong|already|instead|i (?:said|told)|same (?:error|thing|problem)|(?:did|does|is|do|wo) ?n[o'’]t|not work\w{0,3}|you keep|why (?:do|are))\b/i
const ASKS_FOR_RETRY = /\b(?:again|retry|re-?run|once more|one more time|(?:and|try|about) (?:it )?now)\b/i
const READ_OF_PROMPT = 400
/** After longer, the cause of a failure may well have gone. */
const MAX_IDLE_MS = 10 * 60 * 1000

interface Failing {
  readonly deed: Deed
  /** What first led to it. The same prompt again, but for its numbers, is a schedule. */
  readonly prompt: string
  readonly moves: Move[]
  turn: number
}

/** One failing action, tried again in turn after turn of a conversation, though the user did not ask for that. */
export function failingAcrossTurns(options: LoopOptions): Rule {
  const failing = new Map<string, Failing>()
  let turn = 0
  let prompt = ''
  let promptBefore = ''

  const isUnwanted = (earlier: Failing, deed: Deed): boolean => {
    if (earlier.deed.signature !== deed.signature || earlier.prompt === prompt) return false
    if (OBJECTION.test(prompt)) return true
    return prompt !== promptBefore && !ASKS_FOR_RETRY.test(prompt) && !isTransient(deed.answer ?? '')
  }

  const judge = (move: Move, deed: Deed): Sighting | undefined => {
    if ((deed.verdict !== 'failed' && !deed.call.error) || deed.signature === undefined) {
      if (deed.effect === 'write' || deed.effect === 'unknown') failing.clear()
      failing.delete(deed.tool)
      return undefined
    }
    const before = failing.get(deed.tool)
    if (before?.turn === turn) return undefined
    if (!before || !isUnwanted(before, deed)) {
      failing.set(deed.tool, { deed, prompt, moves: [move], turn })
      return undefined
    }
    before.turn = turn
    const count = before.moves.push(move)
    if (count < options.repeats) return undefined
    const summary = `Same call and same error in ${formatCount(count)} turns of the conversation`
    return repeatOf(before.moves, summary, deed)
  }

  return (move) => {
    if (move.step.idleMs > MAX_IDLE_MS) failing.clear()
    if (move.userTurn !== undefined) {
      promptBefore = prompt
      prompt = withoutNoise(move.userTurn.slice(0, READ_OF_PROMPT)).replace(/\d+/g, '0')
      turn++
    }
    return strongest(move.deeds, (deed) => judge(move, deed))
  }
}
