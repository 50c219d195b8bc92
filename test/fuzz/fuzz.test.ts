import { expect, it } from 'vitest'
import { fuzz } from './fuzz.ts'

it('survives generated and mutated inputs', async () => {
  const { refused, mapped } = await fuzz(0, 4000)
  // Both outcomes must stay common, or the inputs no longer test much.
  expect(refused).toBeGreaterThan(400)
  expect(mapped).toBeGreaterThan(2000)
})
