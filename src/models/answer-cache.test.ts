import { expect, test, vi } from 'vitest'
import { AnswerCache } from './answer-cache.ts'

function lengths(maxBytes = 1_000_000) {
  const compute = vi.fn(async (texts: readonly string[]) => texts.map((text) => text.length))
  const cache = new AnswerCache({ textOf: (text: string) => text, compute, bytesOf: () => 1000, maxBytes })
  return { cache, compute, asked: () => compute.mock.calls.flatMap(([texts]) => texts) }
}

test('asks once for each distinct input, also while the answer is on its way', async () => {
  const { cache, asked } = lengths()
  const long = 'c'.repeat(5000)
  expect(await Promise.all([cache.answer(['a', long, 'bb', 'a']), cache.answer(['bb'])])).toEqual([
    [1, 5000, 2, 1],
    [2],
  ])
  await cache.answer(['a'])
  expect(asked()).toEqual(['a', long, 'bb'])
})

test('keeps within its bytes', async () => {
  const { cache, asked } = lengths(3000)
  for (const text of ['a', 'b', 'c', 'a']) await cache.answer([text])
  expect(asked()).toEqual(['a', 'b', 'c', 'a'])
})

test('does not remember a failure', async () => {
  const { cache, compute } = lengths()
  compute.mockRejectedValueOnce(new Error('down'))
  await expect(cache.answer(['a', 'b'])).rejects.toThrow('down')
  expect(await cache.answer(['a', 'b'])).toEqual([1, 1])
})
