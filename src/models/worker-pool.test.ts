import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import type { EmbeddingSpec } from './worker/embed.ts'
import { WorkerPool } from './worker-pool.ts'

const scratch = mkdtempSync(join(tmpdir(), 'spanwatch-pool-'))
const script = join(scratch, 'worker.mjs')
writeFileSync(
  script,
  `import { existsSync, writeFileSync } from 'node:fs'
  import { parentPort, threadId } from 'node:worker_threads'
  const marker = new URL('crashed', import.meta.url)
  parentPort.on('message', ({ inputs: [order] }) => {
    if (order === 'always crash') throw new Error('boom')
    if (order === 'crash once' && !existsSync(marker)) {
      writeFileSync(marker, '')
      process.exit(1)
    }
    parentPort.postMessage({ outputs: [threadId] })
  })`,
)
const run = (pool: WorkerPool, order: string) => pool.run({ task: 'embed', spec: {} as EmbeddingSpec, inputs: [order] })

afterAll(() => rmSync(scratch, { recursive: true }))

test('uses as many threads as it may, and no more', async () => {
  const pool = new WorkerPool(script, 2)
  const threads = await Promise.all(Array.from({ length: 8 }, () => run(pool, 'work')))
  expect(new Set(threads.flat()).size).toBe(2)
  await pool.close()
  await expect(run(pool, 'work')).rejects.toThrow('closed')
})

test('a crashed worker is replaced, and a job that always crashes fails alone', async () => {
  const pool = new WorkerPool(script, 1)
  const results = await Promise.allSettled(['crash once', 'always crash', 'work'].map((order) => run(pool, order)))
  expect(results).toMatchObject([{ status: 'fulfilled' }, { reason: { message: 'boom' } }, { status: 'fulfilled' }])
  await pool.close()
})
