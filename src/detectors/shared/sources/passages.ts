import { memoizeByText } from '../../../support/memo.ts'
import { splitSentences } from '../sentences.ts'
import { capitalisedTermsOf, nameTermsOf, termsOf } from '../terms.ts'
import type { Moment } from './dates.ts'
import { type Figure, readFigures } from './figures.ts'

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

export const passagesOf: (text: string) => readonly Passage[] = memoizeByText(
  (text) => [...passagesIn(text, 0)],
  CACHE_BYTES,
)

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

function* passagesIn(text: string, depth: number): Generator<Passage> {
  const structure = depth < MAX_DEPTH ? parseStructure(text) : undefined
  if (structure) return yield* recordsIn(structure, '', depth)
  for (const segment of splitSentences(text)) {
    const lines = segment.kind === 'code' ? splitSentences(segment.text.replace(/[`~]/g, ' ')) : [segment]
    for (const line of lines) yield new Passage(line.text, line.kind === 'table' ? 'row' : 'prose')
  }
}

function* recordsIn(record: object, parentKey: string, depth: number): Generator<Passage> {
  if (depth >= MAX_DEPTH) return
  let fields: string[] = []
  let length = 0
  let flags: Flag[] = []
  const nested: [string, string | object][] = []
  const passage = (): Passage => new Passage(`${parentKey && `${parentKey}: `}${fields.join(', ')}`, 'record', flags)
  for (const [key, value] of Object.entries(record)) {
    const name = Array.isArray(record) ? '' : keyInWords(key)
    const isNested = typeof value === 'object' ? value !== null : String(value).length > MAX_FIELD_LENGTH
    if (isNested) {
      nested.push([name || parentKey, value])
      continue
    }
    const field = name ? `${name}: ${value}` : String(value)
    fields.push(field)
    length += field.length + 1
    const flag = FLAG_VALUES.get(String(value).toLowerCase())
    if (name && flag !== undefined) flags.push({ name, value: flag })
    if (length <= MAX_RECORD_LENGTH) continue
    yield passage()
    fields = []
    length = 0
    flags = []
  }
  if (fields.length > 0) yield passage()
  for (const [name, value] of nested) {
    yield* typeof value === 'string' ? passagesIn(value, depth + 1) : recordsIn(value, name, depth + 1)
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
