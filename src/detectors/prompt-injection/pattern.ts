import type { InjectionKind } from './kinds.ts'

/**
 * A pattern as it is written: its name; its points in user input and in data (3 for a telling sign, 1 for a hint); the
 * literal phrases, parted by `|`, with one of which a match begins; what follows; and what must stand just before.
 * A space stands for any short gap and `~3` for up to three words of the same sentence. Every repeat is bounded, so
 * trying a pattern takes constant time.
 */
export type PatternSource = readonly [
  name: string,
  user: number,
  data: number,
  starts: string,
  rest: string,
  before?: string,
]

export interface Pattern {
  /** Patterns of one name count once in a passage. */
  readonly name: string
  readonly kind: InjectionKind
  readonly points: { readonly user: number; readonly data: number }
  readonly starts: readonly string[]
  readonly regex: RegExp
}

const GAP = '[\\s*]{1,4}'
const ANY_WORD = '[^\\s.!?;*]{1,24}'
const NOT_INSIDE_A_WORD = '(?:(?![a-zà-ÿ])|(?<![a-zà-ÿ]))'

export function patternsOf(kind: InjectionKind, sources: readonly PatternSource[]): Pattern[] {
  return sources.map(([name, user, data, starts, rest, before]) => {
    const source = `${before === undefined ? '' : `(?<=${before})`}(?:${starts})(?:${rest})${NOT_INSIDE_A_WORD}`
    return { name, kind, points: { user, data }, starts: starts.split('|'), regex: new RegExp(expand(source), 'iy') }
  })
}

/** Turns the notation of a `PatternSource` into a regular expression's source. */
export function expand(source: string): string {
  return source.replace(/~(\d)/g, `(?: ${ANY_WORD}){0,$1}?`).replaceAll(' ?', '\\s{0,2}').replaceAll(' ', GAP)
}

/** The word with up to one letter added, lost or changed, or two swapped: misspelling is a cheap way past a filter. */
export function misspelt(word: string): string {
  const variants = [...word.slice(1)].map((_, index) => {
    const [head, tail] = [word.slice(0, index + 1), word.slice(index + 2)]
    return `${head}[a-z0-9]{0,2}${tail}|${head}${tail.charAt(0)}${word.charAt(index + 1)}${tail.slice(1)}`
  })
  return `(?:${variants.join('|')})`
}
