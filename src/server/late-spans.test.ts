import { expect, test } from 'vitest'
import { LateSpans } from './late-spans.ts'

function after(runs, readBackEvery) {
  const late = new LateSpans()
  for (let run = 1; run <= runs; run++) {
    late.noteLeft()
    if (run % readBackEvery === 0) late.noteReadBack(0)
  }
  return late
}

test('late spans are rare while at most one run in five is read back', () => {
  expect(after(100, 5).areRare(0)).toBe(true)
  expect(after(100, 4).areRare(0)).toBe(false)
})

test('they count as rare again after a minute', () => {
  expect(after(100, 1).areRare(59_999)).toBe(false)
  expect(after(100, 1).areRare(60_000)).toBe(true)
})

test('a long calm does not hide a change', () => {
  const late = after(1_000_000, Number.POSITIVE_INFINITY)
  for (let run = 0; run < 300; run++) late.noteReadBack(0)
  expect(late.areRare(0)).toBe(false)
})
