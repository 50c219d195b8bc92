import { expect, it } from 'vitest'
import { fuzz } from './fuzz.ts'
import { fuzzServe } from './serve.ts'

it('survives generated and mutated inputs', async () => {
  const { refused, mapped } = await fuzz(0, 4000)
  // Both outcomes must stay common, or the inputs no longer test much.
  expect(refused).toBeGreaterThan(400)
  expect(mapped).toBeGreaterThan(2000)
})

it('serve still finds and forwards a loop after each batch of them', async () => {
  const statuses = await fuzzServe(0, 600)
  expect(statuses[200]).toBeGreaterThan(200)
  expect(statuses[400]).toBeGreaterThan(60)
})
