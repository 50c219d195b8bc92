/** OTLP's AnyValue. An integer is a `bigint` and a double a `number`, so that each is encoded again as it came. */
export type AttributeValue = string | boolean | bigint | number | Uint8Array | null | AttributeValue[] | Attributes

/** A Map, because keys are untrusted (`__proto__`) and their order is kept. */
export type Attributes = Map<string, AttributeValue>

export interface EntityRef {
  schemaUrl: string
  type: string
  idKeys: string[]
  descriptionKeys: string[]
}

/** One object is shared by all the records of an envelope. */
export interface Resource {
  attributes: Attributes
  droppedAttributesCount: number
  entityRefs: EntityRef[]
  schemaUrl: string
}

export interface Scope {
  name: string
  version: string
  attributes: Attributes
  droppedAttributesCount: number
  schemaUrl: string
}

export interface SpanEvent {
  timeNs: bigint
  name: string
  attributes: Attributes
  droppedAttributesCount: number
}

export interface SpanLink {
  traceId: string
  spanId: string
  traceState: string
  attributes: Attributes
  droppedAttributesCount: number
  flags: number
}

/** Every field of an OTLP span. Ids are lower-case hex; a root's `parentSpanId` is empty. */
export interface Span {
  resource: Resource
  scope: Scope
  traceId: string
  spanId: string
  parentSpanId: string
  traceState: string
  flags: number
  name: string
  kind: number
  startNs: bigint
  endNs: bigint
  attributes: Attributes
  droppedAttributesCount: number
  events: SpanEvent[]
  droppedEventsCount: number
  links: SpanLink[]
  droppedLinksCount: number
  statusCode: number
  statusMessage: string
}

/** Every field of an OTLP log record. Its ids are empty when it belongs to no span. */
export interface LogRecord {
  resource: Resource
  scope: Scope
  traceId: string
  spanId: string
  flags: number
  timeNs: bigint
  observedTimeNs: bigint
  severityNumber: number
  severityText: string
  eventName: string
  body: AttributeValue
  attributes: Attributes
  droppedAttributesCount: number
}

/** Records that travel together: one export, or one stretch of a file. */
export interface Batch {
  spans: Span[]
  logs: LogRecord[]
}

export const STATUS_ERROR = 2

export function serviceOf(resource: Resource): string {
  const name = resource.attributes.get('service.name')
  return typeof name === 'string' && name !== '' ? name : 'unknown_service'
}
