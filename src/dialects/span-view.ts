import type { Attributes, LogRecord, Span } from '../otlp/types.ts'
import { isCutJson } from '../support/json/scan.ts'
import { asCount, asName, asNumber, asObject, asText, type JsonObject, unwrapJson } from '../support/json/values.ts'
import { unflatten } from './flattened.ts'
import type { MessageList, MessageReader } from './messages/message-reader.ts'
import type { Gap, Message, Role } from './operation.ts'
import { isPlaceholder } from './placeholders.ts'
import { toPlain } from './plain-value.ts'
import { toStructure } from './printed-value.ts'

/** A span event or a log record. `fields` holds its attributes and its body's fields. */
export interface SpanEventView {
  readonly name: string
  readonly timeNs: bigint
  readonly fields: JsonObject
  readonly isLog: boolean
}

export interface Answer {
  readonly output?: readonly Message[]
  readonly finishReason?: string
  readonly isOutputBlank?: boolean
}

/** Events whose attributes stand for the span's own. */
const ATTRIBUTE_EVENTS = new Set([
  'gen_ai.client.inference.operation.details',
  'gen_ai.content.prompt',
  'gen_ai.content.completion',
])

/** The attribute comes first, because Rust's bridge fills the field with a place in the source. */
export function eventNameOf(log: LogRecord): string {
  return asName(log.attributes.get('event.name')) ?? log.eventName
}

/**
 * A span with its log records, as the dialects read it. Each accessor takes the first of its keys that holds a usable
 * value, and notes in `gaps` what it had to pass over.
 */
export class SpanView {
  readonly gaps = new Set<Gap>()
  readonly events: SpanEventView[] = []
  readonly span: Span
  attributes: Attributes
  readonly #reader: MessageReader

  constructor(span: Span, logs: readonly LogRecord[], reader: MessageReader) {
    this.span = span
    this.attributes = span.attributes
    this.#reader = reader
    for (const event of span.events) this.#addEvent(event.name, event.timeNs, event.attributes)
    for (const log of logs) this.#addEvent(eventNameOf(log), log.timeNs || log.observedTimeNs, log.attributes, log)
    if (span.droppedAttributesCount > 0 || span.droppedEventsCount > 0) this.gaps.add('attributes_dropped')
  }

  #addEvent(name: string, timeNs: bigint, attributes: Attributes, log?: LogRecord): void {
    if (ATTRIBUTE_EVENTS.has(name)) {
      const body = log?.body instanceof Map ? log.body : []
      this.attributes = new Map([...body, ...attributes, ...this.attributes])
      return
    }
    const body = unwrapJson(toPlain(log?.body ?? attributes.get('gen_ai.event.content')))
    const fields = { ...asObject(toPlain(attributes)), ...asObject(body) }
    this.events.push({ name, timeNs, fields, isLog: log !== undefined })
  }

  /** Whether the instrumentation scope's name begins so. */
  isFrom(scope: string): boolean {
    return this.span.scope.name.startsWith(scope)
  }

  event(name: string): JsonObject | undefined {
    return this.events.findLast((event) => event.name === name)?.fields
  }

  /** Content that was found elsewhere than in an attribute. */
  toContent(value: unknown): string | undefined {
    const text = asText(value ?? undefined)
    if (text === undefined) return undefined
    if (isCutJson(text)) this.gaps.add('truncated')
    if (!isPlaceholder(text)) return text
    this.gaps.add('redacted')
    return undefined
  }

  has(...keys: string[]): boolean {
    return keys.some((key) => this.attributes.has(key))
  }

  /** The value as it was written: JSON text stays text. */
  value(...keys: string[]): unknown {
    return this.#first(keys, (value) => value)
  }

  name(...keys: string[]): string | undefined {
    return this.#first(keys, asName)
  }

  number(...keys: string[]): number | undefined {
    return this.#first(keys, asNumber)
  }

  count(...keys: string[]): number | undefined {
    return this.#first(keys, asCount)
  }

  /** The value, parsed where it is JSON or a structure as Python prints it. */
  json(...keys: string[]): unknown {
    const value = toStructure(this.value(...keys))
    if (typeof value === 'string' && isCutJson(value)) this.gaps.add('truncated')
    return value
  }

  /** Text, or a structure as JSON. */
  content(...keys: string[]): string | undefined {
    return this.toContent(this.value(...keys))
  }

  /** The list that is spread over keys such as `PREFIX.0.role`. */
  list(prefix: string): unknown[] | undefined {
    return unflatten(this.attributes, prefix)
  }

  /** Such a list of messages. The limit on attributes can take a message's role, and then whose it is is unknown. */
  flatMessages(prefix: string): unknown[] | undefined {
    const messages = this.list(prefix)
    if (this.span.droppedAttributesCount === 0) return messages
    return messages?.filter((item) => asObject(asObject(item).message ?? item).role !== undefined)
  }

  /** Reads a value, not a key, as messages. */
  toMessages(value: unknown, defaultRole: Role): readonly Message[] | undefined {
    const { messages = [] } = this.#read(value, defaultRole) ?? {}
    return hasContent(messages) ? messages.map((read) => read.message) : undefined
  }

  /** Reads a model's response. Messages that each have a finish reason are alternatives, and the first is kept. */
  toAnswer(value: unknown): Answer {
    const list = this.#read(value, 'assistant')
    if (list === undefined) return value === '' ? { isOutputBlank: true } : {}
    const all = list.messages
    if (!hasContent(all)) {
      const isOutputBlank = !list.isCut && all.every((read) => read.isBlank)
      return isOutputBlank ? { isOutputBlank, finishReason: all.at(-1)?.finishReason } : {}
    }
    const chosen = all.every((read) => read.finishReason !== undefined) ? all.slice(0, 1) : all
    return { output: chosen.map((read) => read.message), finishReason: chosen.at(-1)?.finishReason }
  }

  #read(value: unknown, defaultRole: Role): MessageList | undefined {
    // Some senders write an empty object for content that is turned off.
    if (value === undefined || value === null || value === '' || value === '{}') return undefined
    if (typeof value === 'number' || typeof value === 'boolean') {
      this.gaps.add('wrong_type')
      return undefined
    }
    const list = this.#reader.read(value, defaultRole)
    if (list.isCut) this.gaps.add('truncated')
    if (list.messages.some((read) => read.isRedacted)) this.gaps.add('redacted')
    return list
  }

  #first<T>(keys: readonly string[], convert: (value: unknown) => T | undefined): T | undefined {
    for (const key of keys) {
      const value = toPlain(this.attributes.get(key))
      if (value === undefined || value === null) continue
      if (typeof value === 'string' && isPlaceholder(value)) {
        this.gaps.add('redacted')
        continue
      }
      const converted = convert(value)
      if (converted !== undefined) return converted
      if (value !== '') this.gaps.add('wrong_type')
    }
    return undefined
  }
}

/** Roles without content are what is left when capture is off. */
function hasContent(messages: MessageList['messages']): boolean {
  return messages.some((read) => read.message.parts.length > 0)
}
