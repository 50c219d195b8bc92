import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseExactJson } from './parse.ts'

const ID = '1234567890123456789'

test.each([
  [` ${ID}\n`, ID],
  [`[${ID},-${ID}, [ ${ID}.0 ]]`, [ID, `-${ID}`, [ID]]],
  [`{"番号":${ID},"":${ID},"a-" : ${ID}}`, { 番号: ID, '': ID, 'a-': ID }],
  ['[9007199254740991,9007199254740993]', [9007199254740991, '9007199254740993']],
  ['[NaN,Infinity,-Infinity]', ['NaN', 'Infinity', '-Infinity']],
  [`["a\\":${ID}, NaN]",${ID}]`, [`a":${ID}, NaN]`, ID]],
  [`[0.${ID},${ID}e3,${ID}.5]`, [Number(`0.${ID}`), Number(`${ID}e3`), Number(`${ID}.5`)]],
])('reads %s', (text, value) => {
  expect(parseExactJson(text)).toEqual(value)
})

test.each([`[${ID},]`, `[0${ID}]`, `[${ID} /* id */]`, `[- ${ID}]`, `[${ID},"open`])('refuses %s', (text) => {
  expect(() => parseExactJson(text)).toThrow(SyntaxError)
})

test('a long integer changes nothing around it', () => {
  const others = fc.jsonValue({ stringUnit: 'binary' }).map((value) => JSON.stringify(value))
  const asNumbers = (value) => JSON.stringify(value).replace(/"(-?\d{16,})"/g, '$1')
  fc.assert(
    fc.property(others, fc.bigInt(2n ** 53n, 2n ** 80n), (json, id) => {
      const value = parseExactJson(`[${json},${id},${json}]`)
      expect(value[1]).toBe(String(id))
      expect(asNumbers(value)).toBe(`[${json},${id},${json}]`)
    }),
    { seed: 1, numRuns: 300 },
  )
})

test('is exact beside a very long string and at any depth', () => {
  expect(parseExactJson(`["${'x'.repeat(12e6)}",${ID}]`)[1]).toBe(ID)
  let value = parseExactJson('['.repeat(20_000) + ID + ']'.repeat(20_000))
  while (Array.isArray(value)) value = value[0]
  expect(value).toBe(ID)
})
