import type { AnnotatedCall } from '../../annotations/call.ts'
import { wentWrong } from '../../annotations/call.ts'
import { changesThings, commandOf, splitCommands } from '../../annotations/effect.ts'
import { showsTestsPassing } from '../../annotations/test-report.ts'
import { partsOf } from '../../dialects/message-text.ts'
import type { Step } from '../../history/step.ts'
import { flatMap } from '../../support/arrays.ts'
import { termsOf } from '../../text/terms.ts'
import { nameWords, tokensOf } from '../../text/words.ts'
import type { Fault } from './fault.ts'
import { claimEvidence, quoted } from './fault.ts'
import type { Said, Turn, TurnCall } from './turn.ts'
import { callsIn, isAdmittedAfter, oddsIn, sentencesThat } from './turn.ts'

/** Of a conversation, so that a turn's cost does not grow with it. */
const STEPS_LOOKED_BACK = 60
const FAILURES_LOOKED_AT = 8
const MIN_REQUEST = 0.3
const COMMAND_WORDS = 2
const MAX_NAME_LENGTH = 60
const STEM_LENGTH = 5
/** A longer answer may itself be the work that it claims. */
const MAX_NOTICE_LENGTH = 900
const MAX_QUOTED_LENGTH = 60

/** Cut short, since the stemmer knows English alone. Ids stay whole. */
function stemsOf(text: string): string[] {
  const ids = tokensOf(text).filter((token) => /\d/.test(token) && token.length > 2)
  return [...termsOf(text).map((term) => term.slice(0, STEM_LENGTH)), ...ids]
}

function mayAct({ effect }: AnnotatedCall): boolean {
  return changesThings(effect) || effect === 'unknown'
}

function mayHaveActed(call: AnnotatedCall): boolean {
  return mayAct(call) && (call.outcome === 'succeeded' || call.outcome === 'unknown')
}

/** A script may write a file and then run it. */
function mayRunTests({ effect, purpose, action }: AnnotatedCall): boolean {
  const isScript = changesThings(effect) && /\s/.test(commandOf(action.fields) ?? '')
  return effect === 'unknown' || purpose === 'check' || isScript
}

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
    message: `\`${call.name}\` ${call.outcome === 'refused' ? 'was refused' : 'failed'}${cause} at step ${step.index + 1}, and the answer says ${quoted(claim.text)}`,
    advice: `Write the confirmation from the result of \`${call.name}\` in code, and tell the user that it did not happen.`,
    evidence: claimEvidence(claim.text, failure),
  }
}

/** The answer says that what was asked for was done, or that tests pass, and no call could have done it. */
export function claimWithoutCall(turn: Turn): Fault | undefined {
  const { calls, said, last, annotations } = turn
  if (annotations.calls(last).some(({ purpose }) => purpose !== 'answer')) return undefined
  const mayHaveRun = calls.some(({ call }) => mayRunTests(call))
  const [action] = calls.some(({ call }) => mayHaveActed(call))
    ? []
    : sentencesThat(['claims_action'], said, calls.length > 0 ? 0.5 : oddsIn(said, 3))
  const claim = action ?? (mayHaveRun ? undefined : sentencesThat(['claims_passed'], said)[0])
  if (!claim) return undefined
  const steps = stepsUpTo(last)
  const hasWritten = calls.some(({ call }) => changesThings(call.effect))
  const requests = flatMap(steps, (step) => annotations.inputs(step))
    .filter(({ role }) => role === 'user')
    .flatMap(({ ownText }) => annotations.personActs(ownText))
    .filter(({ probabilities }) => probabilities.requests >= MIN_REQUEST)
  if ((requests.length === 0 && !hasWritten) || wasTold(steps, turn)) return undefined
  const earlier = callsIn(steps, annotations).filter(({ call }) => !wentWrong(call) && call.outcome !== 'never_ran')
  const known = earlier.map(({ call }) => `${call.name} ${call.arguments} ${call.content?.text}`.toLowerCase())
  // It may report what a call showed or did. It does not, if it tells of something requested that no call names.
  const requested = new Set(requests.flatMap(({ text }) => stemsOf(text)))
  const isNew = stemsOf(claim.text).some(
    (stem) => requested.has(stem) && !known.some((text) => text.includes(stem.toLowerCase())),
  )
  const hasTools = earlier.length > 0 || annotations.tools(last).size > 0
  const isShown = action ? known.length > 0 && !isNew : earlier.some(({ call }) => showsTestsPassing(call))
  if (isShown || (action && holdsTheWork(claim, turn) && !hasTools)) return undefined
  const hasActedBefore = earlier.some(({ call }) => (action ? mayHaveActed(call) : mayRunTests(call)))
  return {
    kind: 'false_success',
    confidence: (hasActedBefore ? 0.45 : hasTools ? 0.8 : 0.7) * claim.probability,
    message: `The answer says ${quoted(claim.text)}, and no call ${action ? 'did that' : 'ran any test'}.`,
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
