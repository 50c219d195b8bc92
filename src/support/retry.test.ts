import { expect, test, vi } from 'vitest'
import { retry } from './retry.ts'

test('tries again after any error, and tells of each', async () => {
  const errors = [new TypeError('odd'), 'not an error']
  const attempt = vi.fn().mockRejectedValueOnce(errors[0]).mockRejectedValueOnce(errors[1]).mockResolvedValue(7)
  const onFailure = vi.fn()
  expect(await retry(attempt, { signal: new AbortController().signal, onFailure })).toBe(7)
  expect(onFailure.mock.calls.flat()).toEqual(errors)
})

test('stopping ends a long wait', async () => {
  const stopping = new AbortController()
  const attempt = vi.fn().mockRejectedValue(new Error('busy'))
  const onFailure = () => {
    setImmediate(() => stopping.abort())
    return 3_600_000
  }
  await expect(retry(attempt, { signal: stopping.signal, onFailure })).rejects.toThrow(/abort/)
  expect(attempt).toHaveBeenCalledOnce()
})
