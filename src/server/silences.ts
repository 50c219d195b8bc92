import type { DetectorPlan } from '../detectors/plan.ts'
import type { Mapper } from '../dialects/index.ts'
import type { Operation } from '../dialects/operation.ts'
import type { PlannedServiceCheck } from '../engine/service/checks.ts'
import { serviceChecksOn } from '../engine/service/checks.ts'
import { findingOnSilence } from '../engine/service/silence.ts'
import type { Finding, FindingChange } from '../findings/finding.ts'
import { revise } from '../findings/revise.ts'
import type { Store } from '../store/index.ts'
import type { RunSource } from '../store/open-runs.ts'
import { isPassing } from '../support/errors.ts'

export interface SilenceParts {
  readonly store: Store
  readonly plan: DetectorPlan
  readonly mapper: Mapper
  onDetectorError(detector: string, error: unknown): void
  announce(changes: readonly FindingChange[]): Promise<void>
}

const REMEMBERED_MS = 7 * 24 * 60 * 60_000
const RUNS_IN_A_SCAN = 256
const SCANS_IN_A_SILENCE = 10
const MIN_INTERVAL_MS = 250
const MAX_INTERVAL_MS = 30_000

/** Looks in storage for open runs that have gone silent. The engine retracts the finding when one goes on. */
export class Silences {
  private readonly startedAt = Date.now()

  constructor(private readonly parts: SilenceParts) {}

  get intervalMs(): number {
    const checks = serviceChecksOn('silence', this.parts.plan.for('', undefined))
    const wanted = Math.min(...checks.map((planned) => this.afterMsOf(planned) / SCANS_IN_A_SILENCE))
    return Math.min(Math.max(wanted, MIN_INTERVAL_MS), MAX_INTERVAL_MS)
  }

  async scan(now: number): Promise<void> {
    const { store, plan, announce } = this.parts
    for (const source of await store.openRuns.sources({ since: now - REMEMBERED_MS })) {
      const current: Finding[] = []
      for (const planned of serviceChecksOn('silence', plan.for(source.service, source.agent ?? undefined)))
        current.push(...(await this.findingsOf(source, planned, now).catch((error) => this.fail(planned, error))))
      if (current.length === 0) continue
      // A late span can retract a stall and leave its last span the same, so the finding may have been here before.
      const before = await store.findings.get(current.map(({ id }) => id))
      const published = new Map(before.map((finding) => [finding.id, finding]))
      const drafts = await store.traces.addDimensions(current)
      await announce(revise({ published, current: drafts, isDisproved: () => false, familyOf: (name) => name }))
    }
  }

  private afterMsOf(planned: PlannedServiceCheck<'silence'>): number {
    try {
      return planned.check.afterMs(planned.options) || Number.POSITIVE_INFINITY
    } catch (error) {
      this.fail(planned, error)
      return Number.POSITIVE_INFINITY
    }
  }

  private fail({ detector }: PlannedServiceCheck<'silence'>, error: unknown): Finding[] {
    if (isPassing(error)) throw error
    this.parts.onDetectorError(detector.name, error)
    return []
  }

  /** Spans may have been waiting while the server was down. */
  private heardAt({ writtenAtMs }: { writtenAtMs: number }): number {
    return Math.max(writtenAtMs, this.startedAt)
  }

  private async findingsOf(
    source: RunSource & { writtenAtMs: number },
    planned: PlannedServiceCheck<'silence'>,
    now: number,
  ): Promise<Finding[]> {
    const { check, options } = planned
    const { openRuns } = this.parts.store
    const afterMs = check.afterMs(options)
    if (now - this.heardAt(source) < afterMs) return []
    const since = now - REMEMBERED_MS
    const endings = await openRuns.endings(source.service, { since }, now - 2 * afterMs)
    if (!check.appliesTo(endings, options)) return []
    const findings: Finding[] = []
    for (const run of await openRuns.list(source, { since, until: now - afterMs }, check.kind, RUNS_IN_A_SCAN)) {
      const last = await this.lastOperationOf(run.traceId)
      const where = { conversationId: run.conversationId ?? undefined, agent: source.agent ?? undefined }
      if (last) findings.push(findingOnSilence(planned, { last, spans: run.spans }, endings, where))
    }
    return findings
  }

  private async lastOperationOf(traceId: string): Promise<Operation | undefined> {
    const { store, mapper } = this.parts
    const spanId = await store.openRuns.lastSpanId(traceId)
    const [span] = spanId === undefined ? [] : await store.records.readSpans([{ traceId, spanId }])
    return span && mapper(span, [])
  }
}
