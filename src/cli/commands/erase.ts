import { setTimeout as sleep } from 'node:timers/promises'
import { UserError } from '../../support/errors.ts'
import { formatCount, plural } from '../../support/text.ts'
import { type CommonOptions, contextOf } from '../context.ts'
import { withStore } from '../store.ts'
import { note, print, showStatus } from '../terminal.ts'

interface Options extends CommonOptions {
  readonly conversation?: readonly string[]
  readonly service?: string
  readonly dryRun?: boolean
}

const TRACE_ID = /^[\da-f]{32}$/i
/** A running `serve` looks for erasures every second. */
const UNTIL_SERVE_HAS_SEEN_MS = 3000

export async function run(traceIds: string[], options: Options): Promise<void> {
  const { conversation: conversationIds = [], service, dryRun } = options
  if (traceIds.length + conversationIds.length === 0) {
    throw new UserError('Name what to erase: trace ids, or --conversation ID.')
  }
  if (service !== undefined && conversationIds.length === 0)
    throw new UserError('--service goes with --conversation ID.')
  const wrong = traceIds.find((id) => !TRACE_ID.test(id))
  if (wrong !== undefined) throw new UserError(`"${wrong}" is not a trace id. Erasing needs all 32 hex digits.`)

  await withStore(await contextOf(options), async (store) => {
    const plan = await store.eraser.plan({ traceIds: traceIds.map((id) => id.toLowerCase()), conversationIds, service })
    showStatus('Rewriting the parts that hold the rows')
    // Even with no rows left, an earlier attempt may have files to wait for.
    if (!dryRun) await plan.run()
    if (plan.rows.size === 0) {
      note(`Nothing matches in ${store.location}.`)
      return
    }
    if (!dryRun) {
      // Until then it may write findings again from the histories in its memory.
      await sleep(UNTIL_SERVE_HAS_SEEN_MS)
      await (await store.eraser.plan({ traceIds: plan.traceIds, conversationIds, service })).run()
    }
    const counts = [...plan.rows].map(
      ([table, count]) => `  ${formatCount(count).padStart(9)}  ${table.replace(/^sw_/, '')}`,
    )
    await print(`${dryRun ? 'Would erase' : 'Erased'} the rows of ${plural(plan.traceIds.length, 'trace')}:`, ...counts)
  })
}
