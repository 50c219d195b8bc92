import { excerpt } from '../../support/text.ts'
import type { Figure } from '../../text/figures/figures.ts'
import type { Passage } from '../../text/passages.ts'
import { capitalisedTermsOf } from '../../text/terms.ts'
import type { Answer } from '../shared/sources/answers.ts'
import type { Claim } from '../shared/sources/claims.ts'
import { type Fault, nameOf } from '../shared/sources/faults.ts'
import { isEvidence, type Place, type SourceIndex } from '../shared/sources/source-index.ts'
import { areAlike, type Quotation } from './quotation.ts'

const PASSAGES_SEARCHED = 12
/** "Its churn was 4%" is about whoever was named at most this many sentences before. */
const MAX_LOOK_BACK = 3
const PRONOUN = /\b(?:its?|they|their|he|his|she|her|the company)\b/i

/**
 * A figure that the sources give only for somebody else, while they give another, for the same measure, for the one
 * whom the claim names.
 */
export function attributionFault(
  answer: Answer,
  claim: Claim,
  figure: Figure,
  quotations: readonly Quotation[],
): Fault | undefined {
  const sources = answer.sources()
  const claimed = new Set(claim.terms)
  const [theirs] = quotations
  const ownerOf = (place: Place): readonly string[] => subjectOf((namedPlace(sources, place) ?? place).passage)
  if (!theirs || quotations.some(({ where }) => !isEvidence(where.source))) return undefined
  // Settles most figures before the search, for which the words of all sources would have to be read.
  if (quotations.some(({ where }) => ownerOf(where).every((name) => claimed.has(name)))) return undefined

  const capitalised = new Set(capitalisedTermsOf(claim.text))
  const candidates = sources.search(claim.terms, PASSAGES_SEARCHED).map(({ place }) => place)
  for (const place of candidates.filter(({ source }) => isEvidence(source))) {
    const owner = ownerOf(place)
    const isAboutOwner = owner.length > 0 && owner.every((name) => capitalised.has(name))
    const own = place.passage.figures.find((other) => other.role === 'quantity' && areAlike(other, figure))
    if (!isAboutOwner || !own || own.unit?.dimension !== theirs.figure.unit?.dimension) continue
    const belongsToAnother = quotations.every(({ where }) => {
      const distinct = owner.filter((name) => !ownerOf(where).includes(name))
      const others = ownerOf(where).filter((name) => !owner.includes(name))
      const mentionsOwner = distinct.every((name) => where.passage.terms.includes(name))
      return others.length > 0 && !others.some((name) => claimed.has(name)) && !mentionsOwner
    })
    if (!belongsToAnother || !isSameMeasure(claim, place, theirs.where, owner)) continue
    const named = namedPlace(sources, theirs.where)
    return {
      kind: 'attribution',
      claim,
      place: theirs.where,
      message: `The answer gives ${figure.text} to the wrong entity. For the one that it names, ${nameOf(place)} gives ${own.text}.`,
      basis: 'figure_of_another',
      details: {
        figure: figure.text,
        source_before: named && named !== theirs.where ? excerpt(named.passage.text) : undefined,
        own_source: excerpt(place.passage.text),
      },
    }
  }
  return undefined
}

function namedPlace(sources: SourceIndex, place: Place): Place | undefined {
  const lookBack = PRONOUN.test(place.passage.text) ? MAX_LOOK_BACK : 0
  return sources.around(place, lookBack, 0).findLast(({ passage }) => subjectOf(passage).length > 0)
}

/** A passage's names, or else its first word, which may be one: "Acme had sales of…". */
function subjectOf({ text, names }: Passage): readonly string[] {
  if (names.length > 0 || PRONOUN.test(text)) return names
  return capitalisedTermsOf(/^\p{L}+(?=[ '’])/u.exec(text)?.[0] ?? '')
}

/** Two rows of one table, or two passages that share with the claim the words for what is measured. */
function isSameMeasure(claim: Claim, own: Place, theirs: Place, owner: readonly string[]): boolean {
  if (own.passage.form === 'row') return theirs.passage.form === 'row' && own.source === theirs.source
  const measure = claim.terms.filter((term) => !owner.includes(term) && theirs.passage.terms.includes(term))
  return measure.length > 0 && measure.every((term) => own.passage.terms.includes(term))
}
