import fc from 'fast-check'
import { expect, test } from 'vitest'
import { countPunctuation, UNCLOSED, ValueScanner } from './scan.ts'

const awkward = fc.jsonValue({ stringUnit: fc.constantFrom('\\', '"', '[', '}', ',', 'é') })

test('a value ends at the same place, whatever pieces it comes in', () => {
  fc.assert(
    fc.property(awkward, fc.integer({ min: 1, max: 40 }), (value, size) => {
      const json = JSON.stringify(value)
      const text = `${json},"next"]`
      const scanner = new ValueScanner()
      let [start, end] = [-size, UNCLOSED]
      while (end === UNCLOSED && start < text.length) {
        start += size
        end = scanner.scan(text.slice(start, start + size))
      }
      expect(start + end).toBe(json.length)
    }),
    { seed: 1, numRuns: 1000 },
  )
})

test('punctuation in strings is not counted', () => {
  expect(countPunctuation('{"a,[":[1,"\\",{"],"open,,')).toBe(4)
})
