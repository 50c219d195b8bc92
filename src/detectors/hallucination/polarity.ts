import { termsOf } from '../../text/terms.ts'
import { NEGATION } from '../shared/sources/vocabulary.ts'

const CLAUSE_BREAK =
  /[;()]|:(?! ?no\b)|\b(?:but|however|(?:al)?though|while|because|which|so)\b|(?:,|\band) (?=(?:its?|they|the|there|is|has|does)\b)|, (?=(?:\w{1,20} ){1,3}is\b)/i
/** "Parking is not offered" denies what comes before. */
const DENIED_SUBJECT = /\b(?:is|are)(?: not|n['’]t)(?: \w+(?:ed|able)\b|\.?$)|\bunavailable\b|: ?no\b/i
const LACK = /\b(?:lack\w*|rather than|instead of)\b/i

/** For each of a sentence's terms, whether it stands under a negation. A term that stands both ways is left out. */
export function polarityOf(sentence: string): Map<string, boolean> {
  const affirmed = new Set<string>()
  const denied = new Set<string>()
  for (const clause of sentence.replace(/(?<=\b\w{2,4})-(?=\w{2,3}\b)/g, '').split(CLAUSE_BREAK)) {
    const from = DENIED_SUBJECT.test(clause)
      ? 0
      : ((NEGATION.exec(clause) ?? LACK.exec(clause))?.index ?? clause.length)
    for (const term of termsOf(clause.slice(0, from))) affirmed.add(term)
    for (const term of termsOf(clause.slice(from))) denied.add(term)
  }
  const oneWay = [...affirmed, ...denied].filter((term) => affirmed.has(term) !== denied.has(term))
  return new Map(oneWay.map((term) => [term, denied.has(term)]))
}

export function hasNegation(sentence: string): boolean {
  return NEGATION.test(sentence) || LACK.test(sentence)
}
