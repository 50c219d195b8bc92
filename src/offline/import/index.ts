import type { Setup } from '../../config/setup.ts'
import { checksFollowing, lastValuesOf } from '../../engine/service/series.ts'
import type { Batch } from '../../otlp/types.ts'
import { reviseSeries } from '../../server/stored-series.ts'
import type { Store } from '../../store/index.ts'
import { isPassing, messageOf } from '../../support/errors.ts'
import { isolateFaults } from '../../support/isolate.ts'
import { checkRun, mapRuns, type RunResult } from '../analyze/index.ts'
import { gatherRuns, type MappedRun } from '../analyze/runs.ts'
import { type Rechecked, rechecked, saveRuns } from '../save-runs.ts'
import { forStoredRuns } from '../stored-runs.ts'
import { type RecordCounts, storeNew } from './store-new.ts'
import { inRounds, wholeRuns } from './whole-runs.ts'

export interface ImportOptions {
  /** Set on each resource that lacks them. */
  readonly resource: Readonly<Record<string, string>>
  /** The detectors that run, if not all do. The stored findings of the others are left alone. */
  readonly only: readonly string[] | undefined
  readonly maxConversationTraces: number
  onStored(counts: RecordCounts): void
  onChecked(result: Pick<RunResult, 'findings' | 'traces'>): void
  /** What `onChecked` was given for runs that have been checked again, as when they reach over midnight. */
  onOutdated(result: Pick<RunResult, 'findings' | 'traces'>): void
  /** The trace's records are stored, and no retry would give it a result. */
  onSetAside(traceId: string, reason: string): void
}

/**
 * Stores records and checks their runs, with no alert and no forward. It keeps no state of its own: storage says which
 * records it has, and a summary how many of them were checked. So a second go does only what the first left undone.
 */
export class Importer {
  /** At first true, since an earlier go may have stopped before its series were checked. */
  private hasNewValues = true
  private readonly startedAt = Date.now()

  constructor(
    private readonly store: Store,
    private readonly setup: Setup,
    private readonly options: ImportOptions,
  ) {}

  async add(batches: AsyncIterable<Batch>): Promise<void> {
    const { store, setup, options } = this
    const unchecked = storeNew(batches, store, setup, options)
    // Log records may complete spans that were stored before.
    for await (const round of inRounds(gatherRuns(unchecked, forStoredRuns(setup), undefined, true)))
      await this.check(wholeRuns(round, store, setup.mapper, options.maxConversationTraces))
  }

  /** The checks that follow a metric from run to run. */
  async checkSeries(): Promise<void> {
    const { store, setup, options } = this
    for (const series of this.hasNewValues ? await store.metricValues.series() : [])
      for (const planned of checksFollowing(series.metric, series.service, setup.plan)) {
        const changes = await reviseSeries(store, planned, series).catch((error) => {
          if (isPassing(error)) throw error
          setup.services.onDetectorError?.(planned.detector.name, error)
          return []
        })
        // Those on live runs are for `serve` to find, since it must alert.
        const imported = await store.traces.imported(changes.map(({ finding }) => finding.trace_id))
        const own = changes.filter(({ finding }) => imported.has(finding.trace_id))
        await store.findings.write(own.map(({ finding }) => finding))
        options.onChecked({
          findings: own.flatMap(({ finding, change }) => (change === 'new' ? finding : [])),
          traces: [],
        })
      }
    this.hasNewValues = false
  }

  private async check(runs: AsyncIterable<MappedRun>): Promise<void> {
    // As in `serve`: with models off by choice, the text checks can disprove what they found in part of a run.
    const excused = this.setup.services.areModelsOff ? 'no_model' : undefined
    const attempt = (run: MappedRun) =>
      checkRun(run, this.setup, excused).catch(async (error) => {
        await this.setAside(
          'check',
          run.map(({ traceId }) => traceId),
          error,
        )
        return undefined
      })
    for await (const round of inRounds(runs)) {
      const results: RunResult[] = []
      for await (const result of mapRuns(round, attempt)) if (result) results.push(result)
      const faults = await isolateFaults(results, (some) => this.save(some))
      for (const { item, error } of faults) await this.setAside('publish', traceIdsOf([item]), error)
      for (const result of results) if (!faults.some(({ item }) => item === result)) this.options.onChecked(result)
    }
  }

  private async save(results: readonly RunResult[]): Promise<void> {
    const { store, setup, options } = this
    const stored = await store.findings.ofTraces(traceIdsOf(results))
    const runs = results.map((result): Rechecked => {
      const own = new Set(traceIdsOf([result]))
      return rechecked(
        result,
        stored.filter(({ trace_id }) => own.has(trace_id)),
        setup.plan,
        options.only,
      )
    })
    const values = results.flatMap(({ history, traces }) => lastValuesOf(history, traces, setup.plan))
    this.hasNewValues ||= values.length > 0
    await store.metricValues.write(values)
    const outdated = await store.traces.importedSince(traceIdsOf(results), this.startedAt)
    await saveRuns(store, runs, { only: options.only, isImported: () => true })
    const outdatedIds = new Set(outdated.map(({ trace_id }) => trace_id))
    const replaced = runs.flatMap(({ stored, current }) =>
      stored.filter((old) => old.status === 'active' && outdatedIds.has(old.trace_id) && !current.includes(old)),
    )
    options.onOutdated({ findings: replaced, traces: outdated })
  }

  private async setAside(stage: 'check' | 'publish', traceIds: readonly string[], error: unknown): Promise<void> {
    const reason = messageOf(error)
    await this.store.setAside.add(traceIds.map((traceId) => ({ stage, traceId, itemId: '', reason })))
    for (const traceId of traceIds) this.options.onSetAside(traceId, reason)
  }
}

function traceIdsOf(results: readonly RunResult[]): string[] {
  return results.flatMap(({ traces }) => traces.map(({ trace_id }) => trace_id))
}
