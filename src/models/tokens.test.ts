import fc from 'fast-check'
import { expect, test } from 'vitest'
import type { Message, ModelOperation } from '../dialects/operation.ts'
import { createCatalog } from './catalog.ts'
import { addSpend, spendOf } from './spend.ts'
import { splitText } from './split-text.ts'
import { hasOwnTokenizer } from './tokens.ts'

const message = (text: string): Message => ({ role: 'user', parts: [{ type: 'text', text }], hash: text })
const call: ModelOperation = {
  kind: 'model',
  traceId: 't',
  spanId: 's',
  parentSpanId: '',
  name: 'chat',
  service: 'test',
  startNs: 0n,
  endNs: 0n,
  model: 'gpt-4o',
}
const catalog = createCatalog()

test("counts with the model's own vocabulary", () => {
  expect([
    catalog.tokens.inText('お誕生日おめでとう', 'gpt-4'),
    catalog.tokens.inText('お誕生日おめでとう', 'gpt-4o'),
  ]).toEqual([9, 8])
  expect(['gpt-4.1', 'openai/o3-mini', 'claude-opus-4-1'].map(hasOwnTokenizer)).toEqual([true, true, false])
})

test('special-token text, long runs and long prose are counted', () => {
  expect(catalog.tokens.inText('<|endoftext|>')).toBeGreaterThan(1)
  expect(catalog.tokens.inText('a'.repeat(80_000))).toBe(10_000)
  expect(catalog.tokens.inText(' one two three'.repeat(1000))).toBe(3000)
})

test('splitting keeps every character whole, and the cheap bound holds', () => {
  const property = fc.property(fc.string({ unit: 'binary', maxLength: 60 }), (text) => {
    const pieces = [...splitText(text, 7)]
    expect(pieces.join('')).toBe(text)
    expect(pieces.every((piece) => piece.length <= 7 && piece.isWellFormed())).toBe(true)
    expect(catalog.tokens.inMessages([message(text)])).toBeLessThanOrEqual(
      catalog.tokens.mostInMessages([message(text)]),
    )
  })
  fc.assert(property, { seed: 1 })
})

test('a spend is reported, or else counted and marked, or else unknown', () => {
  const texts = { input: [message('Hello there')], output: [message('Hi')] }
  const reported = spendOf({ ...call, ...texts, usage: { inputTokens: 1000, outputTokens: 100 } }, catalog)
  const counted = spendOf({ ...call, ...texts }, catalog)
  expect(reported).toEqual({ tokens: 1100, usd: 0.0035, estimated: false })
  expect(counted).toEqual({ tokens: 10, usd: 0.0000325, estimated: true })
  expect(addSpend(reported, counted)).toMatchObject({ tokens: 1110, estimated: true })
  expect(spendOf(call, catalog)).toEqual({ estimated: false })
  expect(spendOf({ ...call, ...texts, error: { type: 'RateLimitError' } }, catalog)).toEqual({ estimated: false })
})

test.each([
  ['prose', 'The parcel left our warehouse on Tuesday, and should reach you by Friday. '],
  ['Finnish', 'Kiitos viestistäsi, lähetämme tilaamasi tuotteet mahdollisimman pian. '],
  ['Amharic', 'ትዕዛዝዎ ነገ ይደርሳል። '],
  ['code', 'for (const [i, row] of rows.entries()) {\n\t\tsum += row[i] ** 2;\n}\n'],
  ['records', '{"id":48213,"sku":"KX-220b","price":19.95,"tags":["a","b"]},'],
  ['hex', '9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08'],
  ['base64', 'n4bQgYhMfWWaL+qgxVrQFaO/TxsrC4Is0V1sFbDwCgg='],
  ['single digits', '1 0 0 1 7 3 '],
])('the ceiling holds for %s', (_, sample) => {
  const text = sample.repeat(50)
  for (const model of ['gpt-4', 'gpt-4o'])
    expect(catalog.tokens.mostInText(text)).toBeGreaterThanOrEqual(catalog.tokens.inText(text, model))
})

test('the ceiling on prose is under half of its bytes', () => {
  const text = 'The parcel left our warehouse on Tuesday, and should reach you by Friday.'
  expect(catalog.tokens.mostInText(text)).toBeLessThan(text.length / 2)
})
