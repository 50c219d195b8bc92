import { expect, test } from 'vitest'
import { ModelLag } from './model-lag.ts'

test('lagging runs stay through a burst that fits in memory', () => {
  const lag = new ModelLag()
  lag.noteBacklog(2000)
  expect(lag.mayLeave(false)).toBe(false)
})

test('once they have filled memory they leave early, until the backlog is small', () => {
  const lag = new ModelLag()
  expect(lag.mayLeave(true)).toBe(true)
  lag.noteBacklog(200)
  expect(lag.mayLeave(false)).toBe(true)
  lag.noteBacklog(48)
  expect(lag.mayLeave(false)).toBe(false)
})
