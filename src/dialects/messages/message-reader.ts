import { LRUCache } from 'lru-cache'
import {
  fieldStart,
  isCutJson,
  nextToken,
  parseCutJson,
  parseField,
  UNCLOSED,
  valueEnd,
} from '../../support/json/scan.ts'
import { asName, asObject, asText, parseJson } from '../../support/json/values.ts'
import { detached } from '../../support/text.ts'
import type { Role } from '../operation.ts'
import { looksPrinted, readPrinted } from '../printed-value.ts'
import { createMessage, isMessage, type ReadMessage, readMessage } from './message.ts'

export interface MessageList {
  readonly messages: readonly ReadMessage[]
  readonly isCut: boolean
}

interface Link {
  /** The message that came after this one when it was last seen. */
  next?: Entry
}

interface Entry extends Link {
  json: string
  role: Role
  /** Undefined once the entry has left the cache. */
  read?: ReadMessage
}

/** The JSON and the message read from it, in UTF-16 at worst. */
const BYTES_PER_CHARACTER = 4
const ENTRY_OVERHEAD_BYTES = 512
/** The fields under which requests, responses and graph states hold their messages. */
const LIST_FIELDS = ['messages', 'contents', 'choices', 'candidates', 'generations', 'replies', 'input', 'output']
const MESSAGE_FIELDS = ['role', 'parts', 'content', 'message', 'kwargs']
const PRINTED_ROLE = /^\[(?:\{'role': |\w*Message\()/

/**
 * Reads lists of messages, parsing and hashing each distinct message once. A run sends its whole history with every
 * model call, so each message remembers its successor: a history that is sent again costs one comparison a message.
 */
export class MessageReader {
  readonly #entries: LRUCache<string, Entry>
  /** What lists of each default role last began with. */
  readonly #starts: Record<Role, Link> = { system: {}, user: {}, assistant: {}, tool: {} }

  constructor(cacheBytes: number) {
    this.#entries = new LRUCache({
      maxSize: cacheBytes,
      sizeCalculation: (_entry, json) => BYTES_PER_CHARACTER * json.length + ENTRY_OVERHEAD_BYTES,
      dispose: release,
    })
  }

  /** A list, an object that holds one, a single message or plain text; as a value, as JSON or as Python prints it. */
  read(value: unknown, role: Role): MessageList {
    const printed = readPrinted(value)
    const text = asText(holdsMessages(printed) ? printed : value) ?? ''
    if (text === '{}') return { messages: [], isCut: false }
    // Messages that Python printed and a limit then cut must not pass for one text of the user's.
    if (printed === undefined && looksPrinted(text) && PRINTED_ROLE.test(text)) return { messages: [], isCut: true }
    const start = listStart(text, nextToken(text, 0))
    return (start === undefined ? undefined : this.#readList(text, start, role)) ?? this.#readSingle(text, role)
  }

  /** Undefined where the text only looked like a list. */
  #readList(text: string, start: number, role: Role): MessageList | undefined {
    const messages: ReadMessage[] = []
    let previous = this.#starts[role]
    let at = nextToken(text, start + 1)
    while (text[at] !== ']') {
      let entry = this.#expectedAt(text, at, previous, role)
      if (entry === undefined) {
        const end = valueEnd(text, at)
        if (end === UNCLOSED) return { messages: [...messages, ...readCut(text.slice(at), role)], isCut: true }
        entry = this.#entryOf(text.slice(at, end), role)
        // One that is too large for the cache must not be kept by its predecessor either.
        previous.next = entry && this.#entries.has(entry.json) ? entry : undefined
      }
      if (entry?.read === undefined) return undefined
      messages.push(entry.read)
      previous = entry
      at = nextToken(text, at + entry.json.length)
    }
    const isOnlyPrefix = start === nextToken(text, 0) && nextToken(text, at + 1) < text.length
    return isOnlyPrefix ? undefined : { messages, isCut: false }
  }

  #expectedAt(text: string, at: number, { next }: Link, role: Role): Entry | undefined {
    if (next?.read === undefined || next.role !== role || text[at] !== '{') return undefined
    return text.slice(at, at + next.json.length) === next.json ? next : undefined
  }

  #entryOf(json: string, role: Role): Entry | undefined {
    const known = this.#entries.get(json)
    if (known?.role === role) return known
    const value = parseJson(json)
    if (value === undefined) return undefined
    const entry = { json: detached(json), role, read: readMessage(value, role) }
    this.#entries.set(entry.json, entry)
    return entry
  }

  #readSingle(text: string, role: Role): MessageList {
    const hasMessageField = fieldStart(text, nextToken(text, 0), MESSAGE_FIELDS) !== undefined
    if (hasMessageField && isCutJson(text)) return { messages: readCut(text, role), isCut: true }
    const read = hasMessageField || text.startsWith('"') ? this.#entryOf(text, role)?.read : undefined
    return { messages: [read ?? readMessage(promptOf(text) ?? text, role)], isCut: isCutJson(text) }
  }
}

/** A prompt or an answer can itself be a Python value, and then stays text. */
function holdsMessages(value: unknown): boolean {
  const fields = asObject(value)
  const list = LIST_FIELDS.map((field) => fields[field]).find(Array.isArray) ?? value
  return [list].flat(2).some(isMessage)
}

/** Where the list of messages begins, looking inside a request or response, and inside LangChain's batch of one. */
function listStart(text: string, at: number): number | undefined {
  const start = text[at] === '{' ? fieldStart(text, at, LIST_FIELDS) : at
  if (start === undefined || text[start] !== '[') return undefined
  const first = nextToken(text, start + 1)
  if (text[first] === '[' && text[nextToken(text, first + 1)] === '{') return first
  return /[[\]{"]/.test(text.charAt(first)) ? start : undefined
}

/** A request may hold plain text in place of messages. */
function promptOf(request: string): string | undefined {
  return parseField(request, 'model') === undefined ? undefined : asName(parseField(request, 'input', 'prompt'))
}

/** Cut arguments are unknown: two calls that differ after the cut would otherwise look the same. */
function readCut(json: string, role: Role): ReadMessage[] {
  const read = readMessage(parseCutJson(json), role)
  const { parts } = read.message
  const last = parts.at(-1)
  if (last === undefined) return []
  if (last.type !== 'tool_call') return [read]
  return [{ ...read, message: createMessage(read.message.role, parts.with(-1, { ...last, arguments: undefined })) }]
}

/** An entry's predecessor still points at it, and must not keep its text alive. */
function release(entry: Entry): void {
  entry.json = ''
  entry.read = undefined
  entry.next = undefined
}
