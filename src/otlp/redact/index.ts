import { isUtf8 } from 'node:buffer'
import type { Attributes, AttributeValue, Batch } from '../types.ts'
import type { RedactSettings } from './settings.ts'
import { TextRedactor } from './text.ts'

type WithAttributes = { attributes: Attributes }

/** Gives redacted copies of records, or the records themselves where redaction is off. */
export function createRedactor(settings: RedactSettings): (batch: Batch) => Batch {
  const { secrets, personal, patterns, fields } = settings
  if (!secrets && !personal && patterns.length + fields.length === 0) return (batch) => batch
  const text = new TextRedactor(settings)

  function redactValue(value: AttributeValue, isSensitive = false): AttributeValue {
    if (value instanceof Map) return redactAttributes(value, isSensitive)
    if (Array.isArray(value)) return value.map((item) => redactValue(item, isSensitive))
    if (value === null || typeof value === 'boolean') return value
    if (isSensitive) return text.placeholderFor(String(value))
    if (typeof value === 'string') return text.redact(value)
    // Some senders put JSON in bytes.
    return value instanceof Uint8Array && isUtf8(value)
      ? Buffer.from(text.redact(Buffer.from(value).toString()))
      : value
  }

  function redactAttributes(attributes: Attributes, isSensitive = false): Attributes {
    return new Map(
      [...attributes].map(([key, value]) => [key, redactValue(value, isSensitive || text.isSensitiveField(key))]),
    )
  }

  const redactOwner = <T extends WithAttributes>(owner: T): T => ({
    ...owner,
    attributes: redactAttributes(owner.attributes),
  })

  return ({ spans, logs }) => {
    // Records of one envelope must go on sharing its resource and scope.
    const copies = new Map<WithAttributes, WithAttributes>()
    const shared = <T extends WithAttributes>(owner: T): T => {
      if (!copies.has(owner)) copies.set(owner, redactOwner(owner))
      return copies.get(owner) as T
    }
    return {
      spans: spans.map((span) => ({
        ...redactOwner(span),
        resource: shared(span.resource),
        scope: shared(span.scope),
        name: text.redact(span.name),
        statusMessage: text.redact(span.statusMessage),
        events: span.events.map((event) => ({ ...redactOwner(event), name: text.redact(event.name) })),
        links: span.links.map(redactOwner),
      })),
      logs: logs.map((log) => ({
        ...redactOwner(log),
        resource: shared(log.resource),
        scope: shared(log.scope),
        body: redactValue(log.body),
      })),
    }
  }
}
