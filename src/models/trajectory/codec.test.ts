import fc from 'fast-check'
import { expect, test } from 'vitest'
import { unit, walk, walks } from '../../../test/support/walks.ts'
import { compressionRatio, decode, encode, SMALLEST_MAX_ERROR } from './codec.ts'

const errorsOf = (vectors: Float32Array[], maxError: number): number[] =>
  decode(encode(vectors, maxError)).map((decoded, step) =>
    Math.hypot(...Array.from(decoded, (value, index) => value - vectors[step][index])),
  )

test('keeps its bound', () => {
  const maxErrors = fc.double({ min: SMALLEST_MAX_ERROR, max: 1, noNaN: true })
  const holds = fc.property(walks(60), maxErrors, ({ seed, steps, dimensions }, maxError) => {
    const errors = errorsOf(walk(seed, steps, dimensions), maxError)
    expect(errors).toHaveLength(steps)
    expect(Math.max(...errors)).toBeLessThanOrEqual(maxError)
  })
  fc.assert(holds, { seed: 1, numRuns: 100 })
})

test('keeps it where every coordinate rounds as badly as it can, and where one is all there is', () => {
  const flat = unit(new Array(100).fill(1))
  expect(errorsOf([flat], 2 / 3)[0]).toBeGreaterThan(0.3)
  for (const maxError of [2 / 3, 0.334, 0.2002]) expect(errorsOf([flat], maxError)[0]).toBeLessThanOrEqual(maxError)
  const spike = unit([1, ...new Array(4095).fill(0)])
  expect(errorsOf([spike], SMALLEST_MAX_ERROR)[0]).toBeLessThanOrEqual(SMALLEST_MAX_ERROR)
})

test('loses nothing where no error is allowed', () => {
  const vectors = walk(1, 40, 16)
  expect(decode(encode(vectors, 0))).toEqual(vectors)
})

test('stores a cycle once', () => {
  const round = walk(4, 3, 384)
  const frames = encode([...round, ...round, ...round, ...round], 0.05)
  expect(frames.flatMap(({ members }) => members)).toHaveLength(12)
  expect(frames.length).toBeLessThanOrEqual(3)
  expect(compressionRatio(frames)).toBeGreaterThan(3.5 * compressionRatio(encode(round, 0.05)))
})
