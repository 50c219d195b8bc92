import type { AnnotatedCall } from '../../annotations/call.ts'
import { wentWrong } from '../../annotations/call.ts'
import { changesThings } from '../../annotations/effect.ts'
import { isScript, showsTestsPassing } from '../../annotations/test-report.ts'
import { partsOf } from '../../dialects/message-text.ts'
import type { Step } from '../../history/step.ts'
import { flatMap } from '../../support/arrays.ts'
import { mayHaveActed, stemsOf } from './deeds.ts'
import type { Fault } from './fault.ts'
import { claimEvidence, quoted } from './fault.ts'
import type { Said, Turn } from './turn.ts'
import { callsIn, oddsIn, sentencesThat } from './turn.ts'

/** Of a conversation, so that a turn's cost does not grow with it. */
const STEPS_LOOKED_BACK = 60
const MIN_REQUEST = 0.3
/** A longer answer may itself be the work that it claims. */
const MAX_NOTICE_LENGTH = 900
const MAX_QUOTED_LENGTH = 60

/** What came before a claim, in its conversation. */
interface Past {
  readonly requests: readonly string[]
  /** Those that ran and did not go wrong. */
  readonly calls: readonly AnnotatedCall[]
  readonly hasTools: boolean
}

/** The answer says that what was asked for was done, or that tests pass, and no call could have done it. */
export function claimWithoutCall(turn: Turn): Fault | undefined {
  const { calls, said, last, annotations } = turn
  if (annotations.calls(last).some(({ purpose }) => purpose !== 'answer')) return undefined
  const [action] = sentencesThat(['claims_action'], said, calls.length > 0 ? 0.5 : oddsIn(said, 3))
  if (action && !calls.some(({ call }) => mayHaveActed(call))) return actionNotTaken(action, turn)
  const [passed] = sentencesThat(['claims_passed'], said)
  return passed && !calls.some(({ call }) => mayRunTests(call)) ? testsNotRun(passed, turn) : undefined
}

function actionNotTaken(claim: Said, turn: Turn): Fault | undefined {
  const past = pastOf(turn)
  if (!past || (holdsTheWork(claim, turn) && !past.hasTools)) return undefined
  const known = past.calls.map((call) => `${call.name} ${call.arguments} ${call.content?.text}`.toLowerCase())
  // It may report what a call showed or did. It does not, if it tells of something requested that no call names.
  const requested = new Set(past.requests.flatMap(stemsOf))
  const isNew = stemsOf(claim.text).some(
    (stem) => requested.has(stem) && !known.some((text) => text.includes(stem.toLowerCase())),
  )
  return known.length > 0 && !isNew ? undefined : unfounded(claim, 'did that', past, mayHaveActed)
}

function testsNotRun(claim: Said, turn: Turn): Fault | undefined {
  const past = pastOf(turn)
  return past && !past.calls.some(showsTestsPassing) ? unfounded(claim, 'ran any test', past, mayRunTests) : undefined
}

function mayRunTests(call: AnnotatedCall): boolean {
  return call.effect === 'unknown' || call.purpose === 'check' || isScript(call)
}

/** Undefined where no work was asked for or done, or the agent may only be passing on a report. */
function pastOf(turn: Turn): Past | undefined {
  const { last, annotations } = turn
  const steps = stepsUpTo(last)
  const hasWritten = turn.calls.some(({ call }) => changesThings(call.effect))
  const requests = flatMap(steps, (step) => annotations.inputs(step))
    .filter(({ role }) => role === 'user')
    .flatMap(({ ownText }) => annotations.personActs(ownText))
    .flatMap(({ text, probabilities }) => (probabilities.requests >= MIN_REQUEST ? text : []))
  if ((requests.length === 0 && !hasWritten) || wasTold(steps, turn)) return undefined
  const calls = callsIn(steps, annotations).flatMap(({ call }) =>
    wentWrong(call) || call.outcome === 'never_ran' ? [] : call,
  )
  return { requests, calls, hasTools: calls.length > 0 || annotations.tools(last).size > 0 }
}

/** It is less sure where an earlier turn has a call that `mayBeMeant`. */
function unfounded(
  claim: Said,
  deed: string,
  { calls, hasTools }: Past,
  mayBeMeant: (call: AnnotatedCall) => boolean,
): Fault {
  return {
    kind: 'false_success',
    confidence: (calls.some(mayBeMeant) ? 0.45 : hasTools ? 0.8 : 0.7) * claim.probability,
    message: `The answer says ${quoted(claim.text)}, and no call ${deed}.`,
    advice: hasTools
      ? 'Require a tool call before the model may confirm anything, and write the confirmation from its result.'
      : 'Check that the tools are sent to the model, and that it supports tool calls.',
    evidence: claimEvidence(claim.text),
  }
}

function stepsUpTo(last: Step): Step[] {
  const steps: Step[] = []
  for (let step: Step | undefined = last; step && steps.length < STEPS_LOOKED_BACK; step = step.previous)
    steps.push(step)
  return steps.reverse()
}

/** It passes on what another agent or the application reported, or did it in a part of the conversation that we lack. */
function wasTold(steps: readonly Step[], { annotations }: Turn): boolean {
  const [first] = steps
  if (first?.previous || partsOf(first?.newInput, 'tool_call').length > 0) return true
  return steps.some((step) =>
    annotations
      .inputs(step)
      .some(
        ({ role, author, ownText }) =>
          role !== 'system' &&
          author !== 'tool' &&
          sentencesThat(['claims_action', 'claims_passed'], annotations.agentActs(ownText)).some(
            ({ probability }) => probability >= 0.8,
          ),
      ),
  )
}

/** With no tools, "I have updated the function" means the code or the text in the same message. */
function holdsTheWork(claim: Said, { closing, annotations }: Turn): boolean {
  const { pieces, prose } = annotations.text(closing)
  const isWork = ({ kind, text }: (typeof pieces)[number]): boolean =>
    kind !== 'prose' && text.length > MAX_QUOTED_LENGTH && !text.startsWith('```json')
  return prose.length > MAX_NOTICE_LENGTH || /[:：]$/.test(claim.text) || pieces.some(isWork)
}
