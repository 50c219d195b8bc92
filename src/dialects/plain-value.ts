import type { AttributeValue } from '../otlp/types.ts'

/** An attribute as the value that its JSON would parse to. Bytes are read as UTF-8. */
export function toPlain(value: AttributeValue | undefined): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value)
  if (value instanceof Uint8Array) return Buffer.from(value).toString()
  if (Array.isArray(value)) return value.map(toPlain)
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, toPlain(item)]))
  return value
}
