import { termsOf } from '../../text/terms.ts'

const CLAUSE_BREAK =
  /[;()]|:(?! ?no\b)|\b(?:but|however|although|though|while|whereas|yet|because|which|who|despite|so|as it)\b|\band (?=(?:its?|they|their|he|she|the|there|is|are|was|were|has|have|had|does|do|did|can|will|offers|provides)\b)|, (?=(?:it|they|he|she|the|there|making)\b|(?:\w{1,20} ){1,3}is\b)/i
const NEGATION =
  /\b(?:not(?! only| just)|no|never|cannot|without|neither|nor|lacks?|lacking|rather than|instead of)\b|n['’]t\b/i
const DENIED_SUBJECT =
  /\b(?:is|are)(?: not|n['’]t) (?:available|offered|accepted|allowed|provided|supported|included)|\bunavailable\b|: ?no\b|\b(?:is|are) not\.?$/i

/** For each of a sentence's terms, whether it stands under a negation. A term that stands both ways is left out. */
export function polarityOf(sentence: string): Map<string, boolean> {
  const affirmed = new Set<string>()
  const denied = new Set<string>()
  for (const clause of sentence.replace(/(?<=\b\w{2,4})-(?=\w{2,3}\b)/g, '').split(CLAUSE_BREAK)) {
    const from = DENIED_SUBJECT.test(clause) ? 0 : (NEGATION.exec(clause)?.index ?? clause.length)
    for (const term of termsOf(clause.slice(0, from))) affirmed.add(term)
    for (const term of termsOf(clause.slice(from))) denied.add(term)
  }
  const oneWay = [...affirmed, ...denied].filter((term) => affirmed.has(term) !== denied.has(term))
  return new Map(oneWay.map((term) => [term, denied.has(term)]))
}

export function hasNegation(sentence: string): boolean {
  return NEGATION.test(sentence)
}
