import type { Setup } from '../../config/setup.ts'
import { portable } from '../../config/workers.ts'
import type { Run, RunReport } from '../../engine/run.ts'
import { lastValuesOf } from '../../engine/service/series.ts'
import type { FindingChange } from '../../findings/finding.ts'
import type { TraceSummary } from '../../findings/trace-summary.ts'
import type { Channel } from '../../support/threads/channel.ts'
import type { Histories } from '../histories.ts'
import { packCalls } from '../packed-calls.ts'
import type { StoredUpdate } from '../publishing-stage.ts'
import type { StoredEmbeddings } from '../stored-embeddings.ts'
import { rowsFor } from '../summary-rows.ts'
import type { HostApi, Report, Ticket, WorkerLoad } from './protocol.ts'

export interface ReporterParts {
  readonly host: Channel<HostApi>
  readonly setup: Setup
  readonly histories: Histories
  readonly embeddings: StoredEmbeddings
  /** Whether other processes may store spans of the same traces. */
  readonly isShared: boolean
  loadNow(): WorkerLoad
}

/** Sends what a worker's checks conclude to the main thread, which stores it. */
export class Reporter {
  /** For each trace, the last report on it that is not stored yet. */
  private readonly unstored = new Map<string, object>()

  constructor(private readonly parts: ReporterParts) {}

  isPublishing(traceId: string): boolean {
    return this.unstored.has(traceId)
  }

  /** Resolves when all that any worker has reported is stored. */
  flush(): Promise<void> {
    return this.send({ changes: [], updates: [], tickets: [] })
  }

  report({ changes, summaries }: RunReport, run: Run): void {
    const { histories, setup, isShared } = this.parts
    const tickets: Ticket[] = []
    const updates: StoredUpdate[] = []
    for (const [summary, row] of rowsFor(summaries, run, histories.engine, setup.services.catalog)) {
      const notes = histories.notesOn(summary.trace_id)
      const trace = run.traces.get(summary.trace_id)
      if (!notes || !trace) continue
      updates.push({
        summary,
        row,
        calls: packCalls(run.takeCalls(summary.trace_id)),
        metricValues: lastValuesOf(run.history, [summary], setup.plan),
        previous: notes.summary && usageIn(notes.summary),
        findings: [...trace.findings.values()].filter(({ status }) => status === 'active').map(portable),
      })
      notes.summary = summary
      for (const { version, ticket } of notes.waiting) if (version <= trace.checkedVersion) tickets.push(ticket)
      notes.waiting = notes.waiting.filter(({ version }) => version > trace.checkedVersion)
    }
    if (changes.length + updates.length === 0) return
    const stored = this.send({ changes: changes.map(portableChange), updates, tickets }, run.hasModelWork)
    for (const { summary } of updates) this.unstored.set(summary.trace_id, stored)
    // A report that cannot be sent must not be dropped. It ends the worker, and its parcels are sent to the next.
    void stored.then(() => {
      for (const { summary } of updates) {
        if (this.unstored.get(summary.trace_id) === stored) this.unstored.delete(summary.trace_id)
        histories.longBudgets.noteStored(summary)
        const notes = histories.notesOn(summary.trace_id)
        if (isShared && notes) notes.secondLook = 'due'
      }
    })
  }

  private send(report: Omit<Report, 'embeddings'>, hasModelWork = false): Promise<void> {
    const { host, embeddings, loadNow } = this.parts
    const load = loadNow()
    // A run joins the backlog only after its report.
    const modelBacklog = Math.max(load.modelBacklog, Number(hasModelWork))
    return host.call('publish', { ...report, embeddings: embeddings.take() }, { ...load, modelBacklog })
  }
}

function usageIn({ input_tokens, output_tokens, cost_usd }: TraceSummary): StoredUpdate['previous'] {
  return { input_tokens, output_tokens, cost_usd }
}

function portableChange(change: FindingChange): FindingChange {
  return { ...change, finding: portable(change.finding), previous: change.previous && portable(change.previous) }
}
