import type { Setup } from '../../config/setup.ts'
import type { Operation } from '../../dialects/operation.ts'
import { analyze } from '../../offline/analyze/index.ts'
import type { Batch } from '../../otlp/types.ts'
import { getOrCreate } from '../../support/maps.ts'
import { plural } from '../../support/text.ts'
import { showStatus } from '../terminal.ts'
import { ServiceReport } from './service-report.ts'

/** Runs the real pipeline on the records, so that what is reported is what the detectors would do. By service name. */
export async function reportServices(
  batches: AsyncIterable<Batch> | Iterable<Batch>,
  setup: Setup,
): Promise<[string, ServiceReport][]> {
  const reports = new Map<string, ServiceReport>()
  let done = 0
  for await (const { history, traces } of analyze(batches, setup)) {
    const lanes = new Set(traces.flatMap((trace) => [...history.lanesOf(trace.trace_id)]))
    const histories = [...lanes].map(({ builder }) =>
      builder.events.flatMap((event) => (event.type === 'step' ? [event.step] : [])),
    )
    const byService = new Map<string, Operation[]>()
    for (const { type, operation } of history.events) {
      if (type === 'operation') getOrCreate(byService, operation.service, () => []).push(operation)
    }
    for (const [service, operations] of byService) {
      const report = getOrCreate(reports, service, () => new ServiceReport())
      report.addRun(
        operations,
        histories.map((steps) => steps.filter(({ first }) => first.service === service)),
      )
      // A trace speaks for each service that did an agent's work in it.
      const worked = new Set(operations.filter(isWork).map(({ traceId }) => traceId))
      for (const trace of traces) if (worked.has(trace.trace_id)) report.addTrace(trace)
    }
    done += traces.length
    showStatus(`Checked ${plural(done, 'trace')}`)
  }
  return [...reports].sort(([a], [b]) => (a < b ? -1 : 1))
}

function isWork({ kind, signals }: Operation): boolean {
  return (kind !== 'other' && kind !== 'agent') || signals !== undefined
}
