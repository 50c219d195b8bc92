import { createMapper } from '../../dialects/index.ts'
import { storiesOf } from '../../findings/stories.ts'
import { createCatalog } from '../../models/catalog.ts'
import { findTrace, noSuchTrace } from '../../store/reading/find-trace.ts'
import { StoredSteps } from '../../store/reading/steps.ts'
import { readStoredTrace } from '../../store/reading/trace.ts'
import { type CommonOptions, contextOf } from '../context.ts'
import { renderTrace } from '../render/trace.ts'
import { withStore } from '../store.ts'
import { jsonLine, print } from '../terminal.ts'

export async function run(given: string, options: CommonOptions & { format: 'pretty' | 'jsonl' }): Promise<void> {
  const context = await contextOf(options)
  const mapper = createMapper(context.config.mapping)
  const catalog = createCatalog(context.config.catalog)
  await withStore(context, async (store) => {
    const traceId = await findTrace(store, given)
    const trace = await readStoredTrace(store, traceId, mapper, catalog)
    if (!trace) throw noSuchTrace(store, traceId)
    if (options.format === 'pretty') {
      const readSteps = () => new StoredSteps(store, mapper, catalog).read(traceId, [traceId])
      const stories = await storiesOf(trace.findings, context.config.plan.detectors, readSteps)
      return print(renderTrace(traceId, trace, stories).join('\n'))
    }
    await print(...trace.findings.map((finding) => jsonLine({ type: 'finding', ...finding })))
    if (trace.summary) await print(jsonLine({ type: 'trace', ...trace.summary }))
  })
}
