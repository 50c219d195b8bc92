import type { AnnotatedCall } from '../../../annotations/call.ts'
import type { Annotations } from '../../../annotations/index.ts'
import type { AgentOperation, ModelOperation, Operation } from '../../../dialects/operation.ts'
import { fingerprint } from '../../../support/hash.ts'
import { isEnglish } from '../../../text/language.ts'
import type { Context } from '../../detector.ts'
import { type Claim, claimsOf } from './claims.ts'
import { type RunSources, sourcesOf } from './run-sources.ts'
import type { SourceIndex } from './source-index.ts'
import type { Turn } from './turn.ts'
import { NEGATION } from './vocabulary.ts'

/** What a turn gave back, with all that it could draw on. */
export interface Answer {
  readonly operation: ModelOperation | AgentOperation
  readonly claims: readonly Claim[]
  /** The user's latest words. */
  readonly question: string
  /** It follows a retrieval, so it should keep to its sources. After a tool call, an agent may add what it knows. */
  readonly isStrict: boolean
  /** False where a source was not captured, was cut short or was an image: what is not found may have been there. */
  readonly hasAllSources: boolean
  readonly documentCount: number
  readonly turn: Turn
  /** Reads the sources that are new since the last call. */
  sources(): SourceIndex
}

const MAX_ANSWER_LENGTH = 100_000
const MAX_QUESTION_LENGTH = 1000
const MAX_FOREIGN_SHARE = 0.2
/** Its false statements are wanted. */
const ASKS_FOR_QUIZ = /\bquiz|true.or.false|multiple.choice|verdadero o falso|wahr oder falsch|[判选][断择]题/i
const OPTIONS = /(?:^|\s)A\) [^\n]{1,200}\s+B\) /
const ADMISSION = /error|fail|sorry|unavailable|again\b|fall[oó]|fehl|leider|抱歉|[失错][败误]/i
const INCOMPLETE = 'some sources were not captured in full as text, so what they may hold is not raised as a warning'

/** The last thing that a model or an agent was asked, and not merely shown or reminded of. */
export function lastQuestionIn(
  operation: ModelOperation | AgentOperation,
  annotations: Annotations,
): string | undefined {
  const { input = [] } = operation
  // A turn at a time, since the question is usually in the last.
  for (let end = input.length; end > 0; ) {
    let start = end - 1
    while (start > 0 && input[start]?.role !== 'assistant') start--
    const turn = input.slice(start, end)
    const inputs = turn.some(({ role }) => role === 'user') ? annotations.inputsIn(operation, turn) : []
    const asked = inputs.findLast(({ role, author, ownText }) => role === 'user' && author !== 'tool' && ownText !== '')
    if (asked) return asked.ownText
    end = start
  }
  return undefined
}

/** Whether words can be compared: the answer and its sources are in English. */
export function isComparable(answer: Answer): boolean {
  return isWrittenInEnglish(answer) && answer.sources().foreignShare <= MAX_FOREIGN_SHARE
}

export function isWrittenInEnglish({ claims }: Answer): boolean {
  return isEnglish(claims.map(({ text }) => text).join(' '))
}

/** A call of the turn that gave nothing, where the answer has no word of anything being amiss. */
export function unadmittedFailureOf({ claims, turn }: Answer): AnnotatedCall | undefined {
  return claims.some(({ text }) => NEGATION.test(text) || ADMISSION.test(text)) ? undefined : turn.failure
}

/** Follows a run, and picks out the answers that can be held against its sources. */
export class AnswerFinder {
  readonly #context: Context<{ readonly strict: boolean }>
  readonly #sources: RunSources
  #awaitsAnswer = false
  #answered: Set<string> | undefined

  constructor(context: Context<{ readonly strict: boolean }>) {
    this.#context = context
    this.#sources = sourcesOf(context.history, context.caches)
  }

  /** Takes each span of the run in turn. */
  next(operation: Operation): Answer | undefined {
    this.#sources.take(operation, this.#context.annotations)
    if (operation.kind === 'tool' || operation.kind === 'retrieval')
      this.#awaitsAnswer ||= this.#context.annotations.callsIn(operation)[0]?.purpose !== 'answer'
    // An agent's span repeats or rewraps its model's answer, so it counts only where no model call gave one.
    const mayAnswer = operation.kind === 'model' || (operation.kind === 'agent' && this.#awaitsAnswer)
    return mayAnswer ? this.#answerOf(operation) : undefined
  }

  #answerOf(operation: ModelOperation | AgentOperation): Answer | undefined {
    const sources = this.#sources
    const { strict } = this.#context.options
    const hasEvidence = sources.hasEvidence || (strict && sources.hasLongPrompt)
    const text = hasEvidence ? this.#context.annotations.answer(operation) : undefined
    if (!text) return undefined
    this.#awaitsAnswer = false
    const key = fingerprint(`${operation.traceId} ${text}`)
    this.#answered ??= new Set()
    if (this.#answered.has(key)) return undefined
    this.#answered.add(key)
    const question = lastQuestionIn(operation, this.#context.annotations)?.slice(-MAX_QUESTION_LENGTH) ?? ''
    if (ASKS_FOR_QUIZ.test(question) || OPTIONS.test(text)) {
      this.#context.skipped('a quiz may be false on purpose, so it was not held against its sources')
      return undefined
    }
    const hasAllSources = sources.hasAllSources && operation.input !== undefined
    if (!hasAllSources) this.#context.skipped(INCOMPLETE)
    if (text.length > MAX_ANSWER_LENGTH) this.#context.skipped('only the start of a very long answer was checked')
    return {
      operation,
      claims: claimsOf(text.slice(0, MAX_ANSWER_LENGTH), this.#context.caches),
      question,
      isStrict: strict || sources.retrieval?.traceId === operation.traceId,
      hasAllSources,
      documentCount: sources.documentCount,
      turn: sources.turn(),
      sources: () => sources.index(),
    }
  }
}
