import { expect, test } from 'vitest'
import { optionsSchema } from './options.ts'
import { stalled } from './stalled.ts'

test.each([
  ['runs normally end', { ended: 3, abandoned: 1 }, true],
  ['too few runs have ended to know the service', { ended: 2, abandoned: 0 }, false],
  ['runs often send no root', { ended: 30, abandoned: 20 }, false],
])('silence counts or not where %s', (_, endings, counts) => {
  expect(stalled.appliesTo(endings, optionsSchema.parse({}))).toBe(counts)
})

test('a run is stalled after ten minutes', () => {
  expect(stalled.afterMs(optionsSchema.parse({}))).toBe(600_000)
})
