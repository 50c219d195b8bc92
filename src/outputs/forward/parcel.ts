import { decodeSpan, decodeTraces } from '../../otlp/protobuf/decode.ts'
import { encodeSpan, encodeTraces } from '../../otlp/protobuf/encode.ts'
import { sizeOfSpan } from '../../otlp/size.ts'
import type { Resource, Scope, Span } from '../../otlp/types.ts'
import { KILOBYTE } from '../../support/bytes.ts'
import type { QueueItem } from '../delivery-queue.ts'
import type { Annotation } from './annotations.ts'

/**
 * What the outbox says of one span. It is stored before the span is first sent, so that a span sent again after a
 * crash is identical. Most spans need nothing but their ids.
 */
export interface Parcel {
  /** What to add to the stored span. */
  readonly annotation?: Annotation
  /** A span of our own making, which is stored nowhere else. */
  readonly span?: Span
  readonly bytes: number
}

/** The stored form: `add` and `span` are OTLP protobuf in base64. */
interface Payload {
  add?: string
  span?: string
  bytes?: number
}

/** A span's size is noted from here up, so that a backlog of large ones is read a few at a time. */
const LARGE_SPAN_BYTES = 32 * KILOBYTE
const NO_RESOURCE: Resource = { attributes: new Map(), droppedAttributesCount: 0, entityRefs: [], schemaUrl: '' }
const NO_SCOPE: Scope = { name: '', version: '', attributes: new Map(), droppedAttributesCount: 0, schemaUrl: '' }

function itemOf({ traceId, spanId }: Span, payload: Payload): QueueItem {
  const text = JSON.stringify(payload)
  return { traceId, itemId: spanId, payload: text === '{}' ? '' : text }
}

export function packStoredSpan(span: Span, annotation: Annotation | undefined): QueueItem {
  const bytes = sizeOfSpan(span)
  const addition = annotation && {
    ...span,
    attributes: annotation.attributes,
    events: [...annotation.events],
    links: [],
  }
  return itemOf(span, {
    add: addition && encodeSpan(addition).toString('base64'),
    bytes: bytes >= LARGE_SPAN_BYTES ? bytes : undefined,
  })
}

export function packOwnSpan(span: Span): QueueItem {
  return itemOf(span, { span: encodeTraces([span]).toString('base64') })
}

export function unpack({ payload }: QueueItem): Parcel {
  const { add, span, bytes = LARGE_SPAN_BYTES / 2 }: Payload = payload === '' ? {} : JSON.parse(payload)
  return {
    annotation: add === undefined ? undefined : decodeSpan(Buffer.from(add, 'base64'), NO_RESOURCE, NO_SCOPE),
    span: span === undefined ? undefined : decodeTraces(Buffer.from(span, 'base64')).spans[0],
    bytes,
  }
}
