import { accessSync, constants, existsSync, statSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import type { Batch } from '../../otlp/types.ts'
import { NoDataError, type Store } from '../../store/index.ts'
import type { SetAsideGroup } from '../../store/set-aside.ts'
import { messageOf } from '../../support/errors.ts'
import { plural } from '../../support/text.ts'
import type { CommandContext } from '../context.ts'
import { withStore } from '../store.ts'
import type { Diagnosis } from './diagnosis.ts'

const TRACES_PER_SERVICE = 20
const MOST_TRACES = 500
const subject = 'storage'

/** Each service's newest traces, those with calls first, from the last day on which anything arrived. */
const RECENT_TRACES = `
  SELECT trace_id FROM traces
  WHERE start_time >= (SELECT max(start_time) FROM traces WHERE start_time <= now() + INTERVAL 1 DAY) - INTERVAL 1 DAY
  ORDER BY llm_calls + tool_calls > 0 DESC, start_time DESC
  LIMIT ${TRACES_PER_SERVICE} BY service
  LIMIT ${MOST_TRACES}`

/** Opens the store as any reader would, and creates nothing. */
export async function checkStorage(
  context: CommandContext,
  wantsRecent: boolean,
): Promise<{ diagnoses: Diagnosis[]; recent?: Batch }> {
  try {
    return await withStore(context, async (store) => {
      await store.ping()
      const recent = wantsRecent ? await readRecent(store) : undefined
      const setAside = (await store.setAside.byStage()).map(describeSetAside)
      return { diagnoses: [{ status: 'ok', subject, text: store.location }, ...setAside], recent }
    })
  } catch (error) {
    if (!(error instanceof NoDataError)) return { diagnoses: [{ status: 'failed', subject, text: messageOf(error) }] }
    const obstacle = context.config.clickhouse ? undefined : whyNotWritable(context.config.data)
    return { diagnoses: [{ status: obstacle ? 'failed' : 'none', subject, text: obstacle ?? error.message }] }
  }
}

function describeSetAside({ stage, count, traceId, reason, time }: SetAsideGroup): Diagnosis {
  const text =
    `${plural(count, 'item')} at the stage "${stage}". The last was of trace ${traceId}, at ${time}: ${reason}\n` +
    'To list them: spanwatch query "SELECT * FROM set_aside"'
  return { status: 'warning', subject: 'set aside', text }
}

async function readRecent(store: Store): Promise<Batch> {
  const rows = await store.select<{ trace_id: string }>(RECENT_TRACES)
  return store.records.readTraces(rows.map((row) => row.trace_id))
}

function whyNotWritable(directory: string): string | undefined {
  let nearest = resolve(directory)
  while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest)
  const fix = 'Name another directory with --data DIR.'
  if (!statSync(nearest).isDirectory()) return `${nearest} is not a directory. ${fix}`
  try {
    accessSync(nearest, constants.W_OK)
    return undefined
  } catch {
    return `This user cannot write to ${nearest}. ${fix}`
  }
}
