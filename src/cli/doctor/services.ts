import type { Setup } from '../../config/setup.ts'
import { analyze } from '../../offline/analyze/index.ts'
import type { Batch } from '../../otlp/types.ts'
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
    // A trace speaks for each service that did an agent's work in it.
    const workers = new Map(traces.map((trace) => [trace.trace_id, new Set<ServiceReport>()]))
    for (const { type, operation } of history.events) {
      if (type !== 'operation') continue
      const report = reports.get(operation.service) ?? new ServiceReport()
      reports.set(operation.service, report)
      report.addOperation(operation)
      const isWork = (operation.kind !== 'other' && operation.kind !== 'agent') || operation.signals !== undefined
      if (isWork) workers.get(operation.traceId)?.add(report)
    }
    for (const trace of traces) for (const report of workers.get(trace.trace_id) ?? []) report.addTrace(trace)
    done += traces.length
    showStatus(`Checked ${plural(done, 'trace')}`)
  }
  return [...reports].sort(([a], [b]) => (a < b ? -1 : 1))
}
