/**
 * An attribute is stored once, as the text that the Collector's exporter would show, beside a code for its type that
 * makes the text exact again. The codes: `s` string, `b` boolean, `i` integer, `d` double, `y` bytes, `n` empty,
 * `[…]` an array and `{…}` a map around the codes of their values. Stored rows depend on them, so they never change.
 */
import type { Attributes, AttributeValue } from '../../otlp/types.ts'

export interface StoredAttributes {
  keys: string[]
  values: string[]
  types: string
}

type Scalar = Exclude<AttributeValue, Attributes | AttributeValue[]>

function isScalar(value: AttributeValue): value is Scalar {
  return !(value instanceof Map || Array.isArray(value))
}

export function typeCode(value: AttributeValue): string {
  if (typeof value === 'string') return 's'
  if (typeof value === 'bigint') return 'i'
  if (typeof value === 'number') return 'd'
  if (typeof value === 'boolean') return 'b'
  if (value === null) return 'n'
  if (value instanceof Uint8Array) return 'y'
  const codes = Array.from(value.values(), typeCode).join('')
  return Array.isArray(value) ? `[${codes}]` : `{${codes}}`
}

function scalarText(value: Scalar): string {
  if (value === null) return ''
  if (value instanceof Uint8Array) return Buffer.from(value.buffer, value.byteOffset, value.length).toString('base64')
  return Object.is(value, -0) ? '-0' : String(value)
}

function jsonText(value: AttributeValue): string {
  if (Array.isArray(value)) return `[${value.map(jsonText).join(',')}]`
  if (value instanceof Map) {
    return `{${Array.from(value, ([key, member]) => `${JSON.stringify(key)}:${jsonText(member)}`).join(',')}}`
  }
  if (value === null) return 'null'
  const isBare = typeof value === 'boolean' || typeof value === 'bigint' || Number.isFinite(value)
  return isBare ? scalarText(value) : JSON.stringify(scalarText(value))
}

export function valueText(value: AttributeValue): string {
  if (typeof value === 'string') return value
  return isScalar(value) ? scalarText(value) : jsonText(value)
}

export function storeAttributes(attributes: Attributes): StoredAttributes {
  const stored: StoredAttributes = { keys: [], values: [], types: '' }
  for (const [key, value] of attributes) {
    stored.keys.push(key)
    stored.values.push(valueText(value))
    stored.types += typeCode(value)
  }
  return stored
}

function scalarOf(code: string, text: string): Scalar {
  if (code === 's') return text
  if (code === 'i') return BigInt(text)
  if (code === 'd') return Number(text)
  if (code === 'b') return text === 'true'
  return code === 'y' ? new Uint8Array(Buffer.from(text, 'base64')) : null
}

/** Walks the type codes and the text together. JSON.parse would round integers and reorder numeric keys. */
class ValueReader {
  private codeAt = 0
  private text = ''
  private textAt = 0

  constructor(private readonly codes: string) {}

  next(text: string): AttributeValue {
    const code = this.codes.charAt(this.codeAt)
    if (code !== '[' && code !== '{') {
      this.codeAt++
      return scalarOf(code, text)
    }
    this.text = text
    this.textAt = 0
    return this.member()
  }

  private member(): AttributeValue {
    const code = this.codes.charAt(this.codeAt++)
    if (code === '[') return this.members(']', () => this.member())
    if (code === '{') return new Map(this.members('}', () => this.entry()))
    return scalarOf(code, this.token())
  }

  private entry(): [string, AttributeValue] {
    const key = this.token()
    this.textAt++
    return [key, this.member()]
  }

  private members<T>(closer: string, read: () => T): T[] {
    const members: T[] = []
    while (this.codeAt < this.codes.length && this.codes[this.codeAt] !== closer) {
      // Past the opening bracket, or a comma.
      this.textAt++
      members.push(read())
    }
    this.textAt += members.length === 0 ? 2 : 1
    this.codeAt++
    return members
  }

  private token(): string {
    const { text, textAt: start } = this
    let end = start
    if (text[start] !== '"') {
      while (end < text.length && !',]}'.includes(text.charAt(end))) end++
      this.textAt = end
      return text.slice(start, end)
    }
    for (end++; end < text.length && text[end] !== '"'; ) end += text[end] === '\\' ? 2 : 1
    this.textAt = end + 1
    return JSON.parse(text.slice(start, this.textAt)) as string
  }
}

export function restoreValue(text: string, type: string): AttributeValue {
  return new ValueReader(type).next(text)
}

export function restoreAttributes(
  keys: readonly string[] = [],
  values: readonly string[] = [],
  types = '',
): Attributes {
  const reader = new ValueReader(types)
  return new Map(keys.map((key, index) => [key, reader.next(values[index] ?? '')]))
}
