import { expect, test } from 'vitest'
import { optionsSchema } from './options.ts'
import { checkStalled } from './stalled.ts'

const MINUTE = 60_000
const run = { last: { name: 'execute_tool fetch' }, spans: 4, heardAtMs: 0 }

test.each([
  ['silent for ten minutes', 10, { ended: 3, abandoned: 1 }, 'stalled'],
  ['silent for less', 9.9, { ended: 50, abandoned: 0 }, undefined],
  ['too few runs to know the service', 60, { ended: 2, abandoned: 0 }, undefined],
  ['a service whose runs often send no root', 60, { ended: 30, abandoned: 20 }, undefined],
])('%s', (_, minutes, endings, kind) => {
  expect(checkStalled(run, endings, optionsSchema.parse({}), minutes * MINUTE)?.kind).toBe(kind)
})
