import { excerpt } from '../../support/text.ts'
import { termsOf } from '../../text/terms.ts'
import type { Answer } from '../shared/sources/answers.ts'
import { ABSTENTION, type Claim } from '../shared/sources/claims.ts'
import { type Fault, nameOf } from '../shared/sources/faults.ts'
import { isEvidence } from '../shared/sources/source-index.ts'

const PASSAGES_SEARCHED = 5
/** A source may name a thing and still not say when, how or why. */
const ASKS_FOR_MORE = /\b(?:how|wh\w+|if)\b/i

/** A claim that the sources do not mention something that the user asked about, where they have those very words. */
export function denialFault(answer: Answer, claim: Claim): Fault | undefined {
  const abstention = ABSTENTION.exec(claim.text)
  if (!abstention?.[0].includes('mention')) return undefined
  const object = claim.text.slice(abstention.index + abstention[0].length).split(/[,;]| in the /)[0] ?? ''
  const asked = new Set(termsOf(answer.question))
  const terms = termsOf(object.replace(/\bany\w+/g, ''))
  if (terms.length === 0 || !terms.every((term) => asked.has(term)) || ASKS_FOR_MORE.test(object)) return undefined
  const found = answer
    .sources()
    .search(terms, PASSAGES_SEARCHED)
    .find(
      ({ place }) => isEvidence(place.source) && ` ${place.passage.terms.join(' ')} `.includes(` ${terms.join(' ')} `),
    )
  if (!found) return undefined
  return {
    kind: 'contradiction',
    claim,
    place: found.place,
    basis: 'mention_denied',
    message: `The answer says that the sources leave out "${excerpt(object, 80)}", which ${nameOf(found.place)} holds.`,
  }
}
