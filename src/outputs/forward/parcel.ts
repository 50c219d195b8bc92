import type { Finding } from '../../findings/finding.ts'
import { decodeSpan, decodeTraces } from '../../otlp/protobuf/decode.ts'
import { encodeSpan } from '../../otlp/protobuf/encode.ts'
import { sizeOfSpan } from '../../otlp/size.ts'
import type { Span } from '../../otlp/types.ts'
import { KILOBYTE } from '../../support/bytes.ts'
import type { QueueItem } from '../delivery-queue.ts'
import { type Annotation, findingAnnotation, NO_SPAN, spanIdFor } from './annotations.ts'
import type { PlacedIncident } from './incident-span.ts'

/**
 * What the outbox says of one span. It is stored before the span is first sent, so that a span sent again after a
 * crash is identical. Most spans need nothing but their ids.
 */
export interface Parcel {
  /** What to add to the stored span. */
  readonly annotation?: Annotation
  /** Set for a new child of this stored span, which carries the annotation in its place. */
  readonly parentId?: string
  /** A new span that shows an incident. It takes its resource from the stored span that `parentId` names. */
  readonly incident?: Span
  /** A whole child span, as schema version 1 stored it. */
  readonly span?: Span
}

/** The stored form: `add`, `incident` and `span` are OTLP protobuf in base64. */
interface Payload {
  add?: string
  parent?: string
  incident?: string
  span?: string
  bytes?: number
}

/** A span's size is noted from here up, so that a backlog of large ones is read a few at a time. */
const LARGE_SPAN_BYTES = 32 * KILOBYTE

type SpanIds = Pick<Span, 'traceId' | 'spanId'>

function itemOf({ traceId, spanId }: SpanIds, payload: Payload): QueueItem {
  const text = JSON.stringify(payload)
  return { traceId, itemId: spanId, payload: text === '{}' ? '' : text }
}

function encodeAnnotation({ traceId, spanId }: SpanIds, { attributes, events }: Annotation): string {
  return encodeSpan({ ...NO_SPAN, traceId, spanId, attributes, events: [...events] }).toString('base64')
}

export function packStoredSpan(span: Span, annotation: Annotation | undefined): QueueItem {
  const bytes = sizeOfSpan(span)
  return itemOf(span, {
    add: annotation && encodeAnnotation(span, annotation),
    bytes: bytes >= LARGE_SPAN_BYTES ? bytes : undefined,
  })
}

export function packFinding(finding: Finding): QueueItem {
  const ids = { traceId: finding.trace_id, spanId: spanIdFor(finding.id) }
  return itemOf(ids, { add: encodeAnnotation(ids, findingAnnotation(finding)), parent: finding.span_id })
}

/** Its id follows from all that it holds, so two spans with one id never differ, whichever process made them. */
export function packIncident({ span, anchorId }: PlacedIncident): QueueItem {
  const incident = encodeSpan({ ...NO_SPAN, ...span, spanId: anchorId }).toString('base64')
  return itemOf({ traceId: span.traceId, spanId: spanIdFor(incident) }, { incident, parent: anchorId })
}

const decode = (base64: string): Span => decodeSpan(Buffer.from(base64, 'base64'), NO_SPAN.resource, NO_SPAN.scope)
const payloadOf = ({ payload }: QueueItem): Payload => (payload === '' ? {} : JSON.parse(payload))

/** Of the span, once it is read. */
export function sizeOfParcel(item: QueueItem): number {
  return payloadOf(item).bytes ?? LARGE_SPAN_BYTES / 2
}

export function unpack(item: QueueItem): Parcel {
  const { add, parent, incident, span } = payloadOf(item)
  return {
    annotation: add === undefined ? undefined : decode(add),
    parentId: parent,
    incident: incident === undefined ? undefined : { ...decode(incident), spanId: item.itemId },
    span: span === undefined ? undefined : decodeTraces(Buffer.from(span, 'base64')).spans[0],
  }
}
