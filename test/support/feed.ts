import { Engine } from '../../src/engine/engine.ts'
import { noModels, setupFor } from './analyze.ts'

/** Checks after each batch, as a server does. */
export async function feed(batches, setup = setupFor({ models: noModels })) {
  const engine = new Engine(setup.plan, setup.services)
  const changes = []
  const summaries = new Map()
  for (const spans of batches) {
    for (const span of spans)
      if (!engine.trace(span.traceId)?.history.has(span.spanId)) engine.add(setup.mapper(span, []))
    for (const run of engine.takeChanged())
      for (const check of [() => run.checkText(), () => run.checkModels()]) {
        await check()
        const report = run.report()
        changes.push(...report.changes)
        for (const summary of report.summaries) summaries.set(summary.trace_id, summary)
      }
  }
  const latest = [...new Map(changes.map(({ finding }) => [finding.id, finding])).values()]
  return { changes, latest, active: latest.filter(({ status }) => status === 'active'), summaries }
}
