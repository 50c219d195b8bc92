import { lineageOf } from '../../findings/announce.ts'
import type { Finding } from '../../findings/finding.ts'
import { ATTRIBUTES } from '../../otlp/semconv.generated.ts'
import type { OutboxEntry } from '../../store/index.ts'
import { inChunks } from '../../support/arrays.ts'
import { messageOf } from '../../support/errors.ts'
import { isolateFaults } from '../../support/isolate.ts'
import { SerialTask } from '../../support/serial-task.ts'
import type { Publication } from '../output.ts'
import { LONGEST_LAG_MS } from '../read-lag.ts'
import { WaitingList } from '../waiting-list.ts'
import { anchorIdIn, incidentSpanFor, type PlacedIncident } from './incident-span.ts'
import type { ForwarderParts } from './parts.ts'
import type { ForwardSettings } from './settings.ts'
import type { SpanQueue } from './span-queue.ts'

/** A finding that has changed since the backend last heard of its incident. Each change makes a new one. */
interface Change {
  readonly id: string
  readonly traceId: string
  readonly revision: number
  readonly at: number
  dueAt: number
}

const LIST_PREFIX = 'incidents/'
const LOOK_INTERVAL_MS = 500
/** A run's last spans come together, and each can revise a finding. */
const SHORTEST_WAIT_MS = 1000
const UNREADABLE_WAIT_MS = 5000
const FINDINGS_IN_A_READ = 200

const tracesOf = ({ trace_id, last_trace_id }: Finding): string[] => [...new Set([trace_id, last_trace_id])]

/** Sends a span for each incident once it is over: when its trace has ended, or it has stopped growing. */
export class IncidentForwarder {
  /** Both by finding id. */
  private readonly changes = new Map<string, Change>()
  private readonly listed = new Map<string, OutboxEntry[]>()
  private readonly list: WaitingList
  private readonly sending: SerialTask
  private readonly holdMs: number
  private readonly quietMs: number
  private isDraining = false

  constructor(
    settings: Pick<ForwardSettings, 'hold_seconds' | 'incident_quiet_seconds'>,
    private readonly spans: SpanQueue,
    private readonly parts: ForwarderParts,
  ) {
    const { node, store, background } = parts
    this.list = new WaitingList(LIST_PREFIX + node, store, background)
    this.sending = new SerialTask(() => this.sendDue(), background.onError)
    this.holdMs = Math.max(SHORTEST_WAIT_MS, settings.hold_seconds * 1000)
    this.quietMs = Math.max(this.holdMs, settings.incident_quiet_seconds * 1000)
  }

  async open(): Promise<void> {
    await this.resume(await this.list.open())
    this.parts.background.every(LOOK_INTERVAL_MS, () => this.sending.request())
  }

  async adopt(node: string): Promise<void> {
    await this.resume(await this.list.adopt(LIST_PREFIX + node))
  }

  async note({ changes, traces }: Publication): Promise<void> {
    const at = performance.now()
    const hasEnded = new Map(traces.map(({ summary }) => [summary.trace_id, summary.ended]))
    const changed = new Map(changes.map(({ finding }) => [finding.id, finding]))
    for (const { id, revision, status, last_trace_id: traceId } of changed.values()) {
      const mayGrow = status === 'active' && hasEnded.get(traceId) === false
      this.changes.set(id, { id, traceId, revision, at, dueAt: at + (mayGrow ? this.quietMs : this.holdMs) })
    }
    for (const change of this.changes.values())
      if (hasEnded.get(change.traceId)) change.dueAt = Math.min(change.dueAt, at + this.holdMs)
    const unlisted = [...changed.values()].filter(({ id }) => !this.listed.has(id))
    const items = unlisted.map(({ id, last_trace_id }) => ({ traceId: last_trace_id, itemId: id, payload: '' }))
    this.keep(await this.list.add(items))
  }

  /** Queues every incident as it stands. One that goes on after the restart gets another span. */
  async drain(): Promise<void> {
    this.isDraining = true
    this.sending.request()
    await this.sending.idle()
  }

  private keep(entries: readonly OutboxEntry[]): void {
    for (const entry of entries) this.listed.set(entry.itemId, [...(this.listed.get(entry.itemId) ?? []), entry])
  }

  private async resume(entries: readonly OutboxEntry[]): Promise<void> {
    const { store, background } = this.parts
    const stored = await this.read(entries.map(({ itemId }) => itemId))
    // An entry names the trace that its incident had reached when it was listed. It may have gone on in later ones.
    const lastTraces = new Map(entries.map(({ itemId: id, traceId }) => [id, stored.get(id)?.last_trace_id ?? traceId]))
    const summaries = await background.persist(() => store.traces.get([...lastTraces.values()]))
    const ended = new Set(summaries.flatMap(({ trace_id, ended }) => (ended ? trace_id : [])))
    const at = performance.now()
    for (const [id, traceId] of lastTraces) {
      const dueAt = at + (ended.has(traceId) ? this.holdMs : this.quietMs)
      if (!this.changes.has(id)) this.changes.set(id, { id, traceId, revision: 0, at, dueAt })
    }
    this.keep(entries)
  }

  private async sendDue(): Promise<void> {
    const { store, background } = this.parts
    const now = performance.now()
    const due = [...this.changes.values()].filter(({ dueAt }) => this.isDraining || dueAt <= now)
    for (const some of inChunks(due, FINDINGS_IN_A_READ)) {
      for (const change of some) change.dueAt = now + UNREADABLE_WAIT_MS
      const unreadable = new Set<Change>()
      for (const { item, error } of await isolateFaults(some, (each) => this.send(each, unreadable))) {
        const setAside = { stage: 'forward', traceId: item.traceId, itemId: item.id, reason: messageOf(error) } as const
        await background.persist(() => store.setAside.add([setAside]))
      }
      // What cannot be read for long was erased, or has expired.
      const done = some.filter(
        (change) =>
          this.changes.get(change.id) === change && (!unreadable.has(change) || now > change.at + LONGEST_LAG_MS),
      )
      const entries = done.flatMap(({ id }) => this.listed.get(id) ?? [])
      for (const { id } of done) {
        this.changes.delete(id)
        this.listed.delete(id)
      }
      await this.list.remove(entries)
    }
  }

  /** It goes by what is stored, so that nothing erased is sent. What cannot be read yet is added to `unreadable`. */
  private async send(due: readonly Change[], unreadable: Set<Change>): Promise<void> {
    const { store, background, links } = this.parts
    const stored = await this.read(due.map(({ id }) => id))
    const traceIds = [...stored.values()].flatMap(tracesOf)
    const related = await background.persist(() => store.findings.ofTraces(traceIds))
    const outlines = await background.persist(() => store.records.outlines(traceIds))
    const queued = await this.spans.queuedOf(traceIds)
    const placed: PlacedIncident[] = []
    for (const change of due) {
      const finding = stored.get(change.id)
      const isRead = finding && finding.revision >= change.revision
      if (!isRead) unreadable.add(change)
      if (!isRead || finding.status === 'superseded') continue
      const lineage = lineageOf(finding, related)
      for (const traceId of tracesOf(finding)) {
        const outline = outlines.get(traceId) ?? new Map()
        if (!outline.has(anchorIdIn(finding, traceId))) unreadable.add(change)
        const shown = {
          spans: [...queued.incidents.get(traceId)].filter(({ attributes }) =>
            lineage.has(String(attributes.get(ATTRIBUTES.findingId))),
          ),
          hasEvent: [...lineage].some((id) => queued.findingIds.has(traceId, id)),
        }
        const incident = incidentSpanFor(finding, { traceId, outline, shown, url: links.toFinding(finding) })
        if (incident) placed.push(incident)
      }
    }
    await this.spans.addIncidents(placed)
  }

  /** By id, since the traces that a finding names change as its incident grows. */
  private async read(ids: readonly string[]): Promise<Map<string, Finding>> {
    const { store, background } = this.parts
    const findings = await background.persist(() => store.findings.get(ids))
    return new Map(findings.map((finding) => [finding.id, finding]))
  }
}
