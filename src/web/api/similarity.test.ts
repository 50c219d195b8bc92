import { expect, test } from 'vitest'
import { stepText } from '../../annotations/step-text.ts'
import { digest } from '../../support/hash.ts'
import { similarityOf } from './similarity.ts'

const step = (result) => ({ calls: [{ name: 'read', result }] })
const noVectors = async () => new Map()

test('without embeddings only equal steps are alike, and unknown content is not equal', async () => {
  const long = 'same start '.repeat(100)
  const { method, cells } = await similarityOf([`${long}a`, `${long}b`, `${long}a`, undefined].map(step), {}, noVectors)
  expect(method).toBe('equality')
  expect(cells).toEqual([
    [100, 0, 100, null],
    [0, 100, 0, null],
    [100, 0, 100, null],
    [null, null, null, null],
  ])
})

test('stored embeddings are used where there are any', async () => {
  const steps = ['a', 'b', 'c'].map(step)
  const vectors = [Float32Array.of(1, 0), Float32Array.of(0.8, 0.6)]
  const stored = new Map(vectors.map((vector, at) => [digest(stepText(steps[at])), vector]))
  const { method, cells } = await similarityOf(steps, {}, async () => stored)
  expect([method, cells[0]]).toEqual(['mixed', [100, 80, 0]])
})

test('a cycle in a long run survives downsampling, whatever its period', async () => {
  const steps = Array.from({ length: 10_000 }, (_, at) => step(at < 5000 ? `new ${at}` : `old ${at % 11}`))
  const { cells, steps_per_cell } = await similarityOf(steps, {}, noVectors)
  const firstInLoop = Math.ceil(5000 / steps_per_cell)
  expect(cells.length).toBeLessThanOrEqual(160)
  expect(new Set(cells.slice(0, firstInLoop - 1).flat())).toEqual(new Set([0]))
  expect(new Set(cells.slice(firstInLoop).flatMap((row) => row.slice(firstInLoop)))).toEqual(new Set([100]))
})
