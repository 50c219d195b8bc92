import type { Caches } from '../support/caches.ts'
import { perText } from '../support/caches.ts'
import { type Moment, startsWithMonth } from './figures/dates.ts'
import { type Figure, readFigures } from './figures/figures.ts'
import { parseStructure } from './leaves.ts'
import { type Segment, splitSentences } from './sentences.ts'
import { capitalisedTermsOf, nameTermsOf, termsOf } from './terms.ts'

const NO_FLAGS: readonly Flag[] = []

/** A sentence, a table row or a record's fields. Little is asked of most, so each part of it is read on first use. */
export class Passage {
  readonly #caches: Caches
  #terms: readonly string[] | undefined
  #names: readonly string[] | undefined
  #numbers: ReturnType<typeof readFigures> | undefined

  constructor(
    readonly text: string,
    caches: Caches,
    readonly form: 'prose' | 'row' | 'record' = 'prose',
    /** A record's fields that say yes, no or unknown. */
    readonly flags: readonly Flag[] = NO_FLAGS,
  ) {
    this.#caches = caches
  }

  get terms(): readonly string[] {
    this.#terms ??= termsOf(withHyphensClosed(this.text), this.#caches)
    return this.#terms
  }

  /** Whom or what it is about: its capitalised words, a row's first cell, or a record's names. */
  get names(): readonly string[] {
    this.#names ??= namesIn(this.text, this.form)
    return this.#names
  }

  get figures(): readonly Figure[] {
    this.#numbers ??= readFigures(this.text)
    return this.#numbers.figures
  }

  get moments(): readonly Moment[] {
    this.#numbers ??= readFigures(this.text)
    return this.#numbers.moments
  }
}

export interface Flag {
  /** The field's key, in words. */
  readonly name: string
  readonly value: boolean | null
}

const MAX_DEPTH = 20
/** A string longer than this is prose of its own, not a record's field. */
const MAX_FIELD_LENGTH = 100
const MAX_RECORD_LENGTH = 600
/** What is read from a text is many times its size. */
export const PASSAGES_GROWTH = 16
const FLAG_VALUES = new Map<string, boolean | null>([
  ['true', true],
  ['yes', true],
  ['false', false],
  ['no', false],
  ['null', null],
])

/** For documents, which come again and which several checks read. */
export const passagesOf: (text: string, caches: Caches) => readonly Passage[] = perText(readPassages, PASSAGES_GROWTH)

export function readPassages(text: string, caches: Caches): Passage[] {
  const passages: Passage[] = []
  addPassages(passages, text, 0, caches)
  return passages
}

/** A text's sentences, with a date such as "am 25. Juni" left whole. */
export function sentencesOf(text: string): Segment[] {
  const sentences: Segment[] = []
  for (const next of splitSentences(text)) {
    const last = sentences.at(-1)
    if (
      last &&
      / \d\d?\.$/.test(last.text.slice(-4)) &&
      startsWithMonth(next.text) &&
      last.text.length < MAX_RECORD_LENGTH
    )
      sentences[sentences.length - 1] = { ...last, end: next.end, text: text.slice(last.start, next.end) }
    else sentences.push(next)
  }
  return sentences
}

/** Adds each hyphenated word as one. "Wi-Fi" and "WiFi" should meet, whichever side has the hyphen. */
function withHyphensClosed(text: string): string {
  const hyphenated = text.includes('-') ? text.match(/\b[a-z]{1,20}-[a-z]{1,20}\b/gi) : null
  return hyphenated ? `${text} ${hyphenated.join(' ').replaceAll('-', '')}` : text
}

function namesIn(text: string, form: Passage['form']): string[] {
  if (form === 'row') return termsOf(text.split(/[|\t]/).find((cell) => cell.trim()) ?? '')
  return form === 'record' ? capitalisedTermsOf(text) : nameTermsOf(text)
}

function addPassages(passages: Passage[], text: string, depth: number, caches: Caches): void {
  const structure = depth < MAX_DEPTH ? parseStructure(text) : undefined
  if (structure) addRecords(passages, structure, '', depth, caches)
  for (const segment of structure ? [] : sentencesOf(text)) {
    const lines = segment.kind === 'code' ? splitSentences(segment.text.replace(/[`~]/g, ' ')) : [segment]
    for (const line of lines) passages.push(new Passage(line.text, caches, line.kind === 'table' ? 'row' : 'prose'))
  }
}

function addRecords(passages: Passage[], record: object, parentKey: string, depth: number, caches: Caches): void {
  if (depth >= MAX_DEPTH) return
  let fields: string[] = []
  let length = 0
  let flags: Flag[] = []
  const nested: [string, string | object][] = []
  const passage = (): Passage =>
    new Passage(`${parentKey && `${parentKey}: `}${fields.join(', ')}`, caches, 'record', flags)
  for (const key of Object.keys(record)) {
    const value = (record as Record<string, string | object>)[key] as string | object
    const name = Array.isArray(record) ? '' : keyInWords(key, caches)
    const written = typeof value === 'object' && value !== null ? undefined : String(value)
    if (written === undefined || written.length > MAX_FIELD_LENGTH) {
      nested.push([name || parentKey, value])
      continue
    }
    const field = name ? `${name}: ${written}` : written
    fields.push(field)
    length += field.length + 1
    const flag = written.length <= 'false'.length ? FLAG_VALUES.get(written.toLowerCase()) : undefined
    if (name && flag !== undefined) flags.push({ name, value: flag })
    if (length <= MAX_RECORD_LENGTH) continue
    passages.push(passage())
    fields = []
    length = 0
    flags = []
  }
  if (fields.length > 0) passages.push(passage())
  for (const [name, value] of nested) {
    if (typeof value === 'string') addPassages(passages, value, depth + 1, caches)
    else addRecords(passages, value, name, depth + 1, caches)
  }
}

/** "OutdoorSeating" and "outdoor_seating" both give "outdoor seating". "WiFi" stays one word. */
const keyInWords = perText((key) =>
  key
    .slice(0, MAX_FIELD_LENGTH)
    .replace(/(?<=[a-z]{3}|^(?:is|in)|[A-Z][a-z]{2})(?=[A-Z])|_/g, ' ')
    .toLowerCase(),
)
