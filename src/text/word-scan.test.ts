import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Caches } from '../support/caches.ts'
import { termsOf } from './terms.ts'
import { scanWords, WordIndex, WordTable } from './word-scan.ts'

const WORDS = ['the', 'The', 'THE', 'und', 'La', 'la', 'refunded', 'Refunds', 'a', 's', 'x'.repeat(39)]
const SIGNS = [' ', ' ', ' ', '\n', "'", '"', '(', ')', '*', '.', ',', '@', '[', '`', '{', '_', '/', '7']
const anyAscii = fc.string({ unit: 'binary-ascii', maxLength: 3 })
const text = fc
  .array(fc.oneof(fc.constantFrom(...WORDS), fc.constantFrom(...SIGNS), fc.constant(' '), anyAscii), { size: 'medium' })
  .map((pieces) => pieces.join(''))

test('the scan gives the same terms as the word splitter', () => {
  const caches = new Caches(1_000_000)
  const agree = (text) => void expect(termsOf(text, caches)).toEqual(termsOf(`${text} →`))
  fc.assert(fc.property(text, agree), { seed: 1, numRuns: 2000 })
})

test('an index finds whole words in either case, and words that are glued on with a capital', () => {
  expect(WordIndex.of(['the', 'дом']).startsIn('The other THE bathe endThe, Дом')).toEqual([0, 10, 23, 28])
})

test('words that meet in one slot keep their own answers', () => {
  const table = new WordTable((word) => word.toUpperCase())
  const words = Array.from({ length: 70_000 }, (_, n) => n.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]))
  const text = [...words, ...words].join(' ')
  const answers = []
  scanWords(text, (start, end, hash) => answers.push(table.get(text, start, end, hash)))
  expect(answers.join(' ') === text.toUpperCase()).toBe(true)
})
