import type { Random } from '../../test/fuzz/random.ts'

const WORDS =
  `order depot parcel invoice refund carrier address account balance ticket reply delay route stock item price
  the a of to and in for with was is from by on after before sent found checked moved paid opened closed late new`.split(
    /\s+/,
  )
const WORDS_IN_A_SENTENCE = 12

/** Text that does not repeat, at about one token for each word. */
export function prose(random: Random, words: number): string {
  const word = (_: unknown, index: number) =>
    (index + 1) % WORDS_IN_A_SENTENCE === 0 ? `${random.below(1000)}.` : random.pick(WORDS)
  return Array.from({ length: words }, word).join(' ')
}
