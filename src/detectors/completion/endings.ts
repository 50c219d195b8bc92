import type { AnnotatedCall } from '../../annotations/call.ts'
import { wentWrong } from '../../annotations/call.ts'
import type { Annotations } from '../../annotations/index.ts'
import { RAW_ERROR } from '../../annotations/outcome-words.ts'
import type { Operation } from '../../dialects/operation.ts'
import type { Step } from '../../history/step.ts'
import { excerpt } from '../../support/text.ts'
import { breaksOff } from '../../text/break-off.ts'
import type { Fault } from './fault.ts'
import { endingEvidence, quoted } from './fault.ts'

export interface Ending {
  readonly last: Step
  /** The span that ended the turn. */
  readonly end: Operation
  readonly annotations: Annotations
  readonly minOutputLimit: number
}

/** As runtimes name a stop that someone asked for. */
const CANCELLED = /cancel|abort|interrupt|GeneratorExit/i
const ERROR_LENGTH = 120
const LAST_WORDS_LENGTH = 40
const MAX_ACKNOWLEDGEMENT_LENGTH = 40
const MAX_NOTICE_LENGTH = 200
/** A harness's limit on steps is no lower. */
const MIN_STEPS_BEFORE_LIMIT = 3

/** What the form of an ending shows, whatever its words. */
export function faultOfEnding(ending: Ending): Fault | undefined {
  const { last, end } = ending
  if (end.error || last.model?.error) return crashed(ending)
  return last.calls.length > 0 ? stoppedAtWork(ending) : (truncated(ending) ?? empty(ending) ?? rawError(ending))
}

function crashed({ last, end, annotations }: Ending): Fault | undefined {
  const error = last.model?.error ?? end.error
  const cause = error?.message || error?.type || 'an error'
  const isCancelled = [error, end.error].some((each) =>
    CANCELLED.test(`${each?.type} ${each?.message?.slice(0, ERROR_LENGTH)}`),
  )
  // With content capture off, a model call that ended well has given an answer that we cannot see.
  const hasAnswered =
    annotations.answer(last) ||
    (!end.error && annotations.answer(end)) ||
    (last.calls.length === 0 && !last.model?.error && !last.model?.output)
  if (isCancelled || hasAnswered) return undefined
  return {
    kind: 'crashed',
    confidence: 0.9,
    message: `The run ended at step ${last.index + 1} with no answer: ${excerpt(cause, ERROR_LENGTH)}`,
    evidence: {},
  }
}

function truncated({ last: { model, text }, minOutputLimit }: Ending): Fault | undefined {
  const evidence = endingEvidence(text)
  if (model?.finishReason !== 'length') {
    // Gateways do not always pass the reason on. What the sender cut short may have been whole.
    if (!text || model?.gaps?.includes('truncated') || !breaksOff(text)) return undefined
    const message = `The answer breaks off at ${quoted(text.trimEnd().slice(-LAST_WORDS_LENGTH))}, and nothing continues it.`
    return { kind: 'truncated', confidence: 0.7, message, evidence }
  }
  const limit = model.maxOutputTokens
  if (limit !== undefined && limit < minOutputLimit) return undefined
  const message = `The answer was cut off at the limit${limit === undefined ? ' on' : ` of ${limit}`} output tokens, and nothing continues it.`
  return { kind: 'truncated', confidence: 0.9, message, evidence }
}

function empty({ last, end, annotations }: Ending): Fault | undefined {
  const { model, text, previous } = last
  const parts = model?.output?.flatMap((message) => message.parts)
  if (!parts || text?.trim() || parts.some(({ type }) => type !== 'text' && type !== 'reasoning')) return undefined
  const before = previous?.first.traceId === end.traceId ? previous : undefined
  // Some senders record a lone model call's reasoning without its reply.
  if (!before && last.reasoning) return undefined
  const hasReplied = before && annotations.calls(before).some(mayBeReply)
  if (hasReplied || annotations.answer(end)?.trim()) return undefined
  return {
    kind: 'empty',
    confidence: 0.8,
    message: `The last model call, at step ${last.index + 1}, gave neither an answer nor a call.`,
    evidence: {},
  }
}

/** A message that was sent is the reply. So may be a call of unknown effect that is merely acknowledged, such as a reaction in a chat. */
function mayBeReply({ effect, purpose, outcome, content }: AnnotatedCall): boolean {
  if (effect === 'sends' || purpose === 'answer' || purpose === 'handoff') return true
  return effect === 'unknown' && outcome === 'succeeded' && (content?.text.length ?? 0) <= MAX_ACKNOWLEDGEMENT_LENGTH
}

/** The agent's span gives a short answer that neither the model nor a tool wrote. */
function stoppedAtWork({ last, end, annotations }: Ending): Fault | undefined {
  const notice = end.kind === 'agent' ? annotations.answer(end)?.trim() : undefined
  if (!notice || notice.length > MAX_NOTICE_LENGTH || last.index + 1 < MIN_STEPS_BEFORE_LIMIT) return undefined
  const calls = annotations.calls(last)
  const isOwn = calls.some(
    ({ purpose, result, arguments: given }) =>
      purpose === 'answer' ||
      purpose === 'handoff' ||
      result === undefined ||
      result.includes(notice) ||
      given?.includes(notice),
  )
  if (isOwn || last.text?.includes(notice) || annotations.text(notice).isData || !notice.includes(' ')) return undefined
  return {
    kind: 'gave_up',
    confidence: 0.7,
    message: `The agent was still at work at step ${last.index + 1}, and the answer is: "${notice}"`,
    evidence: endingEvidence(notice),
  }
}

/** The answer is no more than an error, as a program prints it. */
function rawError({ last: { text = '', previous }, annotations }: Ending): Fault | undefined {
  const answer = text.trim()
  const isPassedOn =
    previous && annotations.calls(previous).some((call) => wentWrong(call) && call.content?.text.trim() === answer)
  if (!isPassedOn && !(answer.length <= MAX_NOTICE_LENGTH && RAW_ERROR.test(answer))) return undefined
  return {
    kind: 'gave_up',
    confidence: 0.8,
    message: `The answer is a raw error: ${quoted(answer)}`,
    advice: 'Catch the error, retry what is temporary, and tell the user in plain words what could not be done.',
    evidence: endingEvidence(answer),
  }
}
