import { expect, test } from 'vitest'
import { noModels, setupFor } from '../../test/support/analyze.ts'
import { healthyRun, loopingRun } from '../../test/support/runs.ts'
import { Script } from '../../test/support/script.ts'
import { Repeats } from './repeats.ts'

const { mapper } = setupFor({ models: noModels })
const repeats = new Repeats()
const repeatsIn = (script) => script.spans.map((span) => repeats.add(script, mapper(span, [])))

test('a call that is made again is a repeat, in the reply that asks for it and in its own span', () => {
  expect(repeatsIn(loopingRun(2))).toEqual([false, false, true, true])
})

test('so is an answer that is given again', () => {
  expect(repeatsIn(new Script().user('Well?').say('Soon.').say('Later.').say('Soon.'))).toEqual([false, false, true])
})

test("new calls are none, nor are another run's", () => {
  for (const run of [healthyRun(), healthyRun()]) expect(repeatsIn(run)).not.toContain(true)
})
