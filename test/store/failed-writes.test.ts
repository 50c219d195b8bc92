import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { openStore } from '../../src/store/index.ts'
import { RetryableError } from '../../src/support/errors.ts'
import { loopingRun } from '../support/runs.ts'
import { eventually, temporaryFolder } from '../support/serve.ts'

const limitFilesTo = (bytes) => void execFileSync('prlimit', [`--pid=${process.pid}`, `--fsize=${bytes}:`])

test.runIf(process.platform === 'linux')(
  'an insert that the disk cut short is refused, and a merge that it cut short loses nothing',
  async () => {
    const store = await openStore({ role: 'owner', data: join(temporaryFolder(), 'data') })
    onTestFinished(() => store.close())
    const write = (seed) => store.records.write({ spans: loopingRun(3, { seed }).spans, logs: [] })
    await write('first')
    await write('second')

    limitFilesTo(100)
    try {
      await Promise.all([
        store.database.engine.command('OPTIMIZE TABLE spanwatch.sw_spans FINAL').catch(() => {}),
        expect(store.checkpoints.set('cut short', 1)).rejects.toThrow(RetryableError),
      ])
    } finally {
      limitFilesTo('unlimited')
    }

    await eventually(() => write('third'))
    expect(await store.select('SELECT count() AS spans FROM otel_traces')).toEqual([{ spans: 18 }])
    expect(await store.checkpoints.getText('cut short')).toBeUndefined()
  },
)

test.runIf(process.platform === 'linux')('a merge that fails while the process is frozen loses nothing', async () => {
  const store = await openStore({ role: 'owner', data: join(temporaryFolder(), 'data') })
  onTestFinished(() => store.close())
  const write = (seed) => store.records.write({ spans: loopingRun(3, { seed }).spans, logs: [] })
  await write('first')
  await write('second')
  // Long enough for a sweep to have seen the new tables.
  await setTimeout(1500)

  limitFilesTo(100)
  try {
    await store.database.engine.command('OPTIMIZE TABLE spanwatch.sw_spans FINAL').catch(() => {})
    // Past the time for which ClickHouse by itself would keep the merge's inputs.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 7000)
  } finally {
    limitFilesTo('unlimited')
  }

  await eventually(() => write('third'))
  expect(await store.select('SELECT count() AS spans FROM otel_traces')).toEqual([{ spans: 18 }])
})
