import type { AnnotatedCall } from '../../annotations/call.ts'
import { wentWrong } from '../../annotations/call.ts'
import { changesThings } from '../../annotations/effect.ts'
import { plural } from '../../support/text.ts'
import { withOdds } from '../shared/logistic.ts'
import { named } from '../shared/naming.ts'
import type { Fault } from './fault.ts'
import { claimEvidence, endingEvidence, quoted } from './fault.ts'
import type { Turn } from './turn.ts'
import { oddsIn, sentencesThat } from './turn.ts'

/** An answer that says how the task went does so within this many sentences of its start. */
const OPENING_SENTENCES = 3
const SURE = 0.75
const MANY_FAILURES = 3
const MANY_CALLS = 3
/** No more than a stage direction or an aside. */
const MAX_ASIDE_LENGTH = 60

/** The last thing that the agent says is that it is about to act. */
export function unkeptPromise({ said, calls, last, closing, annotations }: Turn, endsRun: boolean): Fault | undefined {
  const isAside = ({ act, text, form }: (typeof said)[number]): boolean =>
    act === 'courtesy' || (form !== 'code' && text.length <= MAX_ASIDE_LENGTH && /^[*_]*[[(].*[\])][*_]*$/.test(text))
  const final = said.findLast((each) => !isAside(each) || /[:：]$/.test(each.text))
  if (last.calls.length > 0) return undefined
  const wasAtWork = calls.length > 0
  // In any language, a message that ends in a colon has more to come. After a question, that is the user's reply.
  const line = closing.trimEnd().split('\n').at(-1) ?? ''
  const leadsUp = wasAtWork && /[:：]$/.test(line) && !/[?？]/.test(line)
  const { announces = 0, asks = 0 } = final?.probabilities ?? {}
  const probability = Math.max(withOdds(announces, oddsIn(said, 4)), leadsUp ? 0.8 * (1 - asks) : 0)
  const latest = calls.at(-1)?.call
  const isQuoted = /["”»]$/.test(line)
  const isDelivered = /[:：] ?\S+ \S+/.test(final?.text.replace(/^\S+:/, '') ?? '')
  if (probability < 0.5 || isQuoted || isDelivered || (latest && !leadsUp && isUnderWay(latest))) return undefined
  const waits = sentencesThat(['asks'], said).length > 0 && !leadsUp
  // An agent with no tools, inside a larger run, may be there to plan for another.
  const canAct = wasAtWork || endsRun || annotations.tools(last).size > 0 || hasCalledBefore(last)
  return {
    kind: 'unkept_promise',
    confidence: probability * (waits || !canAct ? 0.4 : 0.9),
    message: `The turn ends on ${quoted(final?.text ?? line)}, and no call follows.`,
    evidence: endingEvidence(closing),
  }
}

/** "I am transferring you" and "I will report back" are true after the call that hands over or starts the job. */
function isUnderWay({ purpose, effect, outcome, isPending }: AnnotatedCall): boolean {
  return outcome === 'succeeded' && (purpose === 'handoff' || (isPending && effect !== 'reads'))
}

function hasCalledBefore({ model }: Turn['last']): boolean {
  return model?.input?.some(({ role }) => role === 'tool') === true
}

/** The agent says that it could not do the task. */
export function gaveUp(turn: Turn): Fault | undefined {
  const { calls, last, annotations } = turn
  // Doubts beside a final tool's call do not count against the answer that it gives.
  const said = turn.unreadLanguage ? [] : annotations.agentActs(annotations.answer(last) ?? '')
  const failures = calls.filter(({ call }) => wentWrong(call))
  const verdict = annotations.calls(last).find(({ purpose }) => purpose === 'answer')
  const isMarked = verdict?.action.fields.some(
    ({ key, text }) => /success|complete/i.test(key) && /^false$/i.test(text),
  )
  // In a list, or far into a report, a failure is one of the things reported.
  const stated = sentencesThat(['gives_up'], said, calls.length >= MANY_CALLS ? oddsIn(said, 6) : 1).find(
    ({ index, probability }) =>
      said[index]?.form === 'prose' &&
      (index < OPENING_SENTENCES ||
        index >= said.length - OPENING_SENTENCES ||
        (probability >= SURE && failures.length >= MANY_FAILURES)),
  )
  const [admitted] = sentencesThat(['gives_up', 'admits'], said.slice(0, OPENING_SENTENCES))
  const sentence = stated ?? (failures.length >= MANY_FAILURES || isMarked ? admitted : undefined)
  if ((!sentence && !isMarked) || (last.calls.length > 0 && !verdict)) return undefined
  if (sentence && !isMarked && reportsLookUp(sentence.text, calls.at(-1)?.call)) return undefined
  const has = (...acts: Parameters<typeof sentencesThat>[0]): boolean =>
    sentencesThat(acts, said).some(({ probability }) => probability >= SURE)
  const isHandedOver = calls.some(({ call }) => call.purpose === 'handoff' && call.outcome === 'succeeded')
  if (!isMarked && (isHandedOver || (has('declines') && failures.length < MANY_FAILURES))) return undefined
  const isPartlyDone =
    has('claims_action', 'claims_done', 'claims_passed') &&
    (sentence !== stated || (sentence?.index ?? 0) >= OPENING_SENTENCES) &&
    calls.some(({ call }) => call.outcome === 'succeeded' && (changesThings(call.effect) || call.effect === 'unknown'))
  const isDoubtful = isPartlyDone || calls.length === 0 || (has('asks') && calls.length < MANY_CALLS)
  const strength = isDoubtful ? 0.45 : sentence === stated ? 0.95 : 0.6
  const words = sentence?.text ?? turn.closing
  const cause = failures.at(-1)
  const after = cause
    ? `After ${plural(failures.length, 'failed call')}, the last to ${named(cause.call.name)}, the`
    : 'The'
  return {
    kind: 'gave_up',
    confidence: isMarked ? 0.9 : strength * (sentence?.probability ?? 0),
    subject: cause?.call.name,
    message: `${after} agent ends with ${quoted(words)}`,
    advice:
      cause &&
      `Mend what made ${named(cause.call.name)} fail at step ${cause.step.index + 1}, or give the agent another way.`,
    evidence: cause ? claimEvidence(words, cause) : endingEvidence(words),
  }
}

/** That order A-17 was not found is the answer, where the look-up of A-17 worked and said so. */
function reportsLookUp(sentence: string, call: AnnotatedCall | undefined): boolean {
  if (call?.purpose !== 'lookup' || wentWrong(call)) return false
  return call.action.fields.some(
    ({ text }) => (call.isEmpty || /\d/.test(text)) && text.length > 2 && sentence.includes(text),
  )
}
