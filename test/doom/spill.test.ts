import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { Trajectory } from '../../src/models/trajectory/trajectory.ts'
import { audit } from '../../src/offline/audit/index.ts'
import { withSpill } from '../../src/server/spill.ts'
import { openStore, type Store } from '../../src/store/index.ts'
import { frames, searches } from '../../src/store/schema/searches.ts'
import { Background } from '../../src/support/background.ts'
import { silentLogger } from '../../src/support/log.ts'
import { bruteForce, matchesOf, modelsOver, seededRandom, unit, walk, walks } from '../support/walks.ts'

const data = mkdtempSync(join(tmpdir(), 'spanwatch-spill-'))
let store: Store
let traces = 0

beforeAll(async () => {
  store = await openStore({ role: 'owner', data })
})
afterAll(async () => {
  await store.close()
  rmSync(data, { recursive: true })
})

async function search(vectors, { epsilon = 0.25, perSpan = 20, memory_mb = 0, max_error = 0, traceId = '' } = {}) {
  const id = traceId || String(++traces).padStart(32, '0')
  const models = withSpill(
    modelsOver(vectors),
    store.trajectories,
    { memory_mb, max_error },
    new Background(silentLogger),
  )
  const matches = await matchesOf(new Trajectory(models, id, epsilon), vectors.length, perSpan)
  return { traceId: id, matches, models }
}

/** Traces with no summary pass no filter, so this audits them all and picks. */
async function faultsOf({ traceId, models }) {
  const faults = []
  for await (const line of audit(store, models))
    if (line.type !== 'summary' && line.trace_id === traceId) faults.push(line)
  return faults
}

function change(table, traceId: string, what: string, where = 'true'): Promise<void> {
  return store.database.engine.command(
    `ALTER TABLE ${store.database.nameOf(table)} ${what} WHERE trace_id = '${traceId}' AND ${where} SETTINGS mutations_sync = 2`,
  )
}

describe('audit', () => {
  test.each([0, 0.3])('fails once a stored match is removed, with a codec error of %d', async (max_error) => {
    const run = await search(walk(7, 60, 50), { max_error })
    expect(await faultsOf(run)).toEqual([])
    await change(searches, run.traceId, 'UPDATE revisit_steps = arrayPopBack(revisit_steps)', 'first_step = 40')
    const step = run.matches.findLastIndex(Boolean)
    const distance = expect.closeTo(run.matches[step].distance, 4)
    expect(await faultsOf(run)).toMatchObject([{ type: 'miss', span_id: 'span-40', step, distance }])
  })

  test.each([
    ['digest', searches, "UPDATE texts = arrayMap(text -> concat(text, '0'), texts)", 'first_step = 0'],
    ['steps before', searches, 'DELETE', 'first_step = 20'],
    ['no record', searches, 'DELETE', 'first_step = 40'],
    ['vectors', frames, 'DELETE', 'has(steps, 3)'],
  ])('lists a gap: %s', async (reason, table, what, where) => {
    const run = await search(walk(8, 60, 16))
    await change(table, run.traceId, what, where)
    expect(await faultsOf(run)).toContainEqual(expect.objectContaining({ reason: expect.stringContaining(reason) }))
  })

  test('cannot vouch for compressed vectors without their model', async () => {
    const run = await search(walk(9, 60, 16), { max_error: 0.3 })
    const models = { ...run.models, embeddingModel: 'another' }
    expect(await faultsOf({ ...run, models })).toMatchObject([
      { type: 'gap', reason: expect.stringContaining('listed') },
    ])
  })

  test('a replay writes nothing twice, and one after a late span leaves both branches sound', async () => {
    const vectors = walk(10, 60, 16)
    const run = await search(vectors)
    const write = vi.spyOn(store.trajectories, 'write')
    expect((await search(vectors, { traceId: run.traceId })).matches).toEqual(run.matches)
    expect(write).not.toHaveBeenCalled()
    write.mockRestore()

    const forked = new Trajectory(run.models, run.traceId, 0.25)
    await matchesOf(forked, 20, 20)
    await forked.add('late', ['50', '51', '52'])
    await forked.add('span-20', ['20', '21', '22', '23'])
    expect((await store.trajectories.searchIdsOf(run.traceId)).size).toBe(5)
    expect(await faultsOf(run)).toEqual([])
  })
})

test.each([
  ['spilled', fc.constant(0)],
  ['compressed', fc.constantFrom(0.005, 0.1, 0.4, 1)],
])('%s search equals brute force', async (_name, maxErrors) => {
  const memories = fc.constantFrom(0, 0.01)
  const holds = fc.asyncProperty(walks(70), maxErrors, memories, async (shape, max_error, memory_mb) => {
    const vectors = walk(shape.seed, shape.steps + 30, shape.dimensions)
    const { matches } = await search(vectors, { ...shape, perSpan: 12 + (shape.perSpan % 18), max_error, memory_mb })
    expect(matches).toEqual(bruteForce(vectors, shape.epsilon))
  })
  await fc.assert(holds, { seed: 1, numRuns: 8 })
})

test('finds a revisit 10,000 steps apart, under a memory cap that the run does not fit in', async () => {
  const random = seededRandom(5)
  const vectors = Array.from({ length: 10_000 }, () => unit(Array.from({ length: 32 }, () => random() - 0.5)))
  vectors.push(unit(Array.from(vectors[0], (value) => value + 0.01)))
  const { matches, models } = await search(vectors, { epsilon: 0.05, perSpan: 128, memory_mb: 2.3 })
  const inMemory = [...models.spill.blocks.values()].flatMap(({ steps }) => steps)
  expect(inMemory).not.toContain(0)
  expect(matches.flatMap((match, step) => (match ? [[step, match.step]] : []))).toEqual([[10_000, 0]])
})
