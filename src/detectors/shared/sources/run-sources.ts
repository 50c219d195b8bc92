import type { Annotations } from '../../../annotations/index.ts'
import type { Input } from '../../../annotations/inputs.ts'
import { partsOf } from '../../../dialects/message-text.ts'
import type { Message, ModelOperation, Operation, RetrievalOperation } from '../../../dialects/operation.ts'
import type { History } from '../../../history/step.ts'
import type { Caches } from '../../../support/caches.ts'
import { perObject } from '../../../support/caches.ts'
import { fingerprint } from '../../../support/hash.ts'
import { type Source, SourceIndex } from './source-index.ts'
import { MAX_CALLS, Turn, type TurnCall } from './turn.ts'

const MAX_SOURCE_LENGTH = 1_000_000
const MIN_CONTEXT_LENGTH = 200
const CONTEXT_IN_PROMPT =
  /(?:<|^[# ]{0,4})(?:context|documents?|sources?|passages?|article)(?:>|:?$)|^context:|\b(?:following|provided|given) (?:\w+ ){0,3}(?:context|documents?|passages?)\b/im

/** Reading sources is the dearest of all text checks, so the checks that walk one history together read them once. */
export const sourcesOf = perObject((_history: History, caches) => new RunSources(caches))

/** All that a run's model calls could draw on so far. */
export class RunSources {
  /** Some document or tool result was seen, or a prompt that says that it holds documents. */
  hasEvidence = false
  /** Some prompt is long enough to hold documents. */
  hasLongPrompt = false
  hasAllSources = true
  documentCount = 0
  /** The latest retrieval, until a tool call takes the agent elsewhere. */
  retrieval: RetrievalOperation | undefined
  #calls: TurnCall[] = []
  /** Results that have spans of their own come again in the next model call's messages. */
  #hasToolSpans = false
  #latest: Operation | undefined
  #instructions: string | undefined
  #index: SourceIndex | undefined
  readonly #messages = new Set<string>()
  /** For each text, the origins under which it was read. */
  readonly #read = new Map<string, string[]>()
  readonly #unread: Source[] = []

  constructor(private readonly caches: Caches) {}

  /** Takes each span in turn. Every check that shares this gives it the same span. */
  take(operation: Operation, annotations: Annotations): void {
    if (operation === this.#latest) return
    const previous = this.#latest
    if (this.#calls.length > 0 && previous?.kind === 'model' && annotations.answer(previous)) this.#calls = []
    this.#latest = operation
    const { spanId } = operation
    if (operation.kind === 'retrieval') this.#addRetrieval(operation)
    else if (operation.kind === 'tool') {
      const wrapsRetrieval = this.retrieval !== undefined && operation.startNs <= this.retrieval.startNs
      if (!wrapsRetrieval) this.retrieval = undefined
      this.#hasToolSpans = true
      this.#addCall({ spanId, read: () => annotations.callsIn(operation)[0] })
      this.#add('agent', spanId, operation.arguments ?? '')
      this.#add('tool', spanId, operation.result ?? operation.error?.message, operation.toolName)
    } else if (operation.kind === 'model') {
      if (operation.instructions !== this.#instructions) this.#add('prompt', spanId, operation.instructions ?? '')
      this.#instructions = operation.instructions
      this.#addMessages(operation, annotations)
    } else return
    if (operation.gaps?.some((gap) => gap !== 'wrong_type')) this.hasAllSources = false
  }

  turn(): Turn {
    return new Turn(this.#calls, this.caches)
  }

  /** Reads the sources that are new since the last call. */
  index(): SourceIndex {
    this.#index ??= new SourceIndex(this.caches)
    for (const source of this.#unread.length > 0 ? this.#unread.splice(0) : []) {
      const key = fingerprint(source.text)
      const origins = this.#read.get(key) ?? []
      const origin = source.origin === 'document' ? `document ${source.name}` : source.origin
      if (origins.includes(origin)) continue
      this.#read.set(key, origins.concat(origin))
      const isTooLong = source.text.length > MAX_SOURCE_LENGTH
      this.#index.add(isTooLong ? { ...source, text: source.text.slice(0, MAX_SOURCE_LENGTH) } : source)
    }
    return this.#index
  }

  /** One call too many is enough to tell that the turn is too long. */
  #addCall(call: TurnCall): void {
    if (this.#calls.length <= MAX_CALLS) this.#calls.push(call)
  }

  #addRetrieval(operation: RetrievalOperation): void {
    const { spanId, documents, query } = operation
    this.#add('agent', spanId, query ?? '')
    if (documents === undefined && !operation.error) this.hasAllSources = false
    for (const { id, content } of documents ?? []) this.#add('document', spanId, content, id)
    this.documentCount += documents?.length ?? 0
    if (documents?.some(({ content }) => content)) this.retrieval = operation
  }

  #addMessages(operation: ModelOperation, annotations: Annotations): void {
    const { input = [], spanId } = operation
    const isNew = ({ hash }: Message): boolean => !this.#messages.has(hash)
    const firstNew = input.findIndex(isNew)
    if (firstNew < 0) return
    // The model's last message before them tells which of them bring results.
    const lead = input.findLast(({ role }, index) => role === 'assistant' && index < firstNew)
    const messages = [
      ...(lead ? [lead] : []),
      ...input.slice(firstNew).filter((message) => isNew(message) || message.role === 'assistant'),
    ]
    const inputs = annotations.inputsIn(operation, messages)
    let next = 0
    let asking: Message | undefined
    for (const message of messages) {
      if (message.role === 'assistant') asking = message
      const own: Input[] = []
      while (inputs[next]?.message === message) own.push(inputs[next++] as Input)
      if (!isNew(message)) continue
      this.#messages.add(message.hash)
      for (const { author, role, text, tool, callId } of own) {
        this.#add(author === 'tool' ? 'tool' : role === 'assistant' ? 'agent' : 'prompt', spanId, text, tool)
        if (this.#hasToolSpans) continue
        if (author === 'person') this.#calls = []
        if (author !== 'tool') continue
        const call = { name: tool ?? nameOfCall(asking, callId), result: text, ran: true }
        this.#addCall({ spanId, read: () => annotations.call(call) })
      }
      for (const part of message.parts) {
        if (part.type === 'tool_call') this.#add('agent', spanId, part.arguments ?? '')
        else if (part.type === 'media' || (part.type === 'tool_result' && part.result === undefined))
          this.hasAllSources = false
      }
    }
  }

  #add(origin: Source['origin'], spanId: string, text: string | undefined, name?: string): void {
    if (text === undefined || text.length > MAX_SOURCE_LENGTH) this.hasAllSources = false
    if (!text) return
    this.#unread.push({ origin, name, spanId, text })
    if (origin === 'document' || origin === 'tool') this.hasEvidence = true
    if (origin !== 'prompt' || text.length < MIN_CONTEXT_LENGTH) return
    this.hasLongPrompt = true
    this.hasEvidence ||= CONTEXT_IN_PROMPT.test(text)
  }
}

/** A result often names only the id of its call. */
function nameOfCall(asking: Message | undefined, id: string | undefined): string {
  return partsOf(asking && [asking], 'tool_call').find((call) => call.id === id)?.name ?? 'a tool'
}
