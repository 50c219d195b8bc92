import fc from 'fast-check'
import { expect, test } from 'vitest'
import { countAsciiWords, countWords } from './language.ts'
import { termsOf } from './terms.ts'
import { AsciiWordCache, AsciiWordSet, forEachAsciiWord } from './word-scan.ts'

const WORDS = ['the', 'The', 'THE', 'und', 'La', 'la', 'refunded', 'Refunds', 'a', 's', 'x'.repeat(39)]
const SIGNS = [' ', ' ', ' ', '\n', "'", '"', '(', ')', '*', '.', ',', '@', '[', '`', '{', '_', '/', '7']
const anyAscii = fc.string({ unit: 'binary-ascii', maxLength: 3 })
const text = fc
  .array(fc.oneof(fc.constantFrom(...WORDS), fc.constantFrom(...SIGNS), fc.constant(' '), anyAscii), { size: 'medium' })
  .map((pieces) => pieces.join(''))
const holds = (check) => fc.assert(fc.property(text, check), { seed: 1, numRuns: 2000 })

test('words are counted as in any other text', () => {
  holds((text) => void expect(countAsciiWords(text)).toEqual(countWords(text)))
})

test('terms are the same as in any other text', () => {
  holds((text) => void expect(termsOf(text)).toEqual(termsOf(`${text} →`)))
})

test('a set finds whole words in either case', () => {
  const set = new AsciiWordSet(['the', 'la'])
  holds((text) => {
    const starts = [...text.matchAll(/(?<![a-z])(?:the|la)(?![a-z])/gi)].map(({ index }) => index)
    expect(set.startsIn(text)).toEqual(starts)
  })
})

test('words that meet in one slot keep their own answers', () => {
  const cache = new AsciiWordCache((word) => word.toUpperCase())
  const words = Array.from({ length: 70_000 }, (_, n) => n.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]))
  const text = [...words, ...words].join(' ')
  const answers = []
  forEachAsciiWord(text, (start, end, hash) => answers.push(cache.get(text, start, end, hash)))
  expect(answers.join(' ') === text.toUpperCase()).toBe(true)
})
