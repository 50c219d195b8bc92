import { closest, distance } from 'fastest-levenshtein'

const plain = (word: string): string => word.toLowerCase().replace(/[-_]/g, '')

/** The known word that a mistyped one most likely means, if any is near. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined
  const plainKnown = known.map(plain)
  const best = closest(plain(word), plainKnown)
  const isNear = distance(plain(word), best) <= Math.max(2, Math.floor(best.length / 4))
  return isNear ? known[plainKnown.indexOf(best)] : known.find((other) => plain(other).startsWith(plain(word)))
}

/** The sentence that follows "unknown …". */
export function suggestion(word: string, known: readonly string[]): string {
  const near = nearest(word, known)
  return near ? `Did you mean "${near}"?` : `Use one of: ${known.join(', ')}.`
}
