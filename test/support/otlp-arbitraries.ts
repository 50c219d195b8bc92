import fc from 'fast-check'
import type { AttributeValue, LogRecord, Resource, Scope, Span } from '../../src/otlp/types.ts'

const text = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 12 }),
  fc.constantFrom(
    '',
    '__proto__',
    '\ufeffmark',
    'x'.repeat(200),
    'é'.repeat(9000),
    '{"intValue":12345678901234567890}',
  ),
)
const uint32 = fc.oneof(fc.constant(0), fc.integer({ min: 0, max: 2 ** 32 - 1 }))
const time = fc.bigInt({ min: 0n, max: 2n ** 64n - 1n })
const hexId = (bytes: number) =>
  fc.bigInt({ min: 1n, max: 2n ** BigInt(8 * bytes) - 1n }).map((id) => id.toString(16).padStart(2 * bytes, '0'))
const optionalId = (bytes: number) => fc.oneof(fc.constant(''), hexId(bytes))
const few = <T>(item: fc.Arbitrary<T>) => fc.array(item, { maxLength: 3 })
const mapOf = (item: fc.Arbitrary<AttributeValue>) => few(fc.tuple(text, item)).map((entries) => new Map(entries))
const record = <T>(fields: { [Key in keyof T]: fc.Arbitrary<T[Key]> }) =>
  fc.record<T>(fields, { noNullPrototype: true })

const { value } = fc.letrec<{ value: AttributeValue }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    text,
    fc.boolean(),
    fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }),
    fc.double(),
    fc.uint8Array({ maxLength: 8 }),
    fc.constant(null),
    few(tie('value')),
    mapOf(tie('value')),
  ),
}))

const attributed = { attributes: mapOf(value), droppedAttributesCount: uint32 }

const resource = record<Resource>({
  ...attributed,
  entityRefs: few(record({ schemaUrl: text, type: text, idKeys: few(text), descriptionKeys: few(text) })),
  schemaUrl: text,
})
const scope = record<Scope>({ name: text, version: text, ...attributed, schemaUrl: text })

/** A valid span with every field in play. */
export const anySpan = record<Span>({
  resource,
  scope,
  traceId: hexId(16),
  spanId: hexId(8),
  parentSpanId: optionalId(8),
  traceState: text,
  flags: uint32,
  name: text,
  kind: fc.integer({ min: 0, max: 5 }),
  startNs: time,
  endNs: time,
  ...attributed,
  events: few(record({ timeNs: time, name: text, ...attributed })),
  droppedEventsCount: uint32,
  links: few(
    record({ traceId: optionalId(16), spanId: optionalId(8), traceState: text, ...attributed, flags: uint32 }),
  ),
  droppedLinksCount: uint32,
  statusCode: fc.integer({ min: 0, max: 2 }),
  statusMessage: text,
})

/** A valid log record with every field in play. */
export const anyLog = record<LogRecord>({
  resource,
  scope,
  traceId: optionalId(16),
  spanId: optionalId(8),
  flags: uint32,
  timeNs: time,
  observedTimeNs: time,
  severityNumber: fc.integer({ min: 0, max: 24 }),
  severityText: text,
  eventName: text,
  body: value,
  ...attributed,
})

const RESOURCE: Resource = {
  attributes: new Map([['service.name', 'shop']]),
  droppedAttributesCount: 0,
  entityRefs: [],
  schemaUrl: '',
}
const SCOPE: Scope = { name: 'tests', version: '1', attributes: new Map(), droppedAttributesCount: 0, schemaUrl: '' }

/** A plain span. Those made here share a trace, a resource and a scope. */
export function plainSpan(number: number, fields: Partial<Span> = {}): Span {
  return {
    resource: RESOURCE,
    scope: SCOPE,
    traceId: '0af7651916cd43dd8448eb211c80319c',
    spanId: (0xab00 + number).toString(16).padStart(16, '0'),
    parentSpanId: '',
    traceState: '',
    flags: 0,
    name: `step ${number}`,
    kind: 3,
    startNs: 1_760_000_000_000_000_001n + BigInt(number),
    endNs: 1_760_000_001_000_000_003n,
    attributes: new Map<string, AttributeValue>([['note', 'café "😀" \\ {[']]),
    droppedAttributesCount: 0,
    events: [],
    droppedEventsCount: 0,
    links: [],
    droppedLinksCount: 0,
    statusCode: 2,
    statusMessage: '',
    ...fields,
  }
}

export function plainLog(body: AttributeValue): LogRecord {
  const { resource, scope, traceId, spanId, startNs } = plainSpan(1)
  return {
    resource,
    scope,
    traceId,
    spanId,
    flags: 0,
    timeNs: startNs,
    observedTimeNs: 0n,
    severityNumber: 9,
    severityText: '',
    eventName: 'gen_ai.user.message',
    body,
    attributes: new Map(),
    droppedAttributesCount: 0,
  }
}
