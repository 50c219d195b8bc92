import fc from 'fast-check'
import { expect, test } from 'vitest'
import { bruteForce, matchesOf, modelsOver, walk, walks } from '../../../test/support/walks.ts'
import { Trajectory } from './trajectory.ts'

test('pruned search in memory equals brute force', async () => {
  let found = 0
  const holds = fc.asyncProperty(walks(300), async ({ seed, steps, dimensions, epsilon, perSpan }) => {
    const vectors = walk(seed, steps, dimensions)
    const matches = await matchesOf(new Trajectory(modelsOver(vectors), 'trace', epsilon), steps, perSpan)
    expect(matches).toEqual(bruteForce(vectors, epsilon))
    found += matches.filter(Boolean).length
  })
  await fc.assert(holds, { seed: 1, numRuns: 40 })
  expect(found).toBeGreaterThan(500)
})

test('a step at exactly ε matches, and one a hair beyond does not', async () => {
  const vectors = walk(2, 2, 384)
  const distance = bruteForce(vectors, 2)[1]?.distance ?? 0
  const second = async (epsilon: number) =>
    (await matchesOf(new Trajectory(modelsOver(vectors), 't', epsilon), 2, 1))[1]
  expect(await second(distance)).toEqual({ step: 0, distance })
  expect(await second(distance - 1e-12)).toBeUndefined()
})

test('a text that comes again matches its first step', async () => {
  const trajectory = new Trajectory(modelsOver(walk(3, 2, 50)), 'trace', 1e-9)
  const steps = [...(await trajectory.add('a', ['0', '0', '1'])), ...(await trajectory.add('b', ['0']))]
  expect(steps.map(({ match }) => match?.step)).toEqual([undefined, 0, undefined, 0])
})
