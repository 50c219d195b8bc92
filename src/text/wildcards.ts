export interface WildcardMatch {
  readonly start: number
  readonly end: number
  /** What each `*` stood for. */
  readonly fillings: readonly string[]
}

/** The first place where a text fits a pattern in which `*` stands for any text. Linear, unlike a regular expression. */
export function findWildcards(pattern: string, text: string): WildcardMatch | undefined {
  const [first = '', ...others] = pattern.split('*')
  const start = text.indexOf(first)
  if (start < 0) return undefined
  const fillings: string[] = []
  let end = start + first.length
  for (const [index, piece] of others.entries()) {
    const at = piece === '' && index === others.length - 1 ? text.length : text.indexOf(piece, end)
    if (at < 0) return undefined
    fillings.push(text.slice(end, at))
    end = at + piece.length
  }
  return { start, end, fillings }
}

/** Whether the whole of a name fits such a pattern. */
export function fitsWildcards(pattern: string, name: string): boolean {
  return findWildcards(`\0${pattern}\0`, `\0${name}\0`) !== undefined
}
