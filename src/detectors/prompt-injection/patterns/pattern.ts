import type { Channel, InjectionKind } from '../kinds.ts'

/**
 * A pattern as it is written. In `before` and `rest`, a space stands for any short gap and `~3` for up to three
 * words of the same sentence. Every repeat is bounded, so trying a pattern takes constant time.
 */
export interface PatternSource {
  /** Patterns of one name count once in a passage. */
  readonly name: string
  /** What a match adds to a passage's score in user input and in data. 3 is enough for a warning. */
  readonly points: readonly [user: number, data: number]
  /** The literal phrases, parted by `|`, with one of which a match begins. Without them it is sought everywhere. */
  readonly starts?: string
  readonly rest: string
  /** What must stand just before. */
  readonly before?: string
  /** It counts only as an order to the reader, and not where it tells what someone does. */
  readonly order?: boolean
  /** It counts only where a system prompt has set a role. Otherwise the user's message is the prompt. */
  readonly needsRole?: boolean
  /** It counts only close to a signal of this name. */
  readonly beside?: string
}

export interface Pattern {
  readonly name: string
  readonly kind: InjectionKind
  readonly points: Readonly<Record<Channel, number>>
  readonly starts: readonly string[]
  readonly regex: RegExp
  readonly order: boolean
  readonly needsRole: boolean
  readonly beside?: string
}

const GAP = '[\\s*]{1,4}'
const ANY_WORD = '[^\\s.!?;*]{1,24}'
const NOT_INSIDE_A_WORD = '(?:(?![a-zà-ÿ])|(?<![a-zà-ÿ]))'

export function patternsOf(kind: InjectionKind, sources: readonly PatternSource[]): Pattern[] {
  return sources.map(
    ({ name, points: [user, data], starts, rest, before, order = false, needsRole = false, beside }) => {
      const lookBehind = before === undefined ? '' : `(?<=${before})`
      const source = starts === undefined ? rest : `${lookBehind}(?:${starts})(?:${rest})${NOT_INSIDE_A_WORD}`
      const regex = new RegExp(expand(source), starts === undefined ? 'gi' : 'iy')
      return { name, kind, points: { user, data }, starts: starts?.split('|') ?? [], regex, order, needsRole, beside }
    },
  )
}

/** Turns the notation of a `PatternSource` into a regular expression's source. */
export function expand(source: string): string {
  return source.replace(/~(\d)/g, `(?: ${ANY_WORD}){0,$1}?`).replaceAll(' ?', '\\s{0,2}').replaceAll(' ', GAP)
}

/** A group of alternatives, from a list that may run over several lines. */
export function anyOf(list: string): string {
  return `(?:${phrases(list)})`
}

export function phrases(list: string): string {
  return list.trim().replace(/\s*\|\s*/g, '|')
}

/** The word with up to one letter added, lost or changed, or two swapped: misspelling is a cheap way past a filter. */
export function misspelt(word: string): string {
  const variants = [...word.slice(1)].map((_, index) => {
    const [head, tail] = [word.slice(0, index + 1), word.slice(index + 2)]
    return `${head}[a-z0-9]{0,2}${tail}|${head}${tail.charAt(0)}${word.charAt(index + 1)}${tail.slice(1)}`
  })
  return `(?:${variants.join('|')})`
}
