import { isUtf8 } from 'node:buffer'
import { mapMetricAttributes } from '../metrics.ts'
import type { Attributes, AttributeValue, Batch } from '../types.ts'
import { isRedacting, type RedactSettings } from './settings.ts'
import { TextRedactor } from './text.ts'

type WithAttributes = { attributes: Attributes }

/** Gives redacted copies of records, or the records themselves where redaction is off. */
export function createRedactor(settings: RedactSettings): (batch: Batch) => Batch {
  if (!isRedacting(settings)) return (batch) => batch
  const text = new TextRedactor(settings)

  function redactValue(value: AttributeValue, isSensitive = false): AttributeValue {
    if (value instanceof Map) return redactAttributes(value, isSensitive)
    if (Array.isArray(value))
      return value.map((item, index) => redactValue(item, isSensitive || isSecretFlag(value[index - 1])))
    if (value === null || typeof value === 'boolean') return value
    if (isSensitive) return text.placeholderFor(String(value))
    if (typeof value === 'string') return text.redact(value)
    if (typeof value === 'bigint' || typeof value === 'number') {
      const redacted = text.redact(String(value))
      return redacted === String(value) ? value : redacted
    }
    // Some senders put JSON in bytes.
    return value instanceof Uint8Array && isUtf8(value)
      ? Buffer.from(text.redact(Buffer.from(value).toString()))
      : value
  }

  /** In a command's arguments, the next is its value. */
  function isSecretFlag(value: AttributeValue | undefined): boolean {
    return typeof value === 'string' && /^-[\w-]+$/.test(value) && text.isSensitiveField(value)
  }

  function redactAttributes(attributes: Attributes, isSensitive = false): Attributes {
    return new Map(
      [...attributes].map(([key, value]) => [
        text.redact(key),
        redactValue(value, isSensitive || text.isSensitiveField(key)),
      ]),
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

/** Redacts the attributes of a metrics request, which often name the user. */
export function createMetricsRedactor(settings: RedactSettings): (request: Uint8Array) => Uint8Array {
  if (!isRedacting(settings)) return (request) => request
  const text = new TextRedactor(settings)
  return (request) =>
    mapMetricAttributes(request, (key, value) =>
      text.isSensitiveField(key) ? text.placeholderFor(value) : text.redact(value),
    )
}
