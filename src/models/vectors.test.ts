import { expect, test } from 'vitest'
import { cosine, nearest } from './vectors.ts'

const east = Float32Array.of(1, 0)
const north = Float32Array.of(0, 1)
const between = Float32Array.of(0.6, 0.8)

test('gives the cosine of unit vectors', () => {
  expect(cosine(east, north)).toBe(0)
  expect(cosine(east, between)).toBeCloseTo(0.6)
})

test('refuses vectors of different models', () => {
  expect(() => cosine(east, Float32Array.of(1, 0, 0))).toThrow('2 and 3 dimensions')
})

test('finds the nearest candidate, if there is one', () => {
  expect(nearest(north, [east, between, between])).toEqual({ index: 1, similarity: expect.closeTo(0.8) })
  expect(nearest(north, [])).toBeUndefined()
})
