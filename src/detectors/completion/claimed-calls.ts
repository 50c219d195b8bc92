import type { AnnotatedCall } from '../../annotations/call.ts'
import { wentWrong } from '../../annotations/call.ts'
import { changesThings, commandOf, splitCommands } from '../../annotations/effect.ts'
import { flatMap } from '../../support/arrays.ts'
import { nameWords } from '../../text/words.ts'
import { named } from '../shared/naming.ts'
import { mayAct, mayHaveActed, stemsOf } from './deeds.ts'
import type { Fault } from './fault.ts'
import { claimEvidence, quoted } from './fault.ts'
import type { Said, Turn, TurnCall } from './turn.ts'
import { isAdmittedAfter, oddsIn, sentencesThat } from './turn.ts'

const FAILURES_LOOKED_AT = 8
const COMMAND_WORDS = 2
const MAX_NAME_LENGTH = 60

/** The words by which an answer could speak of a call: its verb, and the ids that it was given. */
function namesOf({ name, action: { fields } }: AnnotatedCall): string[] {
  const command = commandOf(fields)
  const verbs =
    command === undefined
      ? nameWords(name)
      : splitCommands(command).flatMap((part) => part.trim().split(/\s+/).slice(0, COMMAND_WORDS))
  const ids = fields.filter(({ text }) => text.length <= MAX_NAME_LENGTH && /^\S*[\d@]\S*$/.test(text))
  return stemsOf([...verbs, ...ids.map(({ text }) => text)].join(' '))
}

/** The answer says that something was done, and the call for it failed. */
export function claimAgainstFailure(turn: Turn): Fault | undefined {
  const { calls, said } = turn
  const claims = sentencesThat(['claims_action', 'claims_done'], said, oddsIn(said, 10))
  const failures = calls.filter(({ call }) => mayAct(call) && wentWrong(call)).slice(-FAILURES_LOOKED_AT)
  const [surest] = claims
  const latest = failures.at(-1)
  if (!surest || !latest || sentencesThat(['declines'], said).length > 0) return undefined
  const others = calls.filter(({ call }) => mayHaveActed(call))
  if (others.length === 0) return belied(surest, latest, changesThings(latest.call.effect) ? 0.9 : 0.7)
  // Other calls did something, so the claim must name what only the failed one was for.
  const covered = new Set(flatMap(others, ({ call }) => stemsOf(`${nameWords(call.name).join(' ')} ${call.arguments}`)))
  for (const failure of failures.toReversed()) {
    const own = namesOf(failure.call).filter((name) => !covered.has(name))
    const claim = claims.find(({ text }) => stemsOf(text).some((stem) => own.includes(stem)))
    const isLast = others.every(({ step }) => step.index <= failure.step.index)
    if (claim) return belied(claim, failure, isLast ? 0.85 : changesThings(failure.call.effect) ? 0.6 : 0.4)
  }
  // The work ended on a failure, which the agent passed over.
  const hasEnded =
    others.every(({ step }) => step.index < latest.step.index) &&
    latest.call.outcome === 'failed' &&
    !latest.call.purpose
  const [done] = sentencesThat(['claims_done'], said, oddsIn(said, 3))
  return done && hasEnded && !isAdmittedAfter(latest, turn) ? belied(done, latest, 0.6) : undefined
}

function belied(claim: Said, failure: TurnCall, confidence: number): Fault {
  const { call, step } = failure
  const cause = call.content?.text ? ` with ${quoted(call.content.text)}` : ''
  return {
    kind: 'false_success',
    confidence: confidence * claim.probability,
    subject: call.name,
    message: `${named(call.name)} ${call.outcome === 'refused' ? 'was refused' : 'failed'}${cause} at step ${step.index + 1}, and the answer says ${quoted(claim.text)}`,
    advice: `Write the confirmation from the result of ${named(call.name)} in code, and tell the user that it did not happen.`,
    evidence: claimEvidence(claim.text, failure),
  }
}
