import { memoizeByText } from '../support/memo.ts'
import type { Moment } from './figures/dates.ts'
import { type Figure, readFigures } from './figures/figures.ts'
import { splitSentences } from './sentences.ts'
import { capitalisedTermsOf, nameTermsOf, termsOf } from './terms.ts'

const NO_FLAGS: readonly Flag[] = []

/** A sentence, a table row or a record's fields. Most are only searched, so the rest is read when it is asked for. */
export class Passage {
  readonly terms: readonly string[]
  #names: readonly string[] | undefined
  #numbers: ReturnType<typeof readFigures> | undefined

  constructor(
    readonly text: string,
    readonly form: 'prose' | 'row' | 'record' = 'prose',
    /** A record's fields that say yes, no or unknown. */
    readonly flags: readonly Flag[] = NO_FLAGS,
  ) {
    // "Wi-Fi" and "WiFi" should meet, whichever side has the hyphen.
    const hyphenated = text.includes('-') ? text.match(/\b[a-z]{1,20}-[a-z]{1,20}\b/gi) : null
    this.terms = termsOf(hyphenated ? `${text} ${hyphenated.join(' ').replaceAll('-', '')}` : text)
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
/** What is read from a text is many times its size, so little text is kept. */
const CACHE_BYTES = 2 * 1024 * 1024
const FLAG_VALUES = new Map<string, boolean | null>([
  ['true', true],
  ['yes', true],
  ['false', false],
  ['no', false],
  ['null', null],
])

/** For documents, which come again and which several checks read. */
export const passagesOf: (text: string) => readonly Passage[] = memoizeByText(readPassages, CACHE_BYTES)

export function readPassages(text: string): Passage[] {
  const passages: Passage[] = []
  addPassages(passages, text, 0)
  return passages
}

function namesIn(text: string, form: Passage['form']): string[] {
  if (form === 'row') return termsOf(text.split(/[|\t]/).find((cell) => cell.trim()) ?? '')
  return form === 'record' ? capitalisedTermsOf(text) : nameTermsOf(text)
}

export function parseStructure(text: string): object | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

function addPassages(passages: Passage[], text: string, depth: number): void {
  const structure = depth < MAX_DEPTH ? parseStructure(text) : undefined
  if (structure) addRecords(passages, structure, '', depth)
  for (const segment of structure ? [] : splitSentences(text)) {
    const lines = segment.kind === 'code' ? splitSentences(segment.text.replace(/[`~]/g, ' ')) : [segment]
    for (const line of lines) passages.push(new Passage(line.text, line.kind === 'table' ? 'row' : 'prose'))
  }
}

function addRecords(passages: Passage[], record: object, parentKey: string, depth: number): void {
  if (depth >= MAX_DEPTH) return
  let fields: string[] = []
  let length = 0
  let flags: Flag[] = []
  const nested: [string, string | object][] = []
  const passage = (): Passage => new Passage(`${parentKey && `${parentKey}: `}${fields.join(', ')}`, 'record', flags)
  for (const key of Object.keys(record)) {
    const value = (record as Record<string, string | object>)[key] as string | object
    const name = Array.isArray(record) ? '' : keyInWords(key)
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
    if (typeof value === 'string') addPassages(passages, value, depth + 1)
    else addRecords(passages, value, name, depth + 1)
  }
}

/** "OutdoorSeating" and "outdoor_seating" both give "outdoor seating". "WiFi" stays one word. */
const keyInWords = memoizeByText(
  (key) =>
    key
      .slice(0, MAX_FIELD_LENGTH)
      .replace(/(?<=[a-z]{3}|^(?:is|in)|[A-Z][a-z]{2})(?=[A-Z])|_/g, ' ')
      .toLowerCase(),
  CACHE_BYTES,
)
