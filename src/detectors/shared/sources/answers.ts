import { partsOf, textOf } from '../../../dialects/message-text.ts'
import type { Message, ModelOperation, Operation, RetrievalOperation } from '../../../dialects/operation.ts'
import { digest } from '../../../support/hash.ts'
import type { Context } from '../../detector.ts'
import { isEnglish } from '../language.ts'
import { type Claim, claimsOf } from './claims.ts'
import { type Source, SourceIndex } from './source-index.ts'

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

const MAX_SOURCE_LENGTH = 1_000_000
const MAX_ANSWER_LENGTH = 100_000
const MAX_QUESTION_LENGTH = 1000
const MIN_CONTEXT_LENGTH = 200
const CONTEXT_IN_PROMPT =
  /<(?:context|documents?|sources?|passages?)>|^[# ]{0,4}(?:context|documents|sources|passages|article):?$|^context:|\b(?:based (?:only )?on|using only|use) the (?:following|provided|given) (?:\w+ ){0,3}(?:context|documents?|passages?)\b/im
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

/** Follows a run, gathers its sources, and picks out the answers that can be held against them. */
export class AnswerFinder {
  readonly #context: Context<{ readonly strict: boolean }>
  readonly #index = new SourceIndex()
  readonly #seen = new Set<string>()
  readonly #unread: Source[] = []
  #hasEvidence = false
  #hasAllSources = true
  #documentCount = 0
  /** The latest retrieval, until a tool call takes the agent elsewhere. */
  #retrieval: RetrievalOperation | undefined

  constructor(context: Context<{ readonly strict: boolean }>) {
    this.#context = context
  }

  /** Takes each span of the run in turn. */
  next(operation: Operation): Answer | undefined {
    const { spanId } = operation
    if (operation.kind === 'retrieval') this.#addRetrieval(operation)
    else if (operation.kind === 'tool') {
      const wrapsRetrieval = this.#retrieval !== undefined && operation.startNs <= this.#retrieval.startNs
      if (!wrapsRetrieval) this.#retrieval = undefined
      this.#add({ origin: 'agent', spanId }, operation.arguments ?? '')
      this.#add({ origin: 'tool', name: operation.toolName, spanId }, operation.result ?? operation.error?.message)
    } else if (operation.kind === 'model') {
      this.#add({ origin: 'prompt', spanId }, operation.instructions ?? '')
      for (const message of operation.input ?? []) this.#addMessage(message, spanId)
    } else return undefined
    if (operation.gaps?.some((gap) => gap !== 'wrong_type')) this.#hasAllSources = false
    return operation.kind === 'model' ? this.#answerOf(operation) : undefined
  }

  #answerOf(operation: ModelOperation): Answer | undefined {
    const text = textOf(operation.output)
    if (!text || !this.#hasEvidence || partsOf(operation.output, 'tool_call').length > 0) return undefined
    if (!this.#isNew(`answer ${operation.traceId} ${digest(text)}`)) return undefined
    const hasAllSources = this.#hasAllSources && operation.input !== undefined
    if (!hasAllSources) this.#context.skipped(INCOMPLETE)
    if (text.length > MAX_ANSWER_LENGTH) this.#context.skipped('only the start of a very long answer was checked')
    return {
      operation,
      get claims() {
        return claimsOf(text.slice(0, MAX_ANSWER_LENGTH))
      },
      question: lastUserText(operation.input)?.slice(-MAX_QUESTION_LENGTH) ?? '',
      isStrict: this.#context.options.strict || this.#retrieval?.traceId === operation.traceId,
      hasAllSources,
      documentCount: this.#documentCount,
      sources: () => {
        for (const source of this.#unread.splice(0)) this.#index.add(source)
        return this.#index
      },
    }
  }

  #addRetrieval(operation: RetrievalOperation): void {
    const { spanId, documents, query } = operation
    this.#add({ origin: 'agent', spanId }, query ?? '')
    if (documents === undefined && !operation.error) this.#hasAllSources = false
    for (const { id, content } of documents ?? []) this.#add({ origin: 'document', name: id, spanId }, content)
    this.#documentCount += documents?.length ?? 0
    if (documents?.some(({ content }) => content)) this.#retrieval = operation
  }

  #addMessage(message: Message, spanId: string): void {
    if (!this.#isNew(message.hash)) return
    for (const part of message.parts) {
      if (part.type === 'tool_result') this.#add({ origin: 'tool', name: part.name, spanId }, part.result)
      else if (part.type === 'tool_call') this.#add({ origin: 'agent', spanId }, part.arguments ?? '')
      else if (part.type === 'media') this.#hasAllSources = false
      else if (part.type === 'text') {
        const origin = ({ assistant: 'agent', tool: 'tool', user: 'prompt', system: 'prompt' } as const)[message.role]
        this.#add({ origin, spanId }, part.text)
      }
    }
  }

  #add(source: Omit<Source, 'text'>, text: string | undefined): void {
    if (text === undefined || text.length > MAX_SOURCE_LENGTH) this.#hasAllSources = false
    if (!text || !this.#isNew(`${source.origin} ${source.origin === 'document' && source.name} ${digest(text)}`)) return
    this.#unread.push({ ...source, text: text.slice(0, MAX_SOURCE_LENGTH) })
    if (source.origin === 'prompt') this.#hasEvidence ||= this.#holdsDocuments(text)
    else if (source.origin !== 'agent') this.#hasEvidence = true
  }

  #holdsDocuments(prompt: string): boolean {
    return prompt.length >= MIN_CONTEXT_LENGTH && (this.#context.options.strict || CONTEXT_IN_PROMPT.test(prompt))
  }

  #isNew(key: string): boolean {
    if (this.#seen.has(key)) return false
    this.#seen.add(key)
    return true
  }
}
