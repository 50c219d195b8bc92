import { callsTools, textOf } from '../../../dialects/message-text.ts'
import type { Message, ModelOperation, Operation } from '../../../dialects/operation.ts'
import { fingerprint } from '../../../support/hash.ts'
import { isEnglish } from '../../../text/language.ts'
import type { Context } from '../../detector.ts'
import { type Claim, claimsOf } from './claims.ts'
import { type RunSources, sourcesOf } from './run-sources.ts'
import type { SourceIndex } from './source-index.ts'

/** A model's reply, with all that it could draw on. */
export interface Answer {
  readonly operation: ModelOperation
  readonly claims: readonly Claim[]
  /** The user's latest words. */
  readonly question: string
  /** It follows a retrieval, so it should keep to its sources. After a tool call, an agent may add what it knows. */
  readonly isStrict: boolean
  /** False where a source was not captured, was cut short or was an image: what is not found may have been there. */
  readonly hasAllSources: boolean
  readonly documentCount: number
  /** Reads the sources that are new since the last call. */
  sources(): SourceIndex
}

const MAX_ANSWER_LENGTH = 100_000
const MAX_QUESTION_LENGTH = 1000
const MAX_FOREIGN_SHARE = 0.2
const INCOMPLETE = 'some sources were not captured in full as text, so what they may hold is not raised as a warning'

export function lastUserText(input: readonly Message[] | undefined): string | undefined {
  const asked = input?.findLast((message) => message.role === 'user' && textOf([message]))
  return textOf(asked && [asked])
}

/** Whether words can be compared: the answer and its sources are in English. */
export function isComparable(answer: Answer): boolean {
  return isWrittenInEnglish(answer) && answer.sources().foreignShare <= MAX_FOREIGN_SHARE
}

export function isWrittenInEnglish({ claims }: Answer): boolean {
  return isEnglish(claims.map(({ text }) => text).join(' '))
}

/** Follows a run, and picks out the answers that can be held against its sources. */
export class AnswerFinder {
  readonly #context: Context<{ readonly strict: boolean }>
  readonly #sources: RunSources
  #answered: Set<string> | undefined

  constructor(context: Context<{ readonly strict: boolean }>) {
    this.#context = context
    this.#sources = sourcesOf(context.history, context.caches)
  }

  /** Takes each span of the run in turn. */
  next(operation: Operation): Answer | undefined {
    this.#sources.take(operation)
    return operation.kind === 'model' ? this.#answerOf(operation) : undefined
  }

  #answerOf(operation: ModelOperation): Answer | undefined {
    const sources = this.#sources
    const { strict } = this.#context.options
    const hasEvidence = sources.hasEvidence || (strict && sources.hasLongPrompt)
    if (!hasEvidence || callsTools(operation.output)) return undefined
    const text = textOf(operation.output)
    if (!text) return undefined
    const key = fingerprint(`${operation.traceId} ${text}`)
    this.#answered ??= new Set()
    if (this.#answered.has(key)) return undefined
    this.#answered.add(key)
    const hasAllSources = sources.hasAllSources && operation.input !== undefined
    if (!hasAllSources) this.#context.skipped(INCOMPLETE)
    if (text.length > MAX_ANSWER_LENGTH) this.#context.skipped('only the start of a very long answer was checked')
    return {
      operation,
      claims: claimsOf(text.slice(0, MAX_ANSWER_LENGTH), this.#context.caches),
      question: lastUserText(operation.input)?.slice(-MAX_QUESTION_LENGTH) ?? '',
      isStrict: strict || sources.retrieval?.traceId === operation.traceId,
      hasAllSources,
      documentCount: sources.documentCount,
      sources: () => sources.index(),
    }
  }
}
