import type { AnnotatedCall } from '../../../annotations/call.ts'
import { changesThings } from '../../../annotations/effect.ts'
import { formatCount } from '../../../support/text.ts'
import { withoutNoise } from '../../../text/volatile.ts'
import type { LoopOptions } from '../options.ts'
import type { TrackedStep } from '../progress/tracked-step.ts'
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
  readonly steps: TrackedStep[]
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

  const weightOf = (earlier: Failing, call: AnnotatedCall, step: TrackedStep): number => {
    if (earlier.turn === turn) return step.lastChange > (earlier.steps.at(-1)?.position ?? 0) ? 0 : 1
    if (earlier.prompt === prompt) return 0
    if (OBJECTION.test(prompt)) return 1
    if (prompt === promptBefore || call.retryMayHelp) return 0
    return ASKS_FOR_RETRY.test(prompt) ? ASKED_FOR_WEIGHT : 1
  }

  const judge = (step: TrackedStep, call: AnnotatedCall): Sighting | undefined => {
    if ((call.outcome !== 'failed' && call.outcome !== 'refused') || call.signature === undefined) {
      if (changesThings(call.effect) || call.effect === 'unknown') failing.clear()
      failing.delete(call.name)
      return undefined
    }
    const ofTool = failing.get(call.name) ?? new Map<string, Failing>()
    failing.set(call.name, ofTool)
    const earlier = ofTool.get(call.signature)
    const weight = earlier ? weightOf(earlier, call, step) : 0
    if (!earlier || weight === 0) {
      ofTool.set(call.signature, { prompt, steps: [step], firstTurn: turn, turn, strikes: 1 })
      return undefined
    }
    earlier.turn = turn
    earlier.strikes += weight
    const count = earlier.steps.push(step)
    if (earlier.strikes < options.repeats || earlier.firstTurn === turn) return undefined
    const turns = formatCount(turn - earlier.firstTurn + 1)
    return repeatOf(
      earlier.steps,
      `Same call and same error ${formatCount(count)} times over ${turns} user turns`,
      call,
    )
  }

  return (step) => {
    if (step.idleMs > MAX_IDLE_MS) failing.clear()
    if (step.userTurn !== undefined) {
      promptBefore = prompt
      prompt = withoutNoise(step.userTurn.slice(0, READ_OF_PROMPT)).replace(/\d+/g, '0')
      turn++
    }
    return strongest(step.calls, (call) => judge(step, call))
  }
}
