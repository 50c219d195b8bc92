import fc from 'fast-check'
import { expect, test } from 'vitest'
import { splitParagraphs, splitSentences } from './sentences.ts'

test.each([
  [['It costs $3.50.', 'Is that fine?', '"Yes!"', 'Good.']],
  [['Dr. J. K. Rao of Acme Inc. left the U.S. on Jan. 5, e.g. by air.', 'She is back.']],
  [['He lives in the U.S.', 'The rest do not.']],
  [['See example.com/a.b?c=1 now.', 'then wait...', 'and retry.']],
  [['I said no.', 'Nobody heard.']],
])('splits %j', (sentences) => {
  expect(splitSentences(sentences.join(' ')).map(({ text }) => text)).toEqual(sentences)
})

test('splits at CJK stops, which have no space after them', () => {
  expect(splitSentences('今日は晴れ。「明日は？」雨です').map(({ text }) => text)).toEqual([
    '今日は晴れ。',
    '「明日は？」',
    '雨です',
  ])
})

test('knows headings, lists, tables and code', () => {
  const text = '# Plan\n1. Mix. Bake.\n- Serve\n| a | 1. B |\n```js\na. B\n\nc()\n```\nDone'
  expect(splitSentences(text).map(({ kind, text }) => [kind, text])).toEqual([
    ['heading', 'Plan'],
    ['list', 'Mix.'],
    ['list', 'Bake.'],
    ['list', 'Serve'],
    ['table', '| a | 1. B |'],
    ['code', '```js\na. B\n\nc()\n```'],
    ['prose', 'Done'],
  ])
})

test('joins a wrapped line, but not across a blank one', () => {
  const line = 'This line is long enough for an editor to have wrapped it at'
  expect(splitSentences(`${line}\nthe margin.`)).toHaveLength(1)
  expect(splitSentences(`${line}\n\nthe margin.`)).toHaveLength(2)
})

test('paragraphs end at a blank line or at the length given', () => {
  const paragraphs = splitParagraphs('One. Two.\n\nThree. Four. Five. Six.', 14)
  expect(paragraphs.map(({ text }) => text)).toEqual(['One. Two.', 'Three. Four.', 'Five. Six.'])
})

test('segments are in order, match their offsets, keep to the length and lose no letter', () => {
  const piece = fc.constantFrom('word', 'Dr', ' ', '.', '\n', '- ', '|', '```', '。', '😀', '"')
  const texts = fc.array(piece, { maxLength: 80 }).map((pieces) => pieces.join(''))
  const letters = (text: string) => text.replace(/\P{L}/gu, '')
  const holds = fc.property(texts, fc.constantFrom(splitSentences, splitParagraphs), (text, split) => {
    const segments = split(text, 20)
    for (const [index, segment] of segments.entries()) {
      expect(segment.text).toBe(text.slice(segment.start, segment.end))
      expect(segment.text.isWellFormed()).toBe(true)
      expect(segment.start).toBeGreaterThanOrEqual(segments[index - 1]?.end ?? 0)
      if (segment.kind !== 'code') expect(segment.text.length).toBeLessThanOrEqual(20)
    }
    expect(letters(segments.map((segment) => segment.text).join(''))).toBe(letters(text))
  })
  fc.assert(holds, { seed: 1, numRuns: 300 })
})
