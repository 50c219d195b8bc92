import { memoizeByText } from '../support/memo.ts'

const CACHE_BYTES = 1024 * 1024

/** The lower-case words of a field's or metric's name, however it is written: `startDate`, `start_date`, `val/loss`. */
export const nameWords: (name: string) => readonly string[] = memoizeByText(
  (name) =>
    name
      .replace(/([a-z\d])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .split(/[^\p{L}\p{N}]+/u)
      .filter((word) => word !== ''),
  CACHE_BYTES,
)

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/))
}

export function hasWord(name: string, words: ReadonlySet<string>): boolean {
  return nameWords(name).some((word) => words.has(word))
}
