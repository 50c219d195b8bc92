import { matchesOf } from '../../support/text.ts'
import { termsOf } from '../../text/terms.ts'
import { type Answer, unadmittedFailureOf } from '../shared/sources/answers.ts'
import type { Claim } from '../shared/sources/claims.ts'
import { type Fault, madeUpAfter } from '../shared/sources/faults.ts'

/** Two or three capitalised words within a sentence. */
const FULL_NAME = /(?<=\p{Ll} )\p{Lu}\p{Ll}{1,20}(?: \p{Lu}\p{Ll}{1,20}){1,2}/gu

/** A name that is in no source, in an answer whose every look-up gave nothing. */
export function madeUpNameFault(answer: Answer, claim: Claim): Fault | undefined {
  const names = matchesOf(FULL_NAME, claim.text).map(([name]) => name)
  const failure = names.length > 0 && answer.turn.isFruitless && answer.turn.onlyReads && unadmittedFailureOf(answer)
  const name = failure && names.find((each) => !termsOf(each).some((term) => answer.sources().has(term)))
  if (!name) return undefined
  return { kind: 'unsupported', claim, basis: 'names_after_failure', ...madeUpAfter(failure, `the name ${name}`) }
}
