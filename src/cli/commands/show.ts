import { createMapper } from '../../dialects/index.ts'
import { createCatalog } from '../../models/catalog.ts'
import { readStoredTrace } from '../../pipeline/stored-trace.ts'
import type { Store } from '../../store/index.ts'
import { UserError } from '../../support/errors.ts'
import { type CommonOptions, contextOf } from '../context.ts'
import { renderTrace } from '../render/trace.ts'
import { withStore } from '../store.ts'
import { jsonLine, print } from '../terminal.ts'

const TRACE_ID_LENGTH = 32
const MATCHES_LISTED = 5

export async function run(given: string, options: CommonOptions & { format: 'pretty' | 'jsonl' }): Promise<void> {
  const prefix = given.trim().toLowerCase().replace(/^0x|-/g, '')
  if (!/^[0-9a-f]{1,32}$/.test(prefix))
    throw new UserError(
      `"${given}" is not a trace id: that is 32 hex digits, or the first few. "spanwatch findings" lists some.`,
    )
  const context = await contextOf(options)
  const { mapping, catalog } = context.config
  await withStore(context, async (store) => {
    const traceId = await traceStartingWith(store, prefix)
    const trace = traceId && (await readStoredTrace(store, traceId, createMapper(mapping), createCatalog(catalog)))
    if (!trace) throw new UserError(`There is no trace ${prefix} in ${store.location}.`)
    if (options.format === 'pretty') return print(renderTrace(traceId, trace).join('\n'))
    await print(...trace.findings.map((finding) => jsonLine({ type: 'finding', ...finding })))
    if (trace.summary) await print(jsonLine({ type: 'trace', ...trace.summary }))
  })
}

async function traceStartingWith(store: Store, prefix: string): Promise<string | undefined> {
  if (prefix.length === TRACE_ID_LENGTH) return prefix
  const matches = await store.traces.list({ traceIdPrefix: prefix, limit: MATCHES_LISTED })
  const ids = matches.map(({ trace_id }) => trace_id)
  if (ids.length > 1)
    throw new UserError(`Several traces begin with ${prefix}. Give more of the id:\n${ids.join('\n')}`)
  return ids[0]
}
