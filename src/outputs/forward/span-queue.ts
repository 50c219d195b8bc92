import { LRUCache } from 'lru-cache'
import type { Finding } from '../../findings/finding.ts'
import { sizeOfSpan } from '../../otlp/size.ts'
import type { Span } from '../../otlp/types.ts'
import type { OutboxEntry } from '../../store/index.ts'
import { MEGABYTE } from '../../support/bytes.ts'
import { MultiMap } from '../../support/multi-map.ts'
import { DeliveryQueue, type Progress } from '../delivery-queue.ts'
import { type Annotation, annotate, childSpan, findingIdsIn, ownSpan } from './annotations.ts'
import { Courier } from './courier.ts'
import type { PlacedIncident } from './incident-span.ts'
import { packFinding, packIncident, packStoredSpan, sizeOfParcel, unpack } from './parcel.ts'
import type { ForwarderParts } from './parts.ts'
import { readRecords } from './read-records.ts'

const QUEUE_PREFIX = 'spans/'
const SPANS_IN_A_SEND = 2048
const BYTES_IN_A_SEND = 32 * MEGABYTE
const RECENT_BYTES = 24 * MEGABYTE
const KEYS_REMEMBERED = 20_000

export const spanKey = (traceId: string, spanId: string): string => traceId + spanId

/** What has been queued for some traces, by this process or another. */
export interface Queued {
  hasSpan(key: string): boolean
  /** Those whose events were queued, by trace. */
  readonly findingIds: MultiMap<string, string>
  /** By trace, oldest first. */
  readonly incidents: MultiMap<string, Span>
}

/** The spans that wait for the destination. Each is fixed when queued, so that a resend is identical. */
export class SpanQueue {
  readonly queue: DeliveryQueue
  private readonly courier: Courier<'traces'>
  /** While the destination keeps up, no span has to be read back. */
  private readonly recent = new LRUCache<string, Span>({ maxSize: RECENT_BYTES, sizeCalculation: sizeOfSpan })
  /** Where reads lag, a look-up would miss these. */
  private readonly queuedLately = new LRUCache<string, true>({ max: KEYS_REMEMBERED })

  constructor(private readonly parts: ForwarderParts) {
    const { store, node, background, sender } = parts
    this.queue = new DeliveryQueue({
      name: QUEUE_PREFIX + node,
      label: sender.label,
      store,
      background,
      maxEntries: SPANS_IN_A_SEND,
      deliver: (entries) => this.deliver(entries),
    })
    this.courier = new Courier('traces', this.queue, parts)
  }

  addStored(spans: readonly { span: Span; annotation: Annotation | undefined }[]): Promise<void> {
    for (const { span } of spans) {
      const key = spanKey(span.traceId, span.spanId)
      if (!this.queue.isFailing) this.recent.set(key, span)
      this.queuedLately.set(key, true)
    }
    return this.queue.append(spans.map(({ span, annotation }) => packStoredSpan(span, annotation)))
  }

  /** Each goes out as a child of its span. */
  addFindings(findings: readonly Finding[]): Promise<void> {
    return this.queue.append(findings.map(packFinding))
  }

  addIncidents(incidents: readonly PlacedIncident[]): Promise<void> {
    return this.queue.append(incidents.map(packIncident))
  }

  /** After an erasure, a span that comes again is new. */
  forgetQueued(): void {
    this.queuedLately.clear()
  }

  adopt(node: string): Promise<void> {
    return this.queue.adopt(QUEUE_PREFIX + node)
  }

  async queuedOf(traceIds: Iterable<string>): Promise<Queued> {
    const { store, background } = this.parts
    const ids = new Set(traceIds)
    const keys = new Set<string>()
    const findingIds = new MultiMap<string, string>()
    const incidents = new MultiMap<string, Span>()
    for (const entry of await background.persist(() => store.outbox.ofTraces(ids))) {
      if (!entry.queue.startsWith(QUEUE_PREFIX)) continue
      const key = spanKey(entry.traceId, entry.itemId)
      // An entry that was put back comes twice.
      if (keys.has(key)) continue
      keys.add(key)
      const { annotation, incident, span } = unpack(entry)
      if (incident) incidents.add(entry.traceId, incident)
      for (const id of findingIdsIn((annotation ?? span)?.events ?? [])) findingIds.add(entry.traceId, id)
    }
    return { hasSpan: (key) => keys.has(key) || this.queuedLately.has(key), findingIds, incidents }
  }

  private async deliver(entries: readonly OutboxEntry[]): Promise<Progress> {
    let bytes = 0
    const due = entries.filter((entry) => {
      const fits = bytes <= BYTES_IN_A_SEND
      bytes += sizeOfParcel(entry)
      return fits
    })
    // A finding across runs can be about a span that expired or was erased long ago.
    const isFinding = (entry: OutboxEntry): boolean => unpack(entry).parentId !== undefined
    const spans = await readRecords(due, (some) => this.read(some), this.queue, this.parts, isFinding)
    const items = due.flatMap((entry) => {
      const record = spans.get(entry)
      return record ? { entry, record } : []
    })
    return this.courier.deliver(due, items)
  }

  /** The spans as they go out. */
  private async read(entries: readonly OutboxEntry[]): Promise<[OutboxEntry, Span | undefined][]> {
    const due = entries.map((entry) => {
      const parcel = unpack(entry)
      const ref = { traceId: entry.traceId, spanId: parcel.parentId ?? entry.itemId }
      const key = spanKey(ref.traceId, ref.spanId)
      const known = parcel.span ?? this.recent.get(key)
      this.recent.delete(key)
      return { entry, parcel, ref, key, known }
    })
    const stored = await this.parts.store.records.readSpans(due.flatMap(({ ref, known }) => (known ? [] : ref)))
    const byKey = new Map(stored.map((span) => [spanKey(span.traceId, span.spanId), span]))
    return due.map(({ entry, parcel: { annotation, parentId, incident }, key, known: span = byKey.get(key) }) => {
      if (span && incident) return [entry, ownSpan(incident, span)]
      if (!span || !annotation) return [entry, span]
      return [entry, parentId ? childSpan(span, entry.itemId, annotation) : annotate(span, annotation)]
    })
  }
}
