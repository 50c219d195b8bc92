import { isTransient } from '../../../annotations/outcome.ts'
import { formatCount } from '../../../support/text.ts'
import { withoutNoise } from '../../../text/volatile.ts'
import type { LoopOptions } from '../options.ts'
import type { Deed, Move } from '../reading/move.ts'
import { type Rule, type Sighting, strongest } from './rule.ts'
import { repeatOf } from './samples.ts'

const OBJECTION =
  /^\W{0,3}no\b|\b(?:stop|still|wrong|already|instead|i (?:said|told)|same (?:error|thing|problem)|(?:did|does|is|do|wo) ?n[o'’]t|not work\w{0,3}|you keep|why (?:do|are))\b/i
const ASKS_FOR_RETRY = /\b(?:again|retry|re-?run|once more|one more time|(?:and|try|about) (?:it )?now)\b/i
const READ_OF_PROMPT = 400
/** After longer, the cause of a failure may well have gone. */
const MAX_IDLE_MS = 10 * 60 * 1000
/** A retry that the user asks for is the agent's fault only in part. */
const ASKED_FOR_WEIGHT = 0.5

interface Failing {
  /** What first led to it. The same prompt again, but for its numbers, is a schedule. */
  readonly prompt: string
  readonly moves: Move[]
  readonly firstTurn: number
  turn: number
  strikes: number
}

/** One failing action, tried again in turn after turn of a conversation. */
export function failingAcrossTurns(options: LoopOptions): Rule {
  /** By tool, and then by call and error. */
  const failing = new Map<string, Map<string, Failing>>()
  let turn = 0
  let prompt = ''
  let promptBefore = ''

  const weightOf = (earlier: Failing, deed: Deed, move: Move): number => {
    if (earlier.turn === turn) return move.lastChange > (earlier.moves.at(-1)?.position ?? 0) ? 0 : 1
    if (earlier.prompt === prompt) return 0
    if (OBJECTION.test(prompt)) return 1
    if (prompt === promptBefore || isTransient(deed.answer ?? '')) return 0
    return ASKS_FOR_RETRY.test(prompt) ? ASKED_FOR_WEIGHT : 1
  }

  const judge = (move: Move, deed: Deed): Sighting | undefined => {
    if ((deed.verdict !== 'failed' && !deed.call.error) || deed.signature === undefined) {
      if (deed.effect === 'write' || deed.effect === 'unknown') failing.clear()
      failing.delete(deed.tool)
      return undefined
    }
    const ofTool = failing.get(deed.tool) ?? new Map<string, Failing>()
    failing.set(deed.tool, ofTool)
    const earlier = ofTool.get(deed.signature)
    const weight = earlier ? weightOf(earlier, deed, move) : 0
    if (!earlier || weight === 0) {
      ofTool.set(deed.signature, { prompt, moves: [move], firstTurn: turn, turn, strikes: 1 })
      return undefined
    }
    earlier.turn = turn
    earlier.strikes += weight
    const count = earlier.moves.push(move)
    if (earlier.strikes < options.repeats || earlier.firstTurn === turn) return undefined
    const turns = formatCount(turn - earlier.firstTurn + 1)
    return repeatOf(
      earlier.moves,
      `Same call and same error ${formatCount(count)} times over ${turns} user turns`,
      deed,
    )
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
