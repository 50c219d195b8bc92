import { LRUCache } from 'lru-cache'
import type { Finding, FindingChange } from '../../findings/finding.ts'
import type { Span } from '../../otlp/types.ts'
import type { Release } from '../../support/receipts.ts'
import { SerialTask } from '../../support/serial-task.ts'
import type { Arrival, Output, Publication, TraceUpdate } from '../output.ts'
import { annotationFor } from './annotations.ts'
import { IncidentForwarder } from './incident-forwarder.ts'
import type { ForwarderParts } from './parts.ts'
import type { ForwardSettings } from './settings.ts'
import { SpanQueue, spanKey } from './span-queue.ts'

interface HeldSpan {
  readonly span: Span
  readonly trace: HeldTrace
  readonly dueAt: number
  readonly release: Release
  /** `sealed`: what it carries is decided, and it is on its way into the queue. */
  state: 'unchecked' | 'checked' | 'sealed'
}

interface HeldTrace {
  spans: number
  latest?: TraceUpdate
  /** Findings that have already gone out. */
  readonly announced: Set<string>
}

const SEAL_INTERVAL_MS = 100
const ANNOUNCEMENTS_REMEMBERED = 10_000

/** A finding needs a span to carry it when it is new, and again when it moves to another span. */
const needsCarrierSpan = ({ change, finding, previous }: FindingChange): boolean =>
  change === 'new' || finding.span_id !== previous?.span_id

/**
 * Forwards each span once. A backend cannot amend a span, so each is held briefly for its findings; a finding that
 * comes later goes out as a child span.
 */
export class SpanForwarder implements Output {
  /** In order of arrival. */
  private readonly held = new Map<string, HeldSpan>()
  private readonly traces = new Map<string, HeldTrace>()
  /** Findings that may not be in the stored queue yet, where a look-up would miss them. */
  private readonly announcedLately = new LRUCache<string, true>({ max: ANNOUNCEMENTS_REMEMBERED })
  private readonly spans: SpanQueue
  private readonly incidents: IncidentForwarder | undefined
  private readonly sealing: SerialTask
  private isDraining = false

  constructor(
    private readonly settings: ForwardSettings,
    private readonly parts: ForwarderParts,
  ) {
    this.spans = new SpanQueue(parts)
    if (settings.incident_spans) this.incidents = new IncidentForwarder(settings, this.spans, parts)
    this.sealing = new SerialTask(() => this.sealDue(), parts.background.onError)
  }

  async open(): Promise<void> {
    const { queue } = this.spans
    await queue.open()
    await this.incidents?.open()
    this.parts.metrics.observe('forwardBacklog', () => queue.backlog, { signal: 'traces' })
    this.parts.background.every(SEAL_INTERVAL_MS, () => this.sealing.request())
  }

  async onArrival(arrivals: readonly Arrival[], mayRepeat: (span: Span) => boolean): Promise<void> {
    if (this.settings.mode === 'findings') return
    // Held spans are left out before the look-up, since they may be sent and released while it runs.
    const unheld = arrivals.flatMap(({ spans, receipt }) =>
      spans.flatMap((span) => (this.held.has(spanKey(span.traceId, span.spanId)) ? [] : { span, receipt })),
    )
    const queued = await this.spans.queuedOf(unheld.flatMap(({ span }) => (mayRepeat(span) ? span.traceId : [])))
    const dueAt = performance.now() + this.settings.hold_seconds * 1000
    for (const { span, receipt } of unheld) {
      const key = spanKey(span.traceId, span.spanId)
      if (queued.hasSpan(key) || this.held.has(key)) continue
      const trace = this.traces.get(span.traceId) ?? { spans: 0, announced: new Set() }
      this.traces.set(span.traceId, trace)
      trace.spans++
      for (const id of queued.findingIds.get(span.traceId)) trace.announced.add(id)
      this.held.set(key, { span, trace, dueAt, release: receipt.hold(), state: 'unchecked' })
    }
  }

  onChecked(spans: readonly Span[]): void {
    for (const span of spans) {
      const held = this.held.get(spanKey(span.traceId, span.spanId))
      if (held?.state === 'unchecked') held.state = 'checked'
    }
  }

  async beforeStoring({ changes, traces }: Publication): Promise<void> {
    for (const update of traces) {
      const trace = this.traces.get(update.summary.trace_id)
      if (trace) trace.latest = update
    }
    const fresh = new Set(changes.filter(needsCarrierSpan).map(({ finding }) => finding.id))
    const latest = new Map(changes.map(({ finding }) => [finding.id, finding]))
    const late = [...latest.values()].filter(
      (finding) =>
        fresh.has(finding.id) && finding.status === 'active' && !this.willCarry(finding) && this.claim(finding),
    )
    if (late.length > 0) await this.announce(late)
    await this.incidents?.note({ changes, traces })
  }

  onErased(erased: ReadonlyMap<string, ReadonlySet<string>>): void {
    this.announcedLately.clear()
    this.spans.forgetQueued()
    for (const held of this.held.values()) {
      const stored = erased.get(held.span.traceId)
      if (!stored || held.state === 'sealed') continue
      held.trace.latest = undefined
      if (!stored.has(held.span.spanId)) this.letGo(held)
    }
  }

  async adopt(node: string): Promise<void> {
    await this.spans.adopt(node)
    await this.incidents?.adopt(node)
  }

  async drain(): Promise<void> {
    this.isDraining = true
    this.sealing.request()
    await this.sealing.idle()
    await this.incidents?.drain()
    await this.spans.queue.drain()
  }

  close(): void {
    this.parts.sender.close()
  }

  private willCarry({ id, trace_id, span_id }: Finding): boolean {
    const held = this.held.get(spanKey(trace_id, span_id))
    if (!held || held.state === 'sealed') return false
    return held.trace.latest?.findings.some((finding) => finding.id === id) === true
  }

  /** Marks the finding as announced. False if it already was. */
  private claim({ id, trace_id }: Finding): boolean {
    const announced = this.traces.get(trace_id)?.announced
    const isTaken = announced?.has(id) || this.announcedLately.has(id)
    announced?.add(id)
    this.announcedLately.set(id, true)
    return !isTaken
  }

  private async announce(late: readonly Finding[]): Promise<void> {
    const queued = await this.spans.queuedOf(late.map(({ trace_id }) => trace_id))
    await this.spans.addFindings(late.filter(({ trace_id, id }) => !queued.findingIds.has(trace_id, id)))
  }

  private async sealDue(): Promise<void> {
    const now = this.isDraining ? Number.POSITIVE_INFINITY : performance.now()
    const due: HeldSpan[] = []
    for (const held of this.held.values()) {
      if (held.dueAt > now) break
      if (held.state !== 'checked') continue
      held.state = 'sealed'
      due.push(held)
    }
    await this.spans.addStored(
      due.map(({ span, trace: { latest } }) => {
        const own = latest?.findings.filter((finding) => finding.span_id === span.spanId && this.claim(finding)) ?? []
        return { span, annotation: latest && annotationFor(span, own, latest) }
      }),
    )
    for (const held of due) this.letGo(held)
  }

  private letGo({ span, trace, release }: HeldSpan): void {
    this.held.delete(spanKey(span.traceId, span.spanId))
    if (--trace.spans === 0) this.traces.delete(span.traceId)
    release()
  }
}
