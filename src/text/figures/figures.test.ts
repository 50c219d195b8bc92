import { expect, test } from 'vitest'
import { readFigures, sizeOf } from './figures.ts'

test.each([
  ['$3.8M', 3_800_000, 'money'],
  ['£59.1m', 59_100_000, 'money'],
  ['12 m', 12, 'length'],
  ['(1,204) thousand', 1_204_000, undefined],
  ['6.8 per cent', 6.8, 'percent'],
  ['1.234.567,5 €', 1_234_567.5, 'money'],
  ['3\u202f800\u202f000', 3_800_000, undefined],
  ['12,50,000', 1_250_000, undefined],
  ['forty-two hours', 42, 'duration'],
  ['共1億2000万円', 120_000_000, 'money'],
  ['约3.5万人', 35_000, undefined],
  ['三十五天', 35, 'duration'],
  ['١٢٥', 125, undefined],
  ['３０％', 30, 'percent'],
  ['14 Tagen', 14, 'duration'],
  ['5 to 7 million', 5_000_000, undefined],
])('reads %s', (text, size, dimension) => {
  const figure = readFigures(text).figures.find(({ role }) => role !== 'label')
  expect([sizeOf(figure), figure.unit?.dimension]).toEqual([size, dimension])
})

test.each(['Q4', 'COVID-19', '#1234', 'v1.2.3', 'the 21st', 'call 555-0142', 'passages 11 and 12'])(
  '%s holds no quantity',
  (text) => {
    expect(new Set(readFigures(text).figures.map(({ role }) => role))).toEqual(new Set(['label']))
  },
)

test.each([
  ['June 2nd, 2023', ['2023-6-2']],
  ['the 2nd of Jun. 2023', ['2023-6-2']],
  ['2023年6月2日', ['2023-6-2']],
  ['6/2/23', ['2023-6-2', '2023-2-6']],
  ['25.06.2023', ['2023-6-25']],
  ['20 de marzo de 2025', ['2025-3-20']],
  ['am 3. März', ['-3-3']],
  ['May 3-5', ['-5-3', '-5-5']],
  ['March 2024', ['2024-3-']],
  ['2023-06-02T17:30:00Z', ['2023-6-2', '17:30']],
  ['12:15 a.m.', ['0:15']],
])('reads the moment %s', (text, readings) => {
  const { moments, figures } = readFigures(text)
  expect(moments.flatMap((moment) => moment.readings)).toEqual(readings)
  expect(figures).toEqual([])
})
