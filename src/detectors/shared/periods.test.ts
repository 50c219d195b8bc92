import fc from 'fast-check'
import { expect, it } from 'vitest'
import { cycleOf, Periods } from './periods.ts'

function lastPeriodsOf(items) {
  const periods = new Periods()
  return items.map((item) => periods.push(item)).at(-1)
}

it('finds every period that a plain comparison finds', () => {
  const agrees = fc.property(fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 16 }), (items) => {
    const expected = []
    for (let period = 1; period < items.length; period++) {
      let length = period
      while (length < items.length && items.at(period - length - 1) === items.at(-length - 1)) length++
      if (length > period) expected.push({ period, length })
    }
    expect(lastPeriodsOf(items)).toEqual(expected)
  })
  fc.assert(agrees, { seed: 1 })
})

it.each([
  ['aaaa', 1],
  ['xabab', 2],
  ['baabaa', 3],
  ['abcab', undefined],
])('gives %s the period %s', (text, period) => {
  expect(cycleOf(lastPeriodsOf([...text]), 2)?.period).toBe(period)
})

it('takes no two unknowns for equal', () => {
  expect(lastPeriodsOf([undefined, undefined, undefined])).toEqual([])
})
