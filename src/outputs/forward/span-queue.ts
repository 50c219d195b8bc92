import { LRUCache } from 'lru-cache'
import { sizeOfSpan } from '../../otlp/size.ts'
import type { Span } from '../../otlp/types.ts'
import type { OutboxEntry } from '../../store/index.ts'
import { MEGABYTE } from '../../support/bytes.ts'
import { MultiMap } from '../../support/multi-map.ts'
import { DeliveryQueue } from '../delivery-queue.ts'
import { type Annotation, annotate, findingIdsIn } from './annotations.ts'
import { type Parcel, packOwnSpan, packStoredSpan, unpack } from './parcel.ts'
import { type ForwarderParts, sendAll } from './send.ts'

const QUEUE_PREFIX = 'spans/'
const SPANS_IN_A_SEND = 2048
const BYTES_IN_A_SEND = 32 * MEGABYTE
const RECENT_BYTES = 24 * MEGABYTE

export const spanKey = (traceId: string, spanId: string): string => traceId + spanId

/** What has been queued for some traces, by this process or another. */
export interface Queued {
  readonly spanKeys: Set<string>
  /** By trace. */
  readonly findingIds: MultiMap<string, string>
}

/** The spans that wait for the destination. Each is fixed when queued, so that a resend is identical. */
export class SpanQueue {
  readonly queue: DeliveryQueue
  /** While the destination keeps up, no span has to be read back. */
  private readonly recent = new LRUCache<string, Span>({ maxSize: RECENT_BYTES, sizeCalculation: sizeOfSpan })

  constructor(private readonly parts: ForwarderParts) {
    const { store, node, background } = parts
    const deliver = (entries: readonly OutboxEntry[]) => this.deliver(entries)
    this.queue = new DeliveryQueue({
      name: QUEUE_PREFIX + node,
      store,
      background,
      maxEntries: SPANS_IN_A_SEND,
      deliver,
    })
  }

  addStored(spans: readonly { span: Span; annotation: Annotation | undefined }[]): Promise<void> {
    for (const { span } of spans) this.recent.set(spanKey(span.traceId, span.spanId), span)
    return this.queue.append(spans.map(({ span, annotation }) => packStoredSpan(span, annotation)))
  }

  addOwn(spans: readonly Span[]): Promise<void> {
    return this.queue.append(spans.map(packOwnSpan))
  }

  adopt(node: string): Promise<void> {
    return this.queue.adopt(QUEUE_PREFIX + node)
  }

  async queuedOf(traceIds: Iterable<string>): Promise<Queued> {
    const { store, background } = this.parts
    const ids = new Set(traceIds)
    const queued: Queued = { spanKeys: new Set(), findingIds: new MultiMap() }
    for (const entry of await background.persist(() => store.outbox.ofTraces(ids))) {
      if (!entry.queue.startsWith(QUEUE_PREFIX)) continue
      queued.spanKeys.add(spanKey(entry.traceId, entry.itemId))
      const { annotation, span } = unpack(entry)
      for (const id of findingIdsIn((annotation ?? span)?.events ?? [])) queued.findingIds.add(entry.traceId, id)
    }
    return queued
  }

  private async deliver(entries: readonly OutboxEntry[]): Promise<number> {
    const { store, background } = this.parts
    const due: { key: string; entry: OutboxEntry; parcel: Parcel; span: Span | undefined }[] = []
    let bytes = 0
    for (const entry of entries) {
      if (bytes > BYTES_IN_A_SEND) break
      const key = spanKey(entry.traceId, entry.itemId)
      const parcel = unpack(entry)
      due.push({ key, entry, parcel, span: parcel.span ?? this.recent.get(key) })
      this.recent.delete(key)
      bytes += parcel.bytes
    }
    const refs = due.flatMap(({ entry, span }) => (span ? [] : { traceId: entry.traceId, spanId: entry.itemId }))
    const stored = await background.persist(() => store.records.readSpans(refs))
    const read = new Map(stored.map((span) => [spanKey(span.traceId, span.spanId), span]))
    const spans = due.flatMap(({ key, parcel: { annotation }, span = read.get(key) }) => {
      if (!span) return []
      return annotation ? annotate(span, annotation) : span
    })
    await sendAll('traces', spans, this.queue, this.parts)
    return due.length
  }
}
