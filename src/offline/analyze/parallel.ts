import type { Setup } from '../../config/setup.ts'
import { type WorkerHost, workersFor } from '../../config/workers.ts'
import { sizeOfBatch } from '../../otlp/size.ts'
import type { Batch } from '../../otlp/types.ts'
import { MEGABYTE } from '../../support/bytes.ts'
import { checkerFor, type RunOutcome } from './checker.ts'
import { CheckerPool } from './checker-pool.ts'
import { mapRuns, RUNS_IN_FLIGHT } from './index.ts'
import { Partitions } from './partitions.ts'
import { DEFAULT_MEMORY_BYTES, type InputSize, sortByTrace } from './runs.ts'
import { ServiceSeries } from './service-series.ts'

// A worker loads the program and warms it up anew, which is only worth it for this much of the input.
const SPANS_FOR_A_WORKER = 1000
const BYTES_FOR_A_WORKER = 8 * MEGABYTE
const CORES_FOR_MODELS = 1
const SLOT_BYTES = 2 * MEGABYTE

/**
 * As `analyze`, without the histories, and in worker threads where the input is large. The results and their order do
 * not depend on the number of workers. Redaction and the checks that span runs stay in this thread.
 */
export async function* analyzeInParallel(
  batches: AsyncIterable<Batch>,
  setup: Setup,
  host: WorkerHost,
): AsyncGenerator<RunOutcome> {
  const byTrace = new Partitions(DEFAULT_MEMORY_BYTES)
  const byConversation = new Partitions(DEFAULT_MEMORY_BYTES)
  const series = new ServiceSeries(setup)
  function* noting(outcomes: readonly RunOutcome[]): Generator<RunOutcome> {
    for (const { metricValues, traces } of outcomes) series.add(metricValues, traces)
    yield* outcomes
  }
  let pool: CheckerPool | undefined
  try {
    const most = workersFor(host.config, host.config.models.enabled ? CORES_FOR_MODELS : 0)
    const count = Math.min(workersWorthStarting(await sortByTrace(batches, setup, byTrace)), most)
    if (count > 1) pool = new CheckerPool(host, count)
    const checker = pool ?? checkerFor(setup)
    const slots = RUNS_IN_FLIGHT * count
    const checkTrace = async (records: Batch) => {
      const checked = await checker.checkTrace(records)
      return Array.isArray(checked) ? checked : { ...checked, ...records }
    }
    const checkConversations = (records: Batch) => checker.checkConversations(records)
    for await (const checked of mapRuns(byTrace.drain(), checkTrace, slots, slotsOf))
      if (Array.isArray(checked)) yield* noting(checked)
      else byConversation.add(checked.conversationKey, checked.spans, checked.logs)
    for await (const outcomes of mapRuns(byConversation.drain(), checkConversations, slots, slotsOf))
      yield* noting(outcomes)
  } finally {
    byTrace.close()
    byConversation.close()
    await pool?.close()
  }
  const findings = series.findings()
  if (findings.length > 0) yield { findings, traces: [], metricValues: [] }
}

/** Large runs are fewer at once, down to two for each worker. */
function slotsOf(records: Batch): number {
  return Math.min(Math.ceil(sizeOfBatch(records) / SLOT_BYTES), RUNS_IN_FLIGHT / 2)
}

function workersWorthStarting({ spans, bytes, isOneTrace }: InputSize): number {
  return isOneTrace ? 1 : Math.max(1, Math.floor(Math.max(spans / SPANS_FOR_A_WORKER, bytes / BYTES_FOR_A_WORKER)))
}
