import { type DetectorPlan, optionsFor } from '../detectors/plan.ts'
import { runaway } from '../detectors/runaway/index.ts'
import type { Options } from '../detectors/runaway/options.ts'
import { abandonedAfterMs, checkStalled, normallyEnd, stalledAfterMs } from '../detectors/runaway/stalled.ts'
import type { Mapper } from '../dialects/index.ts'
import type { Operation } from '../dialects/operation.ts'
import type { Finding, FindingChange } from '../findings/finding.ts'
import { findingOf } from '../findings/from-incident.ts'
import { revise } from '../findings/revise.ts'
import type { Store } from '../store/index.ts'
import type { RunSource } from '../store/open-runs.ts'

export interface StallParts {
  readonly store: Store
  readonly plan: DetectorPlan
  readonly mapper: Mapper
  announce(changes: readonly FindingChange[]): Promise<void>
}

const REMEMBERED_MS = 7 * 24 * 60 * 60_000
const RUNS_IN_A_SCAN = 256
const SCANS_IN_A_SILENCE = 10
const MIN_INTERVAL_MS = 250
const MAX_INTERVAL_MS = 30_000

/** Looks in storage for open runs that have gone silent. The engine retracts the finding when one goes on. */
export class Stalls {
  private readonly startedAt = Date.now()

  constructor(private readonly parts: StallParts) {}

  get intervalMs(): number {
    const options = optionsFor(this.parts.plan, runaway, '')
    const wanted = options ? stalledAfterMs(options) / SCANS_IN_A_SILENCE : MAX_INTERVAL_MS
    return Math.min(Math.max(wanted, MIN_INTERVAL_MS), MAX_INTERVAL_MS)
  }

  async scan(now: number): Promise<void> {
    const { store, plan, announce } = this.parts
    for (const source of await store.openRuns.sources({ since: now - REMEMBERED_MS })) {
      const options = optionsFor(plan, runaway, source.service, source.agent ?? undefined)
      if (!options || now - this.heardAt(source) < stalledAfterMs(options)) continue
      const current = await this.findingsOf(source, options, now)
      // A late span can retract a stall and leave its last span the same, so the finding may have been here before.
      const before = await store.findings.get(current.map(({ id }) => id))
      const published = new Map(before.map((finding) => [finding.id, finding]))
      await announce(revise({ published, current, isDisproved: () => false, familyOf: (name) => name }))
    }
  }

  /** Spans may have been waiting while the server was down. */
  private heardAt({ writtenAtMs }: { writtenAtMs: number }): number {
    return Math.max(writtenAtMs, this.startedAt)
  }

  private async findingsOf(source: RunSource, options: Options, now: number): Promise<Finding[]> {
    const { openRuns } = this.parts.store
    const since = now - REMEMBERED_MS
    const endings = await openRuns.endings(source.service, { since }, now - abandonedAfterMs(options))
    if (!normallyEnd(endings, options)) return []
    const findings: Finding[] = []
    const silent = await openRuns.list(
      source,
      { since, until: now - stalledAfterMs(options) },
      'stalled',
      RUNS_IN_A_SCAN,
    )
    for (const run of silent) {
      const last = await this.lastOperationOf(run.traceId)
      const incident =
        last && checkStalled({ last, spans: run.spans, heardAtMs: this.heardAt(run) }, endings, options, now)
      if (!incident) continue
      const where = { conversationId: run.conversationId ?? undefined, agent: source.agent ?? undefined }
      findings.push(findingOf(runaway, { ...incident, firstAt: incident.at }, where))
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
